import { execFileSync } from "node:child_process";
import { describe, expect, test } from "@jest/globals";
import { parse, stringify } from "yaml";
import { renderRepository } from "../../../src/lint.js";
import { serveCharts } from "../../support/chart-server.js";
import { headlines } from "../../support/cli.js";
import {
  application,
  applicationSet,
  chartIn,
  configMap,
  findingsIn,
  helmRelease,
  job,
  kustomization,
  lintChange,
  lintFiles,
  object,
  REPOSITORY,
  RESPECT,
  SCALED,
  scaledAt,
} from "../../support/deployers.js";
import { autoscaler, deployment, joinDocuments, lines } from "../../support/manifests.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

const IN_CHART = [scaledAt("web/templates/web.yaml")];
const [ON, OFF] = ["autoscaling: true\n", "autoscaling: false\n"];
const withHelm = (helm) => ({ ...chartIn("web"), "app.yaml": application({ source: { path: "web", helm } }) });
const noticesOf = ({ findings }) => findings.flatMap(({ rule, message }) => (rule === "not-checked" ? message : []));

describe("valueFiles", () => {
  test.each([
    ["subfolders come last", ["env/**/*.yaml"], { "web/env/z.yaml": OFF, "web/env/a/b.yaml": ON }],
    ["a named file keeps its place", ["env/a.yaml", "env/*.yaml"], { "web/env/a.yaml": OFF, "web/env/b.yaml": ON }],
    ["and is left out of a glob", ["env/*.yaml", "env/a.yaml"], { "web/env/a.yaml": ON, "web/env/b.yaml": OFF }],
    ["variables", ["/$ARGOCD_APP_NAMESPACE/${ARGOCD_APP_NAME}$UNSET.yaml"], { "shop/web.yaml": ON }],
  ])("%s", async (_, valueFiles, files) => {
    expect(await findingsIn({ ...withHelm({ valueFiles }), ...files })).toEqual(IN_CHART);
  });

  test("a matching file that is added or deleted counts as a change", async () => {
    const base = { ...withHelm({ valueFiles: ["/env/*.yaml"] }), "env/b.yaml": OFF };
    expect(headlines(await lintChange(base, { "env/c.yaml": ON }))).toEqual(IN_CHART);
    expect(headlines(await lintChange({ ...base, "env/a.yaml": ON }, { "env/b.yaml": null }))).toEqual(IN_CHART);
  });

  test.each([
    [{ valueFiles: ["env/*.yaml"] }, 1],
    [{ valueFiles: ["env/*.yaml"], ignoreMissingValueFiles: true }, 0],
    [{ valueFiles: ["secrets://a.yaml"], ignoreMissingValueFiles: true }, 1],
  ])("%j gives %i notices", async (helm, count) => {
    expect(noticesOf(await lintFiles(withHelm(helm)))).toHaveLength(count);
  });

  test("a glob finds files inside a remote chart", async () => {
    const charts = await serveCharts({ "1.0.0": { ...chartIn("web"), "web/env/a.yaml": ON } });
    const repoURL = `http://${charts.host}/charts`;
    const source = { repoURL, chart: "web", targetRevision: "1.0.0", helm: { valueFiles: ["env/*.yaml"] } };
    const report = await lintFiles({ "app.yaml": application({ source }) }, { allowRemote: [repoURL] }).finally(
      charts.close,
    );
    expect(report.findings.map(({ rule }) => rule)).toEqual(["autoscaled-replicas"]);
  });
});

