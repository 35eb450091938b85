import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, describe, expect, test } from "@jest/globals";
import { parse, stringify } from "yaml";
import { formatJson } from "../../../src/report/json.js";
import { formatMarkdown } from "../../../src/report/markdown.js";
import { resultLineOf } from "../../../src/report/verdict.js";
import { LOGIN, serveCharts } from "../../support/chart-server.js";
import {
  application,
  chartIn,
  configMap,
  fluxSource,
  helmRelease,
  lineOf,
  lintChange,
  lintFiles,
  object,
  REPOSITORY,
} from "../../support/deployers.js";
import { autoscaler, deployment } from "../../support/manifests.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

const server = await serveCharts({
  "1.0.0": { ...chartIn("web"), "web/templates/web.yaml": deployment() },
  "2.0.0": { ...chartIn("web"), "web/values-live.yaml": "autoscaling: true" },
  "3.0.0": { ...chartIn("web"), "web/templates/web.yaml": '{{ fail "this needs a licence" }}' },
  "1.1.0": {
    ...chartIn("web"),
    "web/templates/api.yaml":
      '{{ if not (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}{{ fail "no" }}{{ end }}',
  },
});
afterAll(server.close);

const [HTTP, OCI] = [`http://${server.host}/charts`, `oci://${server.host}/charts`];
const env = { ...CLEAN_ENV, HOME: createFolder().root };
const login = [
  "registry",
  "login",
  server.host,
  "--plain-http",
  "--username",
  LOGIN.user,
  "--password",
  LOGIN.password,
];
await promisify(execFile)("helm", login, { env });
const allowed = { env, allowRemote: [HTTP, OCI] };

const ON = { autoscaling: true };
const sourceRef = { kind: "HelmRepository", name: "charts" };
const fromRepository =
  (url) =>
  (version, values, spec = {}) => ({
    "sources/charts.yaml": fluxSource("HelmRepository", "charts", { url }),
    "apps/web.yaml": helmRelease({ chart: { spec: { chart: "web", version, sourceRef } }, values, ...spec }),
  });
const fromOci = (ref, values) => ({
  "sources/charts.yaml": fluxSource("OCIRepository", "web", { url: `${OCI}/web`, ref }),
  "apps/web.yaml": helmRelease({ chartRef: { kind: "OCIRepository", name: "web" }, values }),
});
const fromArgo = (repoURL) => (targetRevision, valuesObject) => ({
  "apps/web.yaml": application({ source: { repoURL, chart: "web", targetRevision, helm: { valuesObject } } }),
});
const release = fromRepository(HTTP);
const placed = ({ findings }) => findings.map((finding) => `${lineOf(finding)} ${finding.severity} ${finding.rule}`);

