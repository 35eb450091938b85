import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { applyFixes } from "../../../src/cli/apply-fixes.js";
import { formatSarif } from "../../../src/report/sarif.js";
import { lintIn } from "../../support/cli.js";
import { aggregatedRole, joinDocuments, lines } from "../../support/manifests.js";
import { CLEAN_ENV, createChange, createFolder, createRepo } from "../../support/repo.js";

const json = (value) => `${JSON.stringify(value)}\n`;

const WEB = lines(
  "apiVersion: apps/v1",
  "kind: Deployment",
  "metadata:",
  "  name: web",
  "  annotations:",
  "    team: shop",
  '    deployment.kubernetes.io/revision: "3"',
  "spec:",
  "  selector: {matchLabels: {app: web}}",
  "  template:",
  "    metadata: {labels: {app: web}}",
  "    spec:",
  "      containers:",
  "        - name: main",
  "          image: web:1",
  "          env:",
  "            - {name: MODE, value: dev}",
  "            - {name: STAKATER_WEB_CONFIGMAP, value: 5d8f}",
  "            - {name: LEVEL, value: debug}",
  "            - {name: ZONE, value: a}",
);
const [ANNOTATION, MARKER] = ["controller-annotation", "reloader-marker"];
const REVISION = "/metadata/annotations/deployment.kubernetes.io~1revision";
const DOTTED = "metadata.annotations.[deployment.kubernetes.io/revision]";
const ENV = "/spec/template/spec/containers/0/env";
const TEST_REVISION = { op: "test", path: REVISION, value: "3" };

const patches = (...operations) => ({
  patches: [{ target: { kind: "Deployment" }, patch: JSON.stringify(operations) }],
});
const BASE = { "base/kustomization.yaml": "resources: [web.yaml]\n", "base/web.yaml": WEB };
const overlay = (settings) => ({ "prod/kustomization.yaml": json({ resources: ["../base"], ...settings }) });
const replacement = (fieldPath, target) => ({
  replacements: [
    {
      source: { kind: "Deployment", fieldPath },
      targets: [{ select: { kind: "Deployment" }, fieldPaths: [target], options: { create: true } }],
    },
  ],
});

const object = (apiVersion, kind, spec) => json({ apiVersion, kind, metadata: { name: "shop" }, spec });
const SOURCE = { kind: "GitRepository", name: "flux-system" };
const flux = (spec) => object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", { sourceRef: SOURCE, ...spec });
const chart = (template) => ({
  "chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}\n",
  "chart/templates/web.yaml": template,
});
const release = (kustomize) =>
  object("helm.toolkit.fluxcd.io/v2", "HelmRelease", {
    chart: { spec: { chart: "./chart", sourceRef: SOURCE } },
    postRenderers: [{ kustomize }],
  });

/** For each rule, "fixed" or the first paragraph of the help. */
async function outcomesIn(folder, request = {}) {
  const { findings } = await lintIn(folder, request);
  return Object.fromEntries(findings.map(({ rule, fix, help }) => [rule, fix ? "fixed" : help.split("\n")[0]]));
}

const only = (rule, reason) => ({ [ANNOTATION]: "fixed", [MARKER]: "fixed", [rule]: expect.stringMatching(reason) });
const BOTH_FIXED = { [ANNOTATION]: "fixed", [MARKER]: "fixed" };
const BREAKS_PROD = /^No fix is offered, because `prod` would no longer build\. .* see `prod\/kustomization.yaml`\.$/;

