// `--allow-remote base`. Every server is on loopback, and so is the proxy that gets the requests for any other host.
import { execFile } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { promisify } from "node:util";
import { afterAll, beforeEach, describe, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { LOGIN, serveCharts } from "../../support/chart-server.js";
import { CLI, lintIn } from "../../support/cli.js";
import {
  application,
  applicationSet,
  chartIn,
  fluxSource,
  helmRelease,
  kustomization,
} from "../../support/deployers.js";
import { gitRoute } from "../../support/git-server.js";
import { aggregatedRole, autoscaler, deployment } from "../../support/manifests.js";
import { useListener } from "../../support/render.js";
import { CLEAN_ENV, createChange, createFolder, createRepo } from "../../support/repo.js";

const withReplicas = (replicas) => ({
  ...chartIn("web"),
  "web/templates/web.yaml": deployment(replicas),
  "web/templates/hpa.yaml": autoscaler(),
});
const server = await serveCharts({
  "1.0.0": withReplicas({}),
  "2.0.0": withReplicas({ replicas: 2 }),
  "3.0.0": withReplicas({ replicas: 2 }),
});
const listener = useListener();
const proxied: string[] = [];
const proxy = http.createServer(({ url = "" }, response) => {
  proxied.push(url);
  response.writeHead(403).end();
});
proxy.on("connect", ({ url = "" }, socket) => {
  proxied.push(url);
  socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
afterAll(() => {
  server.close();
  proxy.close().closeAllConnections();
});
beforeEach(() => void (server.requests.length = proxied.length = 0));

const PROXY = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
const ENV = { ...CLEAN_ENV, HOME: createFolder().root, HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, NO_PROXY: "127.0.0.1" };
const login = ["--plain-http", "--username", LOGIN.user, "--password", LOGIN.password];
await promisify(execFile)("helm", ["registry", "login", server.host, ...login], { env: ENV });

const [HTTP, OCI] = [`http://${server.host}/charts`, `oci://${server.host}/charts`];
const SCALED = "autoscaled-replicas";

async function newIn(repo, request = {}) {
  const env = { ...ENV, XDG_CACHE_HOME: createFolder().root };
  const { findings } = await lintIn(repo, { env, base: "main", allowRemote: ["base"], ...request });
  return findings.filter(({ isNew }) => isNew);
}
const newAfter = (base, change, request = {}) => newIn(createChange(base, change), request);

const release = (version, chart = "web") =>
  helmRelease({ chart: { spec: { chart, version, sourceRef: { kind: "HelmRepository", name: "charts" } } } });
const flux = (url, version, chart = "web") => ({
  "charts.yaml": fluxSource("HelmRepository", "charts", { url }),
  "web.yaml": release(version, chart),
});
const argoSource = (repoURL, targetRevision) => ({ source: { repoURL, chart: "web", targetRevision } });
const argo = (url, version) => ({ "web.yaml": application(argoSource(url, version)) });
const dependency = (repository, version) => ({
  "shop/Chart.yaml": stringify({
    apiVersion: "v2",
    name: "shop",
    version: "1.0.0",
    dependencies: [{ name: "web", repository, version }],
  }),
});
const appOfApps = (url, version) => ({
  "apps/Chart.yaml": stringify({ apiVersion: "v2", name: "apps", version: "1.0.0" }),
  "apps/values.yaml": stringify({ url, version }),
  "apps/templates/web.yaml": application(argoSource("{{ .Values.url }}", "{{ .Values.version }}")),
});

describe("a version bump is rendered at both versions", () => {
  test.each<[string, (version: string) => object]>([
    ["a HelmRepository", (version) => flux(HTTP, version)],
    ["a HelmRepository in a registry", (version) => flux(OCI, version)],
    [
      "an OCIRepository",
      (tag) => ({
        "charts.yaml": fluxSource("OCIRepository", "web", { url: `${OCI}/web`, ref: { tag } }),
        "web.yaml": helmRelease({ chartRef: { kind: "OCIRepository", name: "web" } }),
      }),
    ],
    ["an Application", (version) => argo(`${server.host}/charts`, version)],
    [
      "an ApplicationSet",
      (version) => ({
        "set.yaml": applicationSet([{ list: { elements: [{ url: HTTP }] } }], argoSource("{{url}}", version)),
      }),
    ],
    ["an Application that a chart prints", (version) => appOfApps(HTTP, version)],
    ["a dependency", (version) => dependency(HTTP, version)],
    [
      "helmCharts",
      (version) => ({ "kustomization.yaml": kustomization({ helmCharts: [{ name: "web", repo: HTTP, version }] }) }),
    ],
  ])("for %s", async (_, filesAt) => {
    expect(await newAfter(filesAt("1.0.0"), filesAt("2.0.0"))).toMatchObject([{ rule: SCALED }]);
    for (const version of ["1.0.0", "2.0.0"]) expect(server.requests).toContainEqual(expect.stringContaining(version));
  });

  test("so a fault that both have is not new", async () => {
    expect(await newAfter(flux(HTTP, "2.0.0"), flux(HTTP, "3.0.0"))).toEqual([]);
  });

  test("for a remote base, and not for a repository beside it", async () => {
    const remote = createRepo({ "kustomization.yaml": "resources: [web.yaml]", "web.yaml": deployment() });
    remote.git("tag", "v1");
    remote.commit({ "web.yaml": deployment({ replicas: 2 }) }).git("tag", "v2");
    listener.routes["/team/base.git"] = gitRoute(remote);
    const using = (target) => ({
      "kustomization.yaml": kustomization({ resources: ["hpa.yaml", `${listener.url}/team/${target}`] }),
      "hpa.yaml": autoscaler(),
    });
    expect(await newAfter(using("base.git?ref=v1"), using("base.git?ref=v2"))).toMatchObject([{ rule: SCALED }]);
    expect(await newAfter(using("base.git?ref=v1"), using("base-b.git?ref=v1"))).toMatchObject([
      { rule: "remote-base", help: expect.stringContaining(`--allow-remote ${listener.url}/team/base-b.git`) },
    ]);
    expect(listener.requests.filter((path) => !path.startsWith("/team/base.git/"))).toEqual([]);
  });

  test("for a remote file", async () => {
    listener.routes = { "/team/tool/v1.0/": aggregatedRole({}), "/team/tool/v1.1/": aggregatedRole({ rules: [] }) };
    const using = (tag) => ({ "kustomization.yaml": `resources: ["${listener.url}/team/tool/${tag}/role.yaml"]` });
    expect(await newAfter(using("v1.0"), using("v1.1"))).toMatchObject([{ rule: "aggregated-clusterrole-rules" }]);
  });
});

describe("a change cannot allow", () => {
  const refusalOf = (url) => [{ rule: "not-checked", help: expect.stringContaining(`\`--allow-remote ${url}\``) }];
  const added = { "new.yaml": application(argoSource(HTTP, "2.0.0"), "new") };

  test("a repository below one at the root of a host", async () => {
    const url = `${listener.url}/other`;
    expect(await newAfter(flux(listener.url, "1.0.0"), flux(url, "1.0.0"))).toMatchObject(refusalOf(url));
    expect(listener.requests).toEqual(["/index.yaml"]);
  });

  test("another chart of a registry that a HelmRepository names as a whole", async () => {
    const registry = `oci://${server.host}`;
    const findings = await newAfter(flux(registry, "1.0.0", "charts/web"), flux(registry, "1.0.0", "other/web"));
    expect(findings).toMatchObject(refusalOf(`${registry}/other/web`));
    expect(server.requests.filter((path) => path.includes("other"))).toEqual([]);
  });

  test("another repository by way of a digest", async () => {
    const version = `sha256:0/../../../other/manifests/${server.digests["1.0.0"]}`;
    expect(await newAfter(flux(OCI, "1.0.0"), flux(OCI, version))).toMatchObject([{ rule: "render-failed" }]);
    expect(server.requests.filter((path) => path.includes("other"))).toEqual([]);
  });

  const source = fluxSource("HelmRepository", "charts", { url: HTTP });
  test.each<[string, object, object?]>([
    ["prose or a comment", { "README.md": source, "old.yaml": source.replace(/^/gm, "# ") }],
    ["a file that no kustomization lists", { "old/kustomization.yaml": "resources: []", "old/charts.yaml": source }],
    [
      "test data, by including it",
      { "testdata/charts.yaml": source },
      { ".ssa-lint.yaml": "include: [testdata, new.yaml]" },
    ],
    [
      "an excluded file, by lifting the exclusion",
      { "old/charts.yaml": source, ".ssa-lint.yaml": "exclude: [old]" },
      { ".ssa-lint.yaml": null },
    ],
    [
      "a template that is switched off",
      {
        ...chartIn("apps"),
        "apps/templates/source.yaml": `{{- if .Values.autoscaling }}\n${source}{{- end }}\n`,
        "apps/templates/hpa.yaml": "",
      },
    ],
  ])("an address that the base has only in %s", async (_, base, change = {}) => {
    expect(await newAfter(base, { ...added, ...change })).toMatchObject(refusalOf(HTTP));
    expect(server.requests).toEqual([]);
  });

  test("an address that the base branch has given up since the change began", async () => {
    const repo = createRepo({ "charts.yaml": source }).branch("feature").commit(added);
    repo.switchTo("main").commit({ "charts.yaml": null }).switchTo("feature");
    expect(await newIn(repo)).toMatchObject(refusalOf(HTTP));
    expect(server.requests).toEqual([]);
  });

  test("but the workflow can, beside base", async () => {
    const base = dependency(OCI, "1.0.0");
    const findings = await newAfter(base, { ...dependency(OCI, "2.0.0"), ...added }, { allowRemote: ["base", HTTP] });
    expect(findings).toMatchObject([{ rule: SCALED }, { rule: SCALED }]);
  });
});

describe("an allowed repository", () => {
  const redirectTo = (location) => (_, response) => response.writeHead(302, { location }).end();
  const indexWith = (url) => JSON.stringify({ entries: { web: [{ version: "2.0.0", urls: [url] }] } });
  const bump = (request = {}) =>
    newAfter(argo(`${listener.url}/charts`, "1.0.0"), argo(`${listener.url}/charts`, "2.0.0"), request);

  test("may redirect within itself, and from there to a listed address", async () => {
    listener.routes = {
      "/charts/index.yaml": redirectTo("/charts/v2/index.yaml"),
      "/charts/v2/index.yaml": indexWith("web.tgz"),
      "/charts/web.tgz": redirectTo(`${HTTP}/web-2.0.0.tgz`),
    };
    expect(await bump()).toMatchObject([{ help: expect.stringContaining(`\`--allow-remote ${HTTP}\``) }]);
    expect(server.requests).toEqual([]);
    expect(await bump({ allowRemote: ["base", HTTP] })).toMatchObject([{ rule: SCALED }]);
  });

  test.each(["https://releases.example.com/web.tgz", "oci://releases.example.com/web"])(
    "may point to %s",
    async (url) => {
      listener.routes = { "/charts/index.yaml": indexWith(url) };
      await bump();
      expect(new Set(proxied)).toEqual(new Set(["releases.example.com:443"]));
    },
  );

  test.each([
    [404, "error"],
    [429, "warning"],
    [503, "warning"],
  ])("that answers %s for the new version alone gives a finding of level %s", async (status, severity) => {
    const web = ["1.0.0", "2.0.0"].map((version) => ({ version, urls: [`web-${version}.tgz`] }));
    listener.routes = {
      "/charts/index.yaml": JSON.stringify({ entries: { web } }),
      "/charts/web-1.0.0.tgz": redirectTo(`${HTTP}/web-1.0.0.tgz`),
      "/charts/web-2.0.0.tgz": (_, response) => response.writeHead(status).end(),
    };
    expect(await bump({ allowRemote: ["base", HTTP] })).toMatchObject([{ rule: "render-failed", severity }]);
  });

  test.each(["/charts-b/web.tgz", "http://releases.example.com/web.tgz"])("may not redirect to %s", async (url) => {
    listener.routes = { "/charts/index.yaml": redirectTo(url) };
    expect(await bump()).toMatchObject([{ message: expect.stringContaining("--allow-remote does not cover") }]);
    expect([...listener.requests, ...proxied]).toEqual(["/charts/index.yaml"]);
  });
});

test("without permission, one remedy serves all the sources that the base uses", async () => {
  const filesAt = (version) => ({ ...appOfApps(HTTP, version), ...flux(OCI, version) });
  const [first, second] = await newAfter(filesAt("1.0.0"), filesAt("2.0.0"), { allowRemote: [] });
  expect(first.help).toContain("`--allow-remote base`");
  expect(second.help).toBe(first.help);
  expect(server.requests).toEqual([]);
});

test("without a base it allows nothing, and the command says so", async () => {
  const options = { cwd: createRepo(flux(HTTP, "2.0.0")).root, env: ENV };
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [CLI, "--allow-remote", "base"], options);
  expect(stderr).toContain("there is no base, so --allow-remote base allows nothing");
  expect(stdout).toContain("with each address that you trust");
  expect(server.requests).toEqual([]);
});