test("Helm options reach the chart as they do with helm template", async () => {
  const set = {
    a: "1000000",
    b: "007",
    c: "TRUE",
    d: "{1,x}",
    "e\\.f": "-3",
    "g[1].h": "4",
    i: "9007199254740993",
    j: "1.5",
    k: "x\\,y",
    l: "1",
    m: "99999999999999999999",
  };
  const setString = { l: "2", n: "{1,2}" };
  const parameters = [
    ...Object.entries(setString).map(([name, value]) => ({ name, value, forceString: true })),
    ...Object.entries(set).map(([name, value]) => ({ name, value })),
    { name: "o", value: "$ARGOCD_APP_NAME$$" },
  ];
  const helm = {
    parameters,
    fileParameters: [{ name: "p", path: "p.txt" }],
    kubeVersion: "1.29.1",
    skipSchemaValidation: true,
  };
  const folder = createFolder({
    "app.yaml": application({ source: { path: "web", helm } }),
    "web/Chart.yaml": chartIn("web")["web/Chart.yaml"],
    "web/values.schema.json": '{"additionalProperties": false}',
    "web/p.txt": "1,2\n",
    "web/templates/a.yaml": lines(
      "apiVersion: v1",
      "kind: ConfigMap",
      "metadata: {name: a}",
      "data:",
      "  version: {{ .Capabilities.KubeVersion.Version }}",
      "  first: {{ kindOf (first .Values.d) }} {{ kindOf (last .Values.g).h }}",
      "{{- range $key, $value := .Values }}",
      '  key-{{ $key }}: {{ printf "%T %#v" $value $value | quote }}',
      "{{- end }}",
    ),
  });
  const flags = [
    ...Object.entries({ ...set, o: "web$" }).map(([name, value]) => `--set=${name}=${value}`),
    ...Object.entries(setString).map(([name, value]) => `--set-string=${name}=${value}`),
    ...["--set-file=p=web/p.txt", "--kube-version=1.29.1", "--skip-schema-validation"],
  ];
  const real = execFileSync("helm", ["template", "web", ...flags], {
    cwd: folder.root,
    env: CLEAN_ENV,
    encoding: "utf8",
  });
  const { units } = await renderRepository({ cwd: folder.root, env: CLEAN_ENV, paths: ["."] });
  expect(units.flatMap((unit) => unit.ofKind("ConfigMap")).map(({ body }) => body.data)).toEqual([parse(real).data]);
});

describe("the tool of a source", () => {
  const folder = {
    "web/kustomization.yaml": kustomization({ resources: ["web.yaml"] }),
    "web/web.yaml": deployment({ replicas: 2 }),
    "web/hpa.yaml": autoscaler(),
  };

  test.each([
    [{ exclude: "kustomization.yaml" }, true],
    [{ recurse: false, jsonnet: {} }, false],
  ])("directory %j applies an unlisted file: %s", async (directory, isApplied) => {
    const found = await findingsIn({ ...folder, "app.yaml": application({ source: { path: "web", directory } }) });
    expect(found.includes(scaledAt("web/web.yaml"))).toBe(isApplied);
  });

  test("a hydrator's dry source is rendered", async () => {
    const drySource = { repoURL: REPOSITORY, path: "web", helm: { values: ON } };
    expect(await findingsIn({ ...chartIn("web"), "app.yaml": application({ sourceHydrator: { drySource } }) })).toEqual(
      IN_CHART,
    );
  });

  test.each([
    [{}, { "web/a.jsonnet": "{}" }, "Jsonnet"],
    [{ helm: { releaseName: "a" } }, {}, "is no chart"],
    [{ kustomize: { namePrefix: "a" } }, {}, "has no kustomization"],
    [{ kustomize: { namePrefix: "a" }, directory: { recurse: true } }, {}, "refuses"],
  ])("%j with %j is checked in part", async (options, files, reason) => {
    const report = await lintFiles({
      ...files,
      "web/web.yaml": SCALED,
      "app.yaml": application({ source: { path: "web", ...options } }),
    });
    expect(noticesOf(report)).toEqual([expect.stringContaining(reason)]);
    expect(headlines(report)).toContain(scaledAt("web/web.yaml"));
  });
});

