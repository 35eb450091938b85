import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { afterEach, beforeAll, describe, expect, test } from "@jest/globals";
import { parse, parseAllDocuments } from "yaml";
import { kindConfig } from "../../../src/cluster/kind-config.js";
import { THROWAWAY_CONTROLLER_SETTINGS, throwawayServerSettings } from "../../../src/cluster/server-flags.js";
import { SetupError } from "../../../src/errors.js";
import { createFolder } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";
import { Machine, SERVERS } from "./support/machine.js";

let machine: Machine;
afterEach(() => expect(machine.leftovers()).toEqual([]));

describe("with a stand-in for kind", () => {
  const open = (env: object = {}, options: object = {}) => {
    machine = new Machine([...SERVERS, "kubectl", "openssl"]).withStandIn("kind");
    Object.assign(machine.env, env);
    return machine.open({ target: "kind", ...options });
  };

  test("a cluster is created under a name and kubeconfig of its own, and deleted", async () => {
    const cluster = await open({}, { kindImage: "example.com/node:v1.34.3" });
    const classes = await cluster.api.request("GET", "/apis/storage.k8s.io/v1/storageclasses");
    await cluster.stop();
    await cluster.stop();

    expect(cluster).toMatchObject({
      isThrowaway: true,
      hasControllers: true,
      version: expect.stringMatching(/^v1\.34\./),
    });
    expect(classes.body).toMatchObject({ items: [] });
    const name = machine.progress[0].replace("Creating the kind cluster ", "");
    const own = [`--name=${name}`, `--kubeconfig=${machine.temp}/${name}/kubeconfig`];
    expect(machine.calls()).toEqual([
      ["get", "clusters"],
      ["create", "cluster", ...own, `--config=${machine.temp}/${name}/kind.yaml`, "--image=example.com/node:v1.34.3"],
      ["delete", "cluster", ...own],
    ]);
  });

  test("a failed creation shows kind's words", async () => {
    await expect(open({ STAND_IN: "fails" })).rejects.toThrow(/could not create.*"local".*failed to init node/s);
  });

  test("a failed deletion says how to finish it", async () => {
    await expect(open({ STAND_IN: "fails", STAND_IN_DELETE: "fails" })).rejects.toThrow("could not create");
    expect(machine.progress.at(-1)).toMatch(/Run "kind delete cluster --name ssa-lint-\w+".*failed to delete nodes/);
  });

  test("a cluster that ignored the configuration is not used", async () => {
    await expect(open({ STAND_IN: "newer" })).rejects.toThrow("did not apply the settings");
  });

  test.each([
    [{ kubernetesVersion: "1.34" }, "named by a full version"],
    [{ kubernetesVersion: "1.34.3", kindImage: "node" }, "not both"],
  ])("%j is refused", async (options, message) => {
    await expect(open({}, options)).rejects.toThrow(message);
  });
});

test.each([
  ["kind", [], /^Cannot find kind on PATH.*"local"/],
  ["Docker", ["kind"], /^kind cannot reach Docker.*"local".*"docker": executable file not found/s],
])("the lack of %s is said, with the way out", async (_, programs, message) => {
  machine = new Machine(programs);
  const opening = machine.open({ target: "kind" });
  await expect(opening).rejects.toThrow(SetupError);
  await expect(opening).rejects.toThrow(message);
});

describe("the real kind, with a stand-in for Docker", () => {
  const validate = (file: string) =>
    execFileSync(toolPath("kubeadm"), ["config", "validate", `--config=${file}`], { encoding: "utf8", stdio: "pipe" });
  const serverSettings = throwawayServerSettings("/etc/ssa-lint/egress.json");

  beforeAll(async () => {
    machine = new Machine(["kind"]).withStandIn("docker");
    await expect(machine.open({ target: "kind", kubernetesVersion: "1.34.3" })).rejects.toThrow("failed to init node");
  });

  test("asks for one node on loopback, and removes it", () => {
    const runs = machine.calls().filter(([verb]) => verb === "run");
    expect(runs).toHaveLength(1);
    expect(runs[0].at(-1)).toBe("kindest/node:v1.34.3");
    expect(runs[0]).toContainEqual(expect.stringMatching(/^--publish=127\.0\.0\.1:\d+:6443/));
    expect(runs[0]).toContainEqual(expect.stringMatching(/^--volume=.*egress\.json:\/etc\/ssa-lint\/egress\.json:ro$/));
    expect(fs.existsSync(machine.home.path("container"))).toBe(false);
  });

  test("gives kubeadm a valid configuration with the local control plane's settings", () => {
    const documents = parseAllDocuments(machine.home.read("kubeadm.conf")).map((document) => document.toJS());
    expect(documents.find(({ kind }) => kind === "ClusterConfiguration")).toMatchObject({
      apiServer: { extraArgs: serverSettings, extraVolumes: [{ mountPath: "/etc/ssa-lint/egress.json" }] },
      controllerManager: { extraArgs: THROWAWAY_CONTROLLER_SETTINGS },
    });
    expect(documents.find(({ kind }) => kind === "InitConfiguration").skipPhases).toContain("addon/coredns");
    expect(validate(machine.home.path("kubeadm.conf"))).toBe("ok\n");
  });

  test("the patch for newer versions says the same in kubeadm's v1beta4", () => {
    const patches = parse(kindConfig("/egress.json", undefined)).kubeadmConfigPatches.map((patch) => parse(patch));
    const patch = patches.find(({ apiVersion }) => apiVersion === "kubeadm.k8s.io/v1beta4");
    const settingsOf = ({ extraArgs }) => Object.fromEntries(extraArgs.map(({ name, value }) => [name, value]));
    expect([patch.apiServer, patch.controllerManager].map(settingsOf)).toEqual([
      serverSettings,
      THROWAWAY_CONTROLLER_SETTINGS,
    ]);

    // What is left out here, kubeadm would look for on the machine and on the internet.
    const init = {
      apiVersion: patch.apiVersion,
      kind: "InitConfiguration",
      localAPIEndpoint: { advertiseAddress: "172.18.0.2" },
      nodeRegistration: { criSocket: "unix:///absent.sock" },
    };
    const documents = [{ ...patch, kubernetesVersion: "v1.34.3" }, init].map((document) => JSON.stringify(document));
    expect(validate(createFolder({ config: `---\n${documents.join("\n---\n")}` }).path("config"))).toBe("ok\n");
  });
});
