import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "@jest/globals";
import { obtainBinaries } from "../../../src/cluster/local.js";
import { ETCD_TAG } from "../../../src/cluster/releases.js";
import { SetupError } from "../../../src/errors.js";
import { createFolder } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";
import { Machine, SERVERS } from "./support/machine.js";

const API_SERVER = "/kubernetes/v1.34.3/bin/linux/amd64/kube-apiserver";
const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");
const launcher = (name: Parameters<typeof toolPath>[0]) => `#!/bin/sh\nexec "${toolPath(name)}" "$@"\n`;

let files: Record<string, string | Buffer | ((response: ServerResponse) => void) | undefined>;
let requests: string[];
let machine: Machine;
const mirror = createServer(({ url = "" }, response) => {
  requests.push(url);
  const file = files[url];
  if (typeof file === "function") file(response);
  else response.writeHead(file === undefined ? 404 : 200).end(file);
});

/** As the release hosts lay them out. Each program hands over to the installed one. */
function releases(): typeof files {
  const published: typeof files = { "/kubernetes/stable-1.33.txt": "v1.33.7" };
  const sums = ["arm64", "amd64"].map((architecture) => {
    for (const tag of ["v1.34.3", "v1.33.7"]) {
      for (const name of ["kube-apiserver", "kube-controller-manager"] as const) {
        const url = `/kubernetes/${tag}/bin/linux/${architecture}/${name}`;
        Object.assign(published, { [url]: launcher(name), [`${url}.sha256`]: sha256(launcher(name)) });
      }
    }
    const name = `etcd-${ETCD_TAG}-linux-${architecture}`;
    const archive = execFileSync("tar", ["-czf", "-", name], {
      cwd: createFolder({ [`${name}/etcd`]: launcher("etcd") }).root,
    });
    published[`/etcd/${ETCD_TAG}/${name}.tar.gz`] = archive;
    return `${sha256(archive)}  ${name}.tar.gz\n`;
  });
  return { ...published, [`/etcd/${ETCD_TAG}/SHA256SUMS`]: sums.join("") };
}