test.each([
  ["{{- if .on }}\nspec: {source: {helm: {releaseName: a}}}\n{{- end }}", {}, 0],
  ["{{- if .unknown }}\nspec: {syncPolicy: {automated: {}}}\n{{- end }}", {}, 0],
  [
    "spec:\n  source:\n    helm:\n      valueFiles:\n      {{- range .files }}\n      - {{ . }}\n      {{- end }}",
    {},
    1,
  ],
  [undefined, { values: "host: {{ .unknown }}" }, 0],
  [undefined, { values: "{{ toYaml .settings }}" }, 1],
])("an ApplicationSet with the patch %j and Helm options %j gets %i notices", async (templatePatch, helm, count) => {
  const set = applicationSet(
    [{ list: { elements: [{ on: "true" }] } }],
    { source: { path: "web", helm } },
    { goTemplate: true, templatePatch },
  );
  const notices = noticesOf(await lintFiles({ ...chartIn("web"), "set.yaml": set }));
  expect(notices.filter((message) => message.includes("evaluated"))).toHaveLength(count);
});

describe("a chart that makes Applications", () => {
  const files = {
    "apps/Chart.yaml": stringify({ apiVersion: "v2", name: "apps", version: "1.0.0" }),
    "apps/values.yaml": "image:\nnote: a\n",
    "apps/templates/app.yaml": lines(
      "apiVersion: argoproj.io/v1alpha1",
      "kind: Application",
      "metadata: {name: web}",
      `spec: {source: {repoURL: "${REPOSITORY}", path: web, helm: {valuesObject: {{ toJson .Values }} }}}`,
    ),
    "web/Chart.yaml": chartIn("web")["web/Chart.yaml"],
    "web/templates/job.yaml": job("IMAGE").replace('"IMAGE"', "{{ required `no image` .Values.image }}"),
    "apps/ci/a-values.yaml": "image: a\n",
    "apps/ci/b-values.yaml": "image: b\n",
  };

  test("a value that its defaults forget is a render failure", async () => {
    expect((await lintFiles({ ...files, "apps/values.yaml": "note: a\n" })).findings).toMatchObject([
      { rule: "render-failed" },
    ]);
  });

  test.each(["image:\n", ""])("the defaults %j leave a value to the installer", async (defaults) => {
    const { findings } = await lintFiles({ ...files, "apps/values.yaml": defaults });
    expect(findings).toMatchObject([{ rule: "not-checked", message: expect.stringContaining("needs `image`") }]);
  });

  test("each environment is compared with itself, and only the edited one is rendered", async () => {
    const report = await lintChange(files, { "apps/ci/b-values.yaml": "image: b\nnote: b\n" });
    expect(report.findings.filter(({ isNew }) => isNew)).toEqual([]);
    expect(report.units().filter(({ deployer }) => deployer)).toHaveLength(1);
    const { findings } = await lintChange(files, { "apps/ci/b-values.yaml": "image: c\n" });
    expect(findings.filter(({ isNew }) => isNew)).toMatchObject([{ outcome: "rejected" }]);
  });
});

