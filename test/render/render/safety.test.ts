import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { afterEach, describe, expect, test } from "@jest/globals";
import { LIMITS } from "../../../src/limits.js";
import { headlines, lintIn } from "../../support/cli.js";
import { aggregatedRole } from "../../support/manifests.js";
import { chartYaml, useListener, withOnly } from "../../support/render.js";
import { CLEAN_ENV, createFolder, createRepo } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";

const listener = useListener();
const role = aggregatedRole({ rules: [] });
const builtIn = (kind, fields) => ({ apiVersion: "builtin", kind, metadata: { name: "a" }, ...fields });
const withAddress = (value) => JSON.stringify(value).replaceAll("URL", `${listener.url}/file.yaml`);

describe("the listener gets a request from a renderer that runs outside the sandbox", () => {
  test.each([
    ["kustomize", ["build", "."], { "kustomization.yaml": { configMapGenerator: [{ name: "a", files: ["URL"] }] } }],
    [
      "helm",
      ["template", "."],
      { "Chart.yaml": { apiVersion: "v2", name: "a", version: "1.0.0" }, "values.schema.json": { $ref: "URL" } },
    ],
  ])("%s", async (tool, args, files) => {
    const folder = createFolder(
      Object.fromEntries(Object.entries(files).map(([name, value]) => [name, withAddress(value)])),
    );
    await once(spawn(toolPath(tool), args, { cwd: folder.root, env: CLEAN_ENV, stdio: "ignore" }), "exit");
    expect(listener.requests).toContain("/file.yaml");
  });
});

describe("an address is not called, and is reported", () => {
  async function expectRefusal(files) {
    const { findings } = await lintIn(createFolder({ "role.yaml": aggregatedRole(), ...files }));
    expect(listener.requests).toEqual([]);
    expect(findings.map(({ rule }) => rule)).toEqual([
      expect.stringMatching(/^(remote-base|render-failed|not-checked)$/),
    ]);
  }

  test.each([
    { resources: ["URL"] },
    { Resources: ["URL"] },
    { resources: ["git::URL.git?ref=main"] },
    { bases: ["URL"] },
    { components: ["URL"] },
    { crds: ["URL"] },
    { configurations: ["URL"] },
    { openapi: { path: "URL" } },
    { patches: [{ path: "URL" }] },
    { patchesStrategicMerge: ["URL"] },
    { patchesJson6902: [{ path: "URL", target: { name: "viewer" } }] },
    { replacements: [{ path: "URL" }] },
    { configMapGenerator: [{ name: "a", files: ["key=URL"] }] },
    { configMapGenerator: [{ name: "a", env: "URL" }] },
    { secretGenerator: [{ name: "a", envs: ["URL"] }] },
    { generators: ["URL"] },
    { transformers: ["URL"] },
    { validators: ["URL"] },
    { helmCharts: [{ name: "a", repo: "URL" }] },
    { helmCharts: [{ name: "a", valuesFile: "URL" }] },
    { helmChartInflationGenerator: [{ chartName: "a", chartRepoUrl: "URL" }] },
  ])("in a kustomization: %j", (fields) =>
    expectRefusal({ "kustomization.yaml": withAddress({ resources: ["role.yaml"], ...fields }) }),
  );

  test.each([
    builtIn("PatchTransformer", { path: "URL" }),
    builtIn("PatchTransformer", { "<<": { path: "URL" } }),
    builtIn("PatchStrategicMergeTransformer", { paths: ["URL"] }),
    builtIn("ReplacementTransformer", { replacements: [{ path: "URL" }] }),
    builtIn("ValueAddTransformer", { targetFilePath: "URL" }),
    builtIn("ConfigMapGenerator", { files: ["URL"] }),
    builtIn("HelmChartInflationGenerator", { name: "a", repo: "URL" }),
    builtIn("List", { items: [builtIn("PatchTransformer", { path: "URL" })] }),
  ])("in a plugin's configuration: %j", (plugin) =>
    expectRefusal({
      "kustomization.yaml": "{resources: [role.yaml], transformers: [plugin.yaml]}",
      "plugin.yaml": withAddress(plugin),
    }),
  );

  test("in a chart's dependency", () =>
    expectRefusal({ "Chart.yaml": chartYaml("a", `dependencies: [{name: b, repository: "${listener.url}"}]`) }));
});

test.each(["helm", "helm3"])("%s gets no address from a schema, which still applies", async (helm) => {
  const schema = withAddress({ $schema: "URL", required: ["host"], properties: { host: { $ref: "URL" } } });
  const folder = createFolder({
    "Chart.yaml": chartYaml(),
    "values.schema.json": schema,
    "ci/host-values.yaml": "{host: shop, sub: {host: shop}}",
    "charts/sub/Chart.yaml": chartYaml("sub"),
    "charts/sub/values.schema.json": schema,
    "templates/role.yaml": role,
  });
  expect(headlines(await lintIn(folder, { env: withOnly({ helm }) }))).toEqual([
    "Chart.yaml:2 notice not-checked",
    "templates/role.yaml:5 error aggregated-clusterrole-rules",
  ]);
  expect(listener.requests).toEqual([]);
});