describe("under an overlay", () => {
  test.concurrent.each([
    ["tests the field", patches(TEST_REVISION), only(ANNOTATION, BREAKS_PROD)],
    [
      "copies the field",
      patches({ op: "copy", from: REVISION, path: "/metadata/annotations/was" }),
      only(ANNOTATION, /^No fix.*`prod`/),
    ],
    [
      "copies the map that holds it",
      patches({ op: "copy", from: "/metadata/annotations", path: "/spec/template/metadata/annotations" }),
      only(ANNOTATION, /`.spec.template.metadata.annotations.*` of Deployment `web` in `prod` would change too/),
    ],
    [
      "replaces a later item by its index",
      patches({ op: "replace", path: `${ENV}/2/value`, value: "info" }),
      only(MARKER, /env\[name="LEVEL"\].value` of Deployment `web` in `prod` would change too/),
    ],
    ["removes the last item by its index", patches({ op: "remove", path: `${ENV}/3` }), only(MARKER, BREAKS_PROD)],
    ["reads it in a replacement", replacement(DOTTED, "metadata.annotations.was"), only(ANNOTATION, BREAKS_PROD)],
    [
      "selects by it",
      {
        patches: [
          {
            target: { annotationSelector: "deployment.kubernetes.io/revision=3" },
            patch: json({ kind: "Deployment", metadata: { name: "web" }, spec: { paused: true } }),
          },
        ],
      },
      only(ANNOTATION, /`.spec.paused`.* would change too/),
    ],
    ["replaces an earlier item", patches({ op: "replace", path: `${ENV}/0/value`, value: "prod" }), BOTH_FIXED],
    ["appends an item", patches({ op: "add", path: `${ENV}/-`, value: { name: "NEW" } }), BOTH_FIXED],
    ["adds an annotation", patches({ op: "add", path: "/metadata/annotations/revision", value: "a" }), BOTH_FIXED],
    [
      "finds a later item by its name",
      replacement("metadata.name", "spec.template.spec.containers.0.env.[name=ZONE].value"),
      BOTH_FIXED,
    ],
    [
      "tests the field of another object",
      { patches: [{ target: { name: "worker" }, patch: json([TEST_REVISION]) }] },
      BOTH_FIXED,
    ],
  ])("that %s", async (_, settings, expected) => {
    expect(await outcomesIn(createFolder({ ...BASE, ...overlay(settings) }))).toEqual(expected);
  });

  test.concurrent("that reads the field as a variable", async () => {
    const objref = { apiVersion: "apps/v1", kind: "Deployment", name: "web" };
    const vars = [{ name: "LEVEL", objref, fieldref: { fieldpath: "spec.template.spec.containers[0].env[3].value" } }];
    expect(await outcomesIn(createFolder({ ...BASE, ...overlay({ vars }) }))).toEqual(only(MARKER, BREAKS_PROD));
  });

  test.concurrent("whose component keeps its patch in a file of any name", async () => {
    const folder = createFolder({
      ...BASE,
      ...overlay({ components: ["../part"] }),
      "part/kustomization.yaml": json({ kind: "Component", patches: [{ target: { name: "web" }, path: "web.patch" }] }),
      "part/web.patch": json([TEST_REVISION]),
    });
    expect(await outcomesIn(folder)).toEqual(only(ANNOTATION, /`prod` would no longer build.*`part\/web.patch`/));
  });

  test.concurrent.each([
    ["outside the given paths", { paths: ["base"] }],
    ["excluded", { exclude: ["prod"] }],
  ])("that is %s", async (_, request) => {
    const folder = createFolder({ ...BASE, ...overlay(patches(TEST_REVISION)) });
    expect(await outcomesIn(folder, request)).toEqual(only(ANNOTATION, BREAKS_PROD));
  });

  test.concurrent("that the change does not affect", async () => {
    const dev = (namespace) => ({ "dev/kustomization.yaml": json({ resources: ["../base"], namespace }) });
    const repo = createChange({ ...BASE, ...overlay(patches(TEST_REVISION)), ...dev("a") }, dev("b"));
    const outcomes = await outcomesIn(repo, { base: "main" });
    expect(outcomes[ANNOTATION]).toMatch(/^Other overlays may need this line/);
  });

  test.concurrent("that adds to a map which two fixes would empty, one of them is made", async () => {
    const secret = lines(
      "apiVersion: v1",
      "kind: Secret",
      "metadata: {name: web}",
      "type: Opaque",
      "data:",
      '  tls.crt: ""',
      '  tls.key: ""',
    );
    const patch = json([{ op: "add", path: "/data/note", value: "AA==" }]);
    const folder = createFolder({
      ...BASE,
      "base/web.yaml": secret,
      ...overlay({ patches: [{ target: { kind: "Secret" }, patch }] }),
    });
    const { findings } = await lintIn(folder);
    expect(findings.map(({ fix }) => fix !== undefined)).toEqual([true, false]);
  });

  test.concurrent("that does not build, only the field that it names is kept", async () => {
    const broken = json({ resources: ["web.yaml"], ...patches({ op: "remove", path: "/spec/absent" }, TEST_REVISION) });
    expect(await outcomesIn(createFolder({ ...BASE, "base/kustomization.yaml": broken }))).toMatchObject(
      only(ANNOTATION, /`base\/kustomization.yaml` may need this field, and `base` could not be built/),
    );
  });

  test.concurrent("that also packs the file into a ConfigMap", async () => {
    const generator = json({ resources: ["web.yaml"], configMapGenerator: [{ name: "copy", files: ["web.yaml"] }] });
    const outcomes = await outcomesIn(createFolder({ ...BASE, "base/kustomization.yaml": generator }));
    expect(outcomes[ANNOTATION]).toMatch(/of ConfigMap `copy-\w+` in `base` would change too/);
  });
});

describe.each([
  ["a Flux Kustomization", (settings) => ({ ...BASE, "flux.yaml": flux({ path: "./base", ...settings }) })],
  [
    "a Flux Kustomization of plain files",
    (settings) => ({ "app/web.yaml": WEB, "flux.yaml": flux({ path: "./app", ...settings }) }),
  ],
  [
    "an Application",
    (kustomize) => ({
      ...BASE,
      "argo.yaml": object("argoproj.io/v1alpha1", "Application", { source: { path: "base", kustomize } }),
    }),
  ],
  ["a HelmRelease", (settings) => ({ ...chart(WEB), "deploy/release.yaml": release(settings) })],
  [
    "a kustomization with helmCharts",
    (settings) => ({
      ...chart(WEB),
      "prod/kustomization.yaml": json({
        helmGlobals: { chartHome: ".." },
        helmCharts: [{ name: "chart" }],
        ...settings,
      }),
    }),
  ],
])("the patch of %s", (_, filesWith) => {
  test.concurrent("keeps the field that it tests", async () => {
    const outcomes = await outcomesIn(createFolder(filesWith(patches(TEST_REVISION))));
    expect(outcomes[ANNOTATION]).toMatch(/^No fix is offered, because .* would no longer build/);
  });

  test.concurrent("does not keep a field that it only seems to name", async () => {
    const add = patches({ op: "add", path: "/metadata/annotations/revision", value: "a" });
    expect((await outcomesIn(createFolder(filesWith(add))))[ANNOTATION]).toBe("fixed");
  });
});

test.concurrent("the patch of an excluded deployer counts", async () => {
  const folder = createFolder({ ...BASE, "clusters/a.yaml": flux({ path: "./base", ...patches(TEST_REVISION) }) });
  expect(await outcomesIn(folder, { exclude: ["clusters"] })).toEqual(only(ANNOTATION, /see `clusters\/a.yaml`/));
});

test.concurrent("a component that only a deployer adds counts", async () => {
  const folder = createFolder({
    ...BASE,
    "part/kustomization.yaml": json({ kind: "Component", ...patches(TEST_REVISION) }),
    "flux.yaml": flux({ path: "./base", components: ["../part"], targetNamespace: "shop" }),
  });
  expect(await outcomesIn(folder)).toEqual(only(ANNOTATION, /`base` would no longer build/));
});

test.concurrent("a patch that an overlay gives to a deployer counts", async () => {
  const patch = json([{ op: "add", path: "/spec/patches", value: patches(TEST_REVISION).patches }]);
  const folder = createFolder({
    ...BASE,
    "cluster/flux.yaml": flux({ path: "./base", targetNamespace: "shop" }),
    "cluster/kustomization.yaml": json({ resources: ["flux.yaml"], patches: [{ target: { name: "shop" }, patch }] }),
  });
  expect(await outcomesIn(folder)).toEqual(only(ANNOTATION, /`base` would no longer build/));
});

test.concurrent.each([
  ["no patch names the field", overlay(patches({ op: "add", path: "/spec/paused", value: true })), 1],
  [
    "only another application's patch names it",
    { "other/kustomization.yaml": json({ resources: [], ...patches(TEST_REVISION) }) },
    1,
  ],
  ["a patch seems to name it", overlay(patches({ op: "add", path: "/metadata/annotations/revision", value: "" })), 2],
])("Kustomize runs again only if it must: %s", async (_, files, builds) => {
  const real = execFileSync("which", ["kustomize"], { env: CLEAN_ENV, encoding: "utf8" }).trim();
  const bin = createFolder();
  fs.writeFileSync(bin.path("kustomize"), `#!/bin/sh\necho >>"${bin.path("calls")}"\nexec "${real}" "$@"\n`, {
    mode: 0o755,
  });
  const env = { ...CLEAN_ENV, PATH: `${bin.root}:${CLEAN_ENV.PATH}` };
  expect(await outcomesIn(createFolder({ ...BASE, ...files }), { env })).toEqual(BOTH_FIXED);
  expect(bin.read("calls")).toHaveLength(builds);
});

test.concurrent("of many applications, only those whose patch needs the field lose its fix", async () => {
  const names = ["a", "b", "c", "d"];
  const files = names.flatMap((name, index) => {
    const operation = index % 2 ? TEST_REVISION : { op: "add", path: "/metadata/annotations/revision", value: "" };
    return Object.entries({ ...BASE, ...overlay(patches(operation)) }).map(([path, text]) => [`${name}/${path}`, text]);
  });
  const { findings } = await lintIn(createFolder(Object.fromEntries(files)));
  expect(
    findings.filter(({ fix }) => !fix).map(({ file, rule, help }) => [file, rule, /`(.*?)`/.exec(help)?.[1]]),
  ).toEqual([
    ["b/base/web.yaml", ANNOTATION, "b/prod"],
    ["d/base/web.yaml", ANNOTATION, "d/prod"],
  ]);
});

describe("anchors", () => {
  const anchored = WEB.replace('revision: "3"', 'revision: &revision "3"').replace("value: a}", "value: *revision}");
  const sharedMap = WEB.replace("  annotations:", "  annotations: &all").replace(
    "{labels: {app: web}}",
    "{labels: {app: web}, annotations: *all}",
  );
  const inTemplate = (text) => chart(text.replace("web:1", "web:{{ .Chart.Version }}"));

  test.concurrent.each([
    ["on the value", { "web.yaml": anchored }, /a YAML anchor or alias ties this field/],
    ["on its map", { "web.yaml": sharedMap }, /a YAML anchor or alias ties this field/],
    ["on the value, in a template", inTemplate(anchored), /^No fix is offered, because `chart`/],
    ["on the value, in a template without actions", chart(anchored), /^No fix is offered, because `chart`/],
    ["on its map, in a template", inTemplate(sharedMap), /^No fix is offered, because .* would change too/],
    ["that nothing uses", { "web.yaml": WEB.replace("  annotations:", "  annotations: &all") }, /^fixed$/],
    [
      "elsewhere, in a template with a random value",
      inTemplate(WEB.replace("team: shop", "team: &team a{{ randAlpha 20 }}")),
      /^fixed$/,
    ],
  ])("%s", async (_, files, expected) => {
    expect((await outcomesIn(createFolder(files)))[ANNOTATION]).toMatch(expected);
  });
});

describe("SOPS", () => {
  const sops = { mac: "ENC[AES256_GCM,data:AA==,type:str]", version: "3.9.0" };
  const role = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "viewer" },
    aggregationRule: { clusterRoleSelectors: [{}] },
    rules: [],
  };
  const secret = lines("apiVersion: v1", "kind: Secret", "metadata: {name: key}", `sops: ${JSON.stringify(sops)}`);

  test.concurrent.each([
    ["YAML", "role.yaml", `${aggregatedRole({ rules: [] })}sops: ${json(sops)}`],
    ["JSON", "role.json", JSON.stringify({ ...role, sops }, null, "\t")],
    ["another document", "all.yaml", joinDocuments(aggregatedRole({ rules: [] }), secret)],
  ])("in %s keeps the file as it is, in every format", async (_, name, text) => {
    const repo = createRepo({ [name]: text });
    const report = await lintIn(repo);
    expect(report.findings).toMatchObject([{ fix: undefined, help: expect.stringContaining("`sops edit`") }]);
    expect(JSON.parse(formatSarif(report)).runs[0].results[0].fixes).toBeUndefined();
    applyFixes(report.findings, report.root, true);
    expect(repo.read(name)).toBe(text);
  });

  test.concurrent("in a comment, an annotation or another file is no reason", async () => {
    const web = `# sops: see key.yaml\n${WEB.replace("team: shop", "sops: none")}`;
    expect(await outcomesIn(createFolder({ "web.yaml": web, "key.yaml": secret }))).toEqual(BOTH_FIXED);
  });
});