function machineWith(programs: string[]) {
  const url = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}`;
  machine = new Machine(["tar", "gzip", ...programs]);
  Object.assign(machine.env, { SSA_LINT_KUBERNETES_MIRROR: `${url}/kubernetes/`, SSA_LINT_ETCD_MIRROR: `${url}/etcd` });
}

const obtain = (options: object = {}) =>
  obtainBinaries({
    env: machine.env,
    parentFolder: machine.temp,
    platform: "linux-x64",
    progress: () => {},
    ...options,
  });
const cachedFiles = () =>
  fs
    .readdirSync(machine.home.root, { recursive: true, encoding: "utf8" })
    .filter((file) => /^\.cache.*\/v[\d.]+\//.test(file))
    .sort();

beforeAll(() => once(mirror.listen(0, "127.0.0.1"), "listening"));
afterAll(() => once(mirror.close(), "close"));
beforeEach(() => {
  [files, requests] = [releases(), []];
  machineWith([]);
});
afterEach(() => expect(machine.leftovers()).toEqual([]));

test("what is missing is downloaded once, and runs", async () => {
  const [binaries] = await Promise.all([obtain(), obtain()]);
  expect(cachedFiles()).toEqual([
    `.cache/ssa-lint/etcd-linux-amd64/${ETCD_TAG}/etcd`,
    ".cache/ssa-lint/kubernetes-linux-amd64/v1.34.3/kube-apiserver",
    ".cache/ssa-lint/kubernetes-linux-amd64/v1.34.3/kube-controller-manager",
  ]);
  expect(execFileSync(binaries.apiServer, ["--version"]).toString()).toContain("Kubernetes v1.34");
  expect(execFileSync(binaries.etcd, ["--version"]).toString()).toContain("etcd Version");

  requests = [];
  expect(await obtain()).toEqual(binaries);
  expect(await obtain({ kubernetesVersion: "1.34" })).toEqual(binaries);
  expect(requests).toEqual([]);
});

test.each([undefined, "1.34"])("installed programs serve for the version %s", async (kubernetesVersion) => {
  machineWith(SERVERS);
  expect(await obtain({ kubernetesVersion })).toMatchObject({
    apiServer: `${machine.bin}/kube-apiserver`,
    minorVersion: 34,
  });
  expect(requests).toEqual([]);
});

test.each(["1.33", "v1.33.7"])("the version %s is downloaded when another is installed", async (kubernetesVersion) => {
  machineWith(SERVERS);
  expect(await obtain({ kubernetesVersion, platform: "linux-arm64" })).toEqual({
    apiServer: expect.stringContaining("arm64/v1.33.7/kube-apiserver"),
    controllerManager: expect.stringContaining("arm64/v1.33.7/kube-controller-manager"),
    etcd: `${machine.bin}/etcd`,
    minorVersion: 33,
  });
});

test("the runner's tool cache comes before XDG's, and a relative one does not count", async () => {
  const [runner, xdg] = [machine.home.path("runner"), machine.home.path("xdg")];
  const cacheWith = async (env: object) =>
    (await obtain({ env: { ...machine.env, XDG_CACHE_HOME: xdg, ...env } })).etcd;
  expect(await cacheWith({ RUNNER_TOOL_CACHE: runner })).toContain(runner);
  expect(await cacheWith({ RUNNER_TOOL_CACHE: path.relative(process.cwd(), runner) })).toContain(xdg);
});

const truncated = (response: ServerResponse) =>
  void response.writeHead(200, { "content-length": 1000 }).write("#!/bin/sh", () => response.destroy());

test.each([
  ["a corrupt file", { [API_SERVER]: "corrupt" }, `was discarded: its SHA-256 is ${sha256("corrupt")}`],
  ["a truncated file", { [API_SERVER]: truncated }, /Could not download .*kube-apiserver: /],
  ["a missing file", { [API_SERVER]: undefined }, /kube-apiserver: 404 Not Found\.$/],
  [
    "no answer",
    { [API_SERVER]: (response: ServerResponse) => void response.destroy() },
    "kube-apiserver: other side closed.",
  ],
  ["a missing checksum", { [`${API_SERVER}.sha256`]: undefined }, "kube-apiserver.sha256: 404 Not Found"],
  ["a page in place of a checksum", { [`${API_SERVER}.sha256`]: "<html>" }, "holds no checksum"],
])("%s is an error, and is not kept", async (_, faults, message) => {
  Object.assign(files, faults);
  const obtaining = obtain();
  await expect(obtaining).rejects.toThrow(SetupError);
  await expect(obtaining).rejects.toThrow(message);
  expect(cachedFiles()).toEqual([]);
});

test("a corrupt archive of etcd is not unpacked", async () => {
  files[`/etcd/${ETCD_TAG}/etcd-${ETCD_TAG}-linux-amd64.tar.gz`] = "corrupt";
  await expect(obtain()).rejects.toThrow("tar.gz was discarded");
  expect(cachedFiles()).not.toContainEqual(expect.stringContaining("etcd"));
});

test("a download that breaks off is tried again, and a redirect is followed", async () => {
  files["/moved"] = files[API_SERVER];
  files[API_SERVER] = (response) => {
    files[API_SERVER] = (next) => next.writeHead(302, { location: "/moved" }).end();
    truncated(response);
  };
  expect(fs.readFileSync((await obtain()).apiServer, "utf8")).toBe(files["/moved"]);
});

test("a download that stalls can be cancelled", async () => {
  const controller = new AbortController();
  const reason = new Error("cancelled");
  files[API_SERVER] = (response) => response.writeHead(200).write("#!/bin/sh", () => controller.abort(reason));
  await expect(obtain({ signal: controller.signal })).rejects.toBe(reason);
  expect(cachedFiles()).toEqual([]);
});

test.each([
  [{ platform: "darwin-arm64" }, /only for Linux.*not for darwin-arm64.*KUBEBUILDER_ASSETS/],
  [{ kubernetesVersion: "../1.34" }, "is not a Kubernetes version"],
  [{ kubernetesVersion: "1.3" }, "too old"],
])("%j is refused before any request", async (options, message) => {
  await expect(obtain(options)).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

test("a test that names no mirror cannot download", async () => {
  machine = new Machine();
  expect(machine.env).toMatchObject({ SSA_LINT_KUBERNETES_MIRROR: "offline:", SSA_LINT_ETCD_MIRROR: "offline:" });
  await expect(obtain()).rejects.toThrow("Could not download offline:/");
});