describe("a count that the template takes from lookup", () => {
  const live = '{{ lookup "apps/v1" "Deployment" "default" "web" | dig "spec" "replicas" 2 }}';
  const chart = (folder) => ({
    ...chartIn(folder),
    [`${folder}/values.yaml`]: ON,
    [`${folder}/templates/web.yaml`]: deployment({ replicas: 2 }).replace("replicas: 2", `replicas: ${live}`),
  });
  const inflated = { "kustomization.yaml": kustomization({ helmCharts: [{ name: "web" }] }) };
  const release = helmRelease({
    chart: { spec: { chart: "web", sourceRef: { kind: "GitRepository", name: "flux-system" } } },
  });

  test.each([
    ["Helm", chart("web"), {}, false],
    [
      "a HelmRelease",
      { ...chart("web"), "a/r.yaml": release, "a/kustomization.yaml": kustomization({ resources: ["r.yaml"] }) },
      {},
      false,
    ],
    ["an Application", { ...chart("web"), "app.yaml": application({ source: { path: "web" } }) }, {}, true],
    ["Argo CD by name", chart("web"), { applier: "argocd" }, true],
    ["helmCharts", { ...chart("charts/web"), ...inflated }, { applier: "helm3" }, true],
  ])("under %s", async (_, files, request, isReported) => {
    const { findings } = await lintFiles(files, request);
    expect(findings.map(({ rule }) => rule)).toEqual(isReported ? ["autoscaled-replicas"] : []);
    for (const { help } of findings) expect(help).not.toContain("lookup");
  });

  test.each(["helm3", "helm4"])("is spared under %s with a snapshot too", async (applier) => {
    const scaled = parse(deployment({ replicas: 7 }));
    const entry = { apiVersion: "apps/v1", fieldsType: "FieldsV1", operation: "Update", subresource: "scale" };
    const managedFields = [
      { ...entry, manager: "kube-controller-manager", fieldsV1: { "f:spec": { "f:replicas": {} } } },
    ];
    const metadata = { ...scaled.metadata, namespace: "default", managedFields };
    const snapshot = createFolder({ "live.json": JSON.stringify({ ...scaled, metadata }) }).path("live.json");
    const evidenceIn = async (files) =>
      (await lintFiles(files, { applier, snapshot })).findings
        .filter(({ outcome }) => outcome)
        .map(({ evidence }) => evidence);
    expect(await evidenceIn({ ...chartIn("web"), "web/values.yaml": `${ON}replicaCount: 2\n` })).toEqual(["snapshot"]);
    expect(await evidenceIn(chart("web"))).toEqual([]);
  });
});

test.each([
  ["kubectl-client-side-apply", [], []],
  ["kubectl-client-side-apply", ["ClientSideApplyMigration=false"], ["field-left-behind"]],
  ["helm", [], ["field-left-behind"]],
])("a deleted field that %s owns, under a server-side sync with %j", async (manager, options, rules) => {
  const fieldsV1 = { "f:data": { "f:a": {}, "f:b": {} } };
  const managedFields = [
    { manager: "argocd-controller", operation: "Apply", fieldsV1 },
    { manager, operation: "Update", fieldsV1 },
  ];
  const before = configMap("web", { a: "1", b: "2" });
  const live = { ...parse(before), metadata: { name: "web", namespace: "shop", managedFields } };
  const snapshot = createFolder({ "live.json": JSON.stringify(live) }).path("live.json");
  const app = application({
    source: { path: "web" },
    syncPolicy: { syncOptions: ["ServerSideApply=true", ...options] },
  });
  const { findings } = await lintChange(
    { "app.yaml": app, "web/a.yaml": before },
    { "web/a.yaml": configMap("web", { a: "1" }) },
    { snapshot },
  );
  expect(findings.map(({ rule }) => rule)).toEqual(rules);
});

const [KEDA, HPA] = ["keda", "kube-controller-manager"];

test.each([
  [{}, [KEDA, HPA], undefined],
  [{}, [KEDA], HPA],
  [{}, [HPA], KEDA],
  [{ minReplicaCount: 2 }, [HPA], undefined],
  [{ minReplicaCount: 3 }, [HPA], KEDA],
  [{ minReplicaCount: 2, idleReplicaCount: 0 }, [HPA], KEDA],
  [{ triggers: [{ type: "cpu" }] }, [HPA], undefined],
])("a ScaledObject with %j under managedFieldsManagers %j lacks %s", async (spec, managedFieldsManagers, missing) => {
  const scaler = object("keda.sh/v1alpha1", "ScaledObject", "web", {
    spec: { scaleTargetRef: { name: "web" }, triggers: [{ type: "cron" }], ...spec },
  });
  const ignoreDifferences = [{ group: "apps", kind: "Deployment", managedFieldsManagers }];
  const { findings } = await lintFiles({
    "app.yaml": application({ source: { path: "web" }, ignoreDifferences, syncPolicy: RESPECT }),
    "web/web.yaml": joinDocuments(deployment({ replicas: 2 }), scaler),
  });
  expect(findings.map(({ message }) => /must also name `(.*?)`/.exec(message)?.[1] ?? message)).toEqual(
    missing ? [missing] : [],
  );
});
