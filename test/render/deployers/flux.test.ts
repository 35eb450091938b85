import { afterAll, describe, expect, test } from "@jest/globals";
import { serveCharts } from "../../support/chart-server.js";
import { headlines } from "../../support/cli.js";
import {
  annotated,
  chartIn,
  configMap,
  findingsIn,
  fluxKustomization,
  fluxSource,
  helmRelease,
  kustomization,
  lintChange,
  lintFiles,
  REPOSITORY,
  scaledAt,
} from "../../support/deployers.js";
import { autoscaler, deployment, joinDocuments } from "../../support/manifests.js";

const git = (spec, name = "flux-system") => fluxSource("GitRepository", name, { url: REPOSITORY, ...spec });
const messagesIn = async (files, request = {}) =>
  (await lintFiles(files, request)).findings.map(({ severity, message }) => `${severity}: ${message}`);
const notice = (text) => [expect.stringMatching(new RegExp(`^notice: .*${text}`))];

describe("a GitRepository", () => {
  const WEB = {
    "flux.yaml": fluxKustomization({ path: "web" }),
    "web/web.yaml": deployment({ replicas: 2 }),
    "web/scale/hpa.yaml": autoscaler(),
  };
  const FOUND = [scaledAt("web/web.yaml")];

  test.each([
    [{}, FOUND],
    [{ ".sourceignore": "# Not yet\nscale/\n" }, []],
    [{ ".sourceignore": "hpa.yaml/\n/scale\n" }, FOUND],
    [{ "web/.sourceignore": "/scale\n" }, []],
    [{ ".sourceignore": "/*\n!/web/\n" }, FOUND],
    [{ ".sourceignore": "scale\n", "web/.sourceignore": "!hpa.*\n" }, FOUND],
    [{ "source.yaml": git({ ignore: "**/hpa.yaml" }) }, []],
    [{ "source.yaml": git({ ignore: "!hpa.yaml" }), ".sourceignore": "hpa.yaml" }, FOUND],
    [{ "source.yaml": git({ sparseCheckout: ["web/scale"] }) }, []],
    [{ "source.yaml": git({ ref: { branch: "main" } }) }, FOUND],
    [{ "source.yaml": git({ ref: { name: "refs/heads/main" } }) }, FOUND],
  ])("deploys the files that %j leaves", async (files, expected) => {
    expect(await findingsIn({ ...WEB, ...files })).toEqual(expected);
  });

  test.each([
    [{ ".sourceignore": "scale/" }, { ".sourceignore": "other/" }],
    [{ "source.yaml": git({ ignore: "scale/" }) }, { "source.yaml": git({}) }],
  ])("a change to %j can cause a finding", async (before, after) => {
    const { findings } = await lintChange({ ...WEB, ...before }, after);
    expect(findings.map(({ rule, isNew }) => [rule, isNew])).toEqual([["autoscaled-replicas", true]]);
  });

  const QUIET = { ...WEB, "web/web.yaml": deployment() };
  const include = [{ repository: { name: "other" }, fromPath: "web", toPath: "vendor" }];

  test.each([
    ["Flux deploys `v1.0.0`", { "source.yaml": git({ ref: { tag: "v1.0.0" } }) }],
    ["`other` adds to `web/more`", { "source.yaml": git({ include: [{ ...include[0], toPath: "web/more" }] }) }],
    [
      "`other` adds to `vendor`",
      { "source.yaml": git({ include }), "web/kustomization.yaml": kustomization({ resources: ["../vendor"] }) },
    ],
    [
      "does not get.*`web/scale/hpa.yaml`",
      {
        ".sourceignore": "scale/",
        "web/kustomization.yaml": kustomization({ resources: ["web.yaml", "scale/hpa.yaml"] }),
      },
    ],
  ])("gets a notice: %s", async (text, files) => {
    const messages = await messagesIn({ ...QUIET, ...files });
    expect(messages.filter((message) => !message.includes("No kustomization lists"))).toEqual(notice(text));
  });

  test("a path in an included folder is followed back to this repository", async () => {
    const sources = joinDocuments(git({ include }), git({}, "other"));
    const report = await lintFiles({
      ...WEB,
      "source.yaml": sources,
      "flux.yaml": fluxKustomization({ path: "vendor" }),
    });
    expect(headlines(report)).toEqual(FOUND);
    expect(report.units()).toContainEqual(expect.objectContaining({ unit: "web", applier: "flux" }));
  });
});

test.each([
  {
    patchesStrategicMerge: [
      { apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "web" }, spec: { replicas: 2 } },
    ],
  },
  {
    patchesJson6902: [
      { target: { kind: "Deployment", name: "web" }, patch: [{ op: "add", path: "/spec/replicas", value: 2 }] },
    ],
  },
])("a v1beta2 Kustomization applies %j", async (patches) => {
  const { findings } = await lintFiles({
    "flux.yaml": fluxKustomization({ path: "web", ...patches }).replace("io/v1", "io/v1beta2"),
    "web/web.yaml": joinDocuments(deployment(), autoscaler()),
  });
  expect(findings.map(({ file, rule }) => [file, rule])).toEqual([["flux.yaml", "autoscaled-replicas"]]);
});