describe.each([
  ["a HelmRelease from a repository", release, "version"],
  ["a HelmRelease from an OCI HelmRepository", fromRepository(OCI), "version"],
  ["a HelmRelease from an OCIRepository", (tag, values) => fromOci({ tag }, values), "tag"],
  ["an Application from a repository", fromArgo(HTTP), "targetRevision"],
  ["an Application from a registry", fromArgo(`${server.host}/charts`), "targetRevision"],
])("%s", (_, files, key) => {
  test("a version bump lands on the version", async () => {
    const report = await lintChange(files("1.0.0", ON), files("2.0.0", ON), allowed);
    expect(placed(report)).toEqual([`${key}: 2.0.0 error autoscaled-replicas`]);
    expect(report.summary.passed).toBe(false);
  });

  test.each([
    ["a version bump", files("2.0.0", {})],
    ["a values edit", files("1.0.0", ON)],
  ])("without permission, %s is changed and not checked", async (_, change) => {
    server.requests.length = 0;
    const report = await lintChange(files("1.0.0", {}), change);
    expect(report.findings).toMatchObject([{ isNew: true, message: expect.stringContaining("what this change does") }]);
    expect(resultLineOf(report)).toContain("Incomplete: 0 of 1 changed file was checked");
    expect(formatMarkdown(report)).toMatch(/^## ⚠️ .*Incomplete: 0 of 1 changed file was checked\n/);
    expect(JSON.parse(formatJson(report)).summary).toMatchObject({ passed: true, changedNotChecked: 1 });
    expect(server.requests).toEqual([]);
  });
});

describe("with permission", () => {
  test("a values edit lands on the value, and an old fault stays old", async () => {
    const counted = (replicaCount, values) => release("2.0.0", { ...values, replicaCount });
    const [caused, kept] = await Promise.all(
      [{}, ON].map((before) => lintChange(counted(3, before), counted(4, ON), allowed)),
    );
    expect([placed(caused), caused.summary.passed, kept.summary.passed]).toEqual([
      ["replicaCount: 4 error autoscaled-replicas"],
      false,
      true,
    ]);
  });

  test("a version that does not render is an error", async () => {
    expect(placed(await lintChange(release("1.0.0"), release("3.0.0"), allowed))).toEqual([
      "version: 3.0.0 error render-failed",
    ]);
  });

  const valuesFiles = ["values-live.yaml"];
  const remote = { repoURL: HTTP, chart: "web", targetRevision: "2.0.0" };
  test.each([
    ["a range", release("2.x", ON)],
    ["a range of tags", fromOci({ semver: "^2.0.0" }, ON)],
    ["a digest", fromOci({ digest: server.digests["2.0.0"] }, ON)],
    ["a chart that asks for an add-on's API", release("1.1.0", ON)],
    ["an autoscaler beside the release", { ...release("2.0.0"), "apps/hpa.yaml": autoscaler() }],
    [
      "values in a ConfigMap",
      {
        ...release("2.0.0", {}, { valuesFrom: [{ kind: "ConfigMap", name: "a" }] }),
        "a.yaml": configMap("a", { "values.yaml": stringify(ON) }),
      },
    ],
    [
      "a HelmChart, with a values file of the chart's",
      {
        ...release("", {}, { chart: undefined, chartRef: { kind: "HelmChart", name: "web" } }),
        "chart.yaml": fluxSource("HelmChart", "web", { chart: "web", version: "2.0.0", sourceRef, valuesFiles }),
      },
    ],
    [
      "an Application with a values file of the chart's",
      { "app.yaml": application({ source: { ...remote, helm: { valueFiles: valuesFiles } } }) },
    ],
    [
      "an Application with a values file of the repository's",
      {
        "app.yaml": application({
          sources: [
            { ...remote, helm: { valueFiles: ["$here/live.yaml"] } },
            { repoURL: REPOSITORY, ref: "here" },
          ],
        }),
        "live.yaml": stringify(ON),
      },
    ],
  ])("%s", async (_, files) => {
    expect((await lintFiles(files, allowed)).findings).toMatchObject([
      { rule: "autoscaled-replicas", severity: "error" },
    ]);
  });

  test("a post-render patch that sets the field is where the finding lands", async () => {
    const patches = [{ target: { kind: "Deployment" }, patch: "- {op: add, path: /spec/replicas, value: 3}" }];
    const report = await lintFiles(release("1.0.0", ON, { postRenderers: [{ kustomize: { patches } }] }), allowed);
    expect(placed(report)).toEqual([expect.stringMatching(/op: add.* error autoscaled-replicas/)]);
  });

  test.each([
    ["HelmRelease", release("2.0.0", ON), ["replicas-handover"]],
    ["Application", fromArgo(HTTP)("2.0.0", ON), []],
  ])("the snippet for someone else's chart clears the finding in a %s", async (_, files, leftOver) => {
    const [{ help }] = (await lintFiles(files, allowed)).findings;
    const [app, snippet] = [files["apps/web.yaml"], /```yaml\n(.*?)```/s.exec(help)[1]].map((text) => parse(text));
    const change = { "apps/web.yaml": stringify({ ...app, spec: { ...app.spec, ...snippet.spec } }) };
    expect((await lintFiles({ ...files, ...change }, allowed)).findings).toEqual([]);
    // Dropping a count needs the step that the advice has named.
    const report = await lintChange(files, change, allowed);
    expect([report.findings.map(({ rule }) => rule), report.summary.errors]).toEqual([leftOver, 0]);
  });

  test("a pinned version is fetched once, and a range each time", async () => {
    const request = { ...allowed, env: { ...env, XDG_CACHE_HOME: createFolder().root } };
    const asksServer = async (files) => {
      server.requests.length = 0;
      expect((await lintFiles(files, request)).summary.errors).toBe(1);
      return server.requests.length > 0;
    };
    for (const files of [release("2.0.0", ON), fromOci({ tag: "2.0.0" }, ON)])
      expect([await asksServer(files), await asksServer(files)]).toEqual([true, false]);
    expect([await asksServer(release("2.x", ON)), await asksServer(release("2.x", ON))]).toEqual([true, true]);
  });

  test("a registry that the runner is not logged in to is reported", async () => {
    const report = await lintFiles(fromOci({ tag: "2.0.0" }, ON), {
      ...allowed,
      env: { ...env, HOME: createFolder().root },
    });
    expect(placed(report)).toEqual(["tag: 2.0.0 warning render-failed"]);
  });
});

describe("without permission", () => {
  const withValuesIn = (kind) => release("1.0.0", {}, { valuesFrom: [{ kind, name: "a" }] });
  const secret = (text) => object("v1", "Secret", "a", { stringData: { "values.yaml": text } });
  const unsourced = (values) => ({ "apps/web.yaml": release("1.0.0", values)["apps/web.yaml"] });
  const postRenderers = [{ kustomize: { images: [{ name: "web", newTag: "2" }] } }];
  test.each([
    [
      "a values ConfigMap",
      { ...withValuesIn("ConfigMap"), "a.yaml": configMap("a", {}) },
      { "a.yaml": configMap("a", { "values.yaml": "a: 1" }) },
      1,
    ],
    ["a values Secret", { ...withValuesIn("Secret"), "a.yaml": secret("a: 1") }, { "a.yaml": secret("a: 2") }, 1],
    ["a post-render patch", release("1.0.0"), release("1.0.0", undefined, { postRenderers }), 1],
    ["the source's URL", release("1.0.0"), fromRepository(`${HTTP}-new`)("1.0.0"), 1],
    ["a release whose source is not here", unsourced({}), unsourced(ON), 1],
    ["the interval", release("1.0.0"), release("1.0.0", undefined, { interval: "1h" }), 0],
    ["something beside the release", release("1.0.0"), { "apps/a.yaml": configMap("a", {}) }, 0],
  ])("a change to %s", async (_, base, change, changed) => {
    const { notChecked, changedNotChecked = 0 } = (await lintChange(base, change)).summary;
    expect([notChecked, changedNotChecked]).toEqual([1, changed]);
  });
});