describe("nothing outside the repository is read", () => {
  const climb = "../".repeat(30);

  test.each([
    ["a link", () => "link.yaml"],
    ["an absolute path", (path) => path],
    ["a relative path", (path) => climb + path],
    ["a path that looks inline", (path) => `{/${climb}${path}`],
    ["a file URL", (path) => `file://${path}`],
  ])("through %s in a kustomization", async (_, nameOf) => {
    const outside = createFolder({ "role.yaml": role }).path("role.yaml");
    const repo = createRepo({
      "app/link.yaml": { linkTo: outside },
      "app/kustomization.yaml": JSON.stringify({ resources: [nameOf(outside)] }),
    });
    const { findings, summary } = await lintIn(repo);
    expect(findings).toMatchObject([{ file: "app/kustomization.yaml", severity: "warning" }]);
    expect(summary.objects).toBe(0);
  });

  test("through a link or a dependency in a chart", async () => {
    const outside = createFolder({ "Chart.yaml": chartYaml("other"), "templates/role.yaml": role });
    const repo = createRepo({
      "Chart.yaml": chartYaml("web", `dependencies: [{name: other, repository: "file://${outside.root}"}]`),
      "data.txt": { linkTo: outside.path("templates/role.yaml") },
      "templates/data.yaml": '{{ .Files.Get "data.txt" }}',
      "templates/link.yaml": { linkTo: outside.path("templates/role.yaml") },
    });
    const report = await lintIn(repo);
    expect(headlines(report)).toEqual([
      "Chart.yaml:4 notice not-checked",
      "templates/link.yaml:1 warning unreadable-file",
    ]);
    expect(report.summary.objects).toBe(0);
  });
});

test("an exec plugin is not run", async () => {
  const annotations = { "config.kubernetes.io/function": "exec: {path: ./plugin.sh}" };
  const folder = createFolder({
    "kustomization.yaml": "{resources: [role.yaml], transformers: [plugin.yaml]}",
    "plugin.yaml": JSON.stringify({
      apiVersion: "example.com/v1",
      kind: "Shell",
      metadata: { name: "a", annotations },
    }),
    "role.yaml": role,
  });
  fs.writeFileSync(folder.path("plugin.sh"), `#!/bin/sh\ntouch ${folder.path("ran")}\n`, { mode: 0o755 });
  expect(headlines(await lintIn(folder))).toEqual([
    "plugin.yaml:1 notice not-checked",
    "role.yaml:5 error aggregated-clusterrole-rules",
  ]);
  expect(fs.existsSync(folder.path("ran"))).toBe(false);
});

test("the renderers get no token, and leave nothing behind", async () => {
  const [bin, temp] = [createFolder(), createFolder()];
  for (const tool of ["helm", "kustomize"]) {
    const script = `#!/bin/sh\nenv >> ${bin.path(`${tool}.env`)}\nexec ${toolPath(tool)} "$@"\n`;
    fs.writeFileSync(bin.path(tool), script, { mode: 0o755 });
  }
  const repo = createRepo({
    "app/kustomization.yaml": "resources: [role.yaml]",
    "app/role.yaml": role,
    "web/Chart.yaml": chartYaml("web", "dependencies: [{name: lib, repository: 'file://../lib'}]"),
    "lib/Chart.yaml": chartYaml("lib"),
    "lib/templates/role.yaml": role,
  });
  const secrets = { GITHUB_TOKEN: "made-up-token", INPUT_TOKEN: "made-up-token", KUBECONFIG: "made-up-token" };
  const env = { ...CLEAN_ENV, ...secrets, PATH: `${bin.root}:${CLEAN_ENV.PATH}`, RUNNER_TEMP: temp.root };
  expect((await lintIn(repo, { env })).summary.errors).toBe(2);
  expect(bin.read("helm.env") + bin.read("kustomize.env")).not.toContain("made-up-token");
  expect(repo.git("status", "--porcelain", "--ignored")).toBe("");
  expect(fs.readdirSync(temp.root)).toEqual([]);
});

describe("the time limit", () => {
  const { renderSeconds } = LIMITS;
  afterEach(() => void Object.assign(LIMITS, { renderSeconds }));

  test("stops a template that would run for days", async () => {
    Object.assign(LIMITS, { renderSeconds: 1 });
    const loop = `${"{{- range until 9999 }}".repeat(4)}${"{{- end }}".repeat(4)}`;
    const { findings } = await lintIn(createFolder({ "Chart.yaml": chartYaml(), "templates/loop.yaml": loop }));
    expect(findings).toMatchObject([
      { rule: "render-failed", message: expect.stringContaining("stopped at the limit") },
    ]);
  });
});