/** The chart sets `replicas` only if the values have a count, as its `values.yaml` does. */
const CHART = {
  ...chartIn("web"),
  "web/values-live.yaml": "autoscaling: true\n",
  "web/templates/web.yaml": deployment({ replicas: 2 }).replace(
    "replicas: 2",
    '{{ if hasKey .Values "replicaCount" }}replicas: 2{{ end }}',
  ),
};
const server = await serveCharts({ "1.0.0": CHART });
afterAll(server.close);
const url = `http://${server.host}/charts`;

const localRelease = (spec, chartSpec = {}) => ({
  ...CHART,
  "release.yaml": helmRelease({
    chart: { spec: { chart: "web", sourceRef: { kind: "GitRepository", name: "flux-system" }, ...chartSpec } },
    ...spec,
  }),
});
const remoteRelease = (spec, chartSpec = {}) => ({
  "source.yaml": fluxSource("HelmRepository", "charts", { url }),
  "release.yaml": helmRelease({
    chart: { spec: { chart: "web", sourceRef: { kind: "HelmRepository", name: "charts" }, ...chartSpec } },
    ...spec,
  }),
});
const errorsIn = async (files) =>
  (await lintFiles(files, { allowRemote: [url] })).findings.flatMap(({ severity, rule }) =>
    severity === "error" ? rule : [],
  );

describe.each([
  ["local", localRelease, "web/"],
  ["remote", remoteRelease, ""],
])("the valuesFiles of a %s chart", (_, release, folder) => {
  const listing = (...names) => ({ valuesFiles: names.map((name) => folder + name) });

  test("replace values.yaml, unless they list it", async () => {
    expect(await errorsIn(release({}, listing("values-live.yaml")))).toEqual([]);
    expect(await errorsIn(release({}, listing("values.yaml", "values-live.yaml")))).toEqual(["autoscaled-replicas"]);
  });

  test("are defaults, so a null in the release's values deletes a key", async () => {
    const files = release({ values: { replicaCount: null } }, listing("values.yaml", "values-live.yaml"));
    expect(await errorsIn(files)).toEqual([]);
  });

  test("must exist, unless missing ones are ignored", async () => {
    const files = listing("values.yaml", "gone.yaml", "values-live.yaml");
    expect(await messagesIn(release({}, files), { allowRemote: [url] })).toContainEqual(
      expect.stringMatching(/gone\.yaml.* was not found/),
    );
    expect(await errorsIn(release({}, { ...files, ignoreMissingValuesFiles: true }))).toEqual(["autoscaled-replicas"]);
  });
});

describe("a HelmRelease", () => {
  const values = { autoscaling: true };

  test("keeps the unknown fields that a Kustomization would drop", async () => {
    const template = configMap("web", {}).replace("\ndata:", "\ndta:");
    const files = { ...localRelease({}), "web/templates/map.yaml": template };
    expect(await errorsIn(files)).toEqual(["undeclared-field"]);
  });

  test("can skip the values schema", async () => {
    const files = localRelease({ values, upgrade: { disableSchemaValidation: true } });
    const schema = JSON.stringify({ properties: { autoscaling: { const: false } } });
    expect(await errorsIn({ ...files, "web/values.schema.json": schema })).toEqual(["autoscaled-replicas"]);
  });

  test("shortens a long name with a hash", async () => {
    const template = deployment({ replicas: 2 }).replace("name: web", 'name: "{{ .Release.Name }}"');
    const files = localRelease({ releaseName: "a".repeat(60) });
    const { findings } = await lintFiles({ ...files, "web/templates/web.yaml": `${template}dta: 1\n` });
    expect(findings.map(({ object }) => object?.name)).toContainEqual(expect.stringMatching(/^a{40}-[\da-f]{12}$/));
  });

  test.each([
    [{}, ["wrong-type"]],
    [{ postRenderStrategy: "nohooks" }, []],
    [{ install: { disableHooks: true }, upgrade: { disableHooks: true } }, []],
  ])("with %j, a post-renderer that breaks a hook causes %j", async (spec, expected) => {
    const hook = annotated("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hook}\n", {
      "helm.sh/hook": "pre-upgrade",
    });
    const patches = [{ target: { name: "hook" }, patch: "- {op: add, path: /data, value: [a]}" }];
    const files = localRelease({ postRenderers: [{ kustomize: { patches } }], ...spec });
    expect(await errorsIn({ ...files, "web/templates/hook.yaml": hook })).toEqual(expected);
  });

  test.each([
    ["false", []],
    ["'false'", ["autoscaled-replicas"]],
  ])("reads %s at a targetPath", async (text, expected) => {
    const valuesFrom = [{ kind: "ConfigMap", name: "flags", valuesKey: "scale", targetPath: "autoscaling" }];
    const files = { ...localRelease({ valuesFrom }), "flags.yaml": configMap("flags", { scale: text }) };
    expect(await errorsIn(files)).toEqual(expected);
  });

  test.each([
    [{ upgrade: { preserveValues: true } }, notice("values of the last release")],
    [{ upgrade: { force: true, serverSideApply: "disabled" } }, notice("replaces each object")],
    [{ upgrade: { force: true, serverSideApply: "enabled" } }, []],
  ])("says what it did not check of %j", async (spec, expected) => {
    expect((await messagesIn(localRelease(spec))).filter((message) => message.startsWith("notice"))).toEqual(expected);
  });
});
