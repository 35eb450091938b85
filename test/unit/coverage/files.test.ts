import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { lintIn } from "../../support/cli.js";
import { statusesOf } from "../../support/coverage.js";
import {
  applicationSet,
  configMap,
  fluxKustomization,
  fluxSource,
  helmRelease,
  lintChange,
  lintFiles,
} from "../../support/deployers.js";
import { joinDocuments } from "../../support/manifests.js";
import { createRepo } from "../../support/repo.js";

const [FAST, SLOW] = ["fast", "slow"].map((mode) => configMap("web", { mode }));
const BROKEN = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n data: {}\n";
const JSONNET = "{ apiVersion: 'v1', kind: 'Secret' } + (import 'lib/names.libsonnet') + (import 'sizes.json')";

test("every changed path gets a status, and prose, code and deleted manifests leave the verdict at passed", async () => {
  const report = await lintChange(
    { "web.yaml": FAST, "old.yaml": configMap("old", {}), "main.go": "package main\n" },
    {
      "web.yaml": SLOW,
      "old.yaml": null,
      "main.go": null,
      "guide.md": FAST,
      "compose.yaml": "services: {}\n",
      "vendor/x.yaml": FAST,
      "samples/x.yaml": BROKEN,
      ".ssa-lint.yaml": "version: 1\nexclude: [samples]\n",
    },
  );
  expect(statusesOf(report)).toEqual({
    ".ssa-lint.yaml": "checked",
    "compose.yaml": "unrelated",
    "guide.md": "unrelated",
    "main.go": "unrelated",
    "old.yaml": "checked",
    "samples/x.yaml": "unrelated",
    "vendor/x.yaml": "unrelated",
    "web.yaml": "checked",
  });
  expect(report.coverage.find(({ file }) => file === "samples/x.yaml").reason).toBe("It is excluded.");
  expect(report.summary.verdict).toBe("passed");
});

test("a document that does not parse counts only if the change edits it", async () => {
  const before = { "all.yaml": joinDocuments(FAST, BROKEN) };
  expect(statusesOf(await lintChange(before, { "all.yaml": joinDocuments(SLOW, BROKEN) }))).toEqual({
    "all.yaml": "checked",
  });
  const { coverage } = await lintChange(before, {
    "all.yaml": joinDocuments(FAST, BROKEN.replace("name: a", "name: b")),
  });
  expect(coverage).toMatchObject([{ file: "all.yaml", status: "partial", lines: [[11, 11]] }]);
});

test.each([
  ["main.jsonnet", JSONNET, "unchecked"],
  ["lib/names.libsonnet", "{ name: 'web' }", "unchecked"],
  ["sizes.json", "{}", "unchecked"],
  ["prod.jsonnet", "import 'base.jsonnet'", "unchecked"],
  ["dashboard.jsonnet", "{ panels: [] }", "unrelated"],
  ["app/web.cue", 'apiVersion: "v1"\nkind: "Service"\n', "unchecked"],
  ["schema/user.cue", "#User: name: string\n", "unrelated"],
  ["web.yaml.j2", FAST, "unchecked"],
  ["nginx.conf.j2", "server {{ name }}", "unrelated"],
  ["ytt/web.yaml", `#@ load("@ytt:data", "data")\n---\n${FAST}`, "unchecked"],
  ["ytt/loop.yaml", `#@ for name in ["a", "b"]:\n---\n${FAST}#@ end\n`, "unchecked"],
  ["list.yaml.j2", "items:\n- apiVersion: v1\n  kind: Service\n", "unchecked"],
  ["README.md.gotmpl", `For example:\n\n${FAST}`, "unrelated"],
  ["web.dhall", '{ apiVersion = "v1", kind = "Service" }', "unchecked"],
  ["web/fleet.yaml", "helm:\n  chart: web\n  version: 2.0.0\n", "unchecked"],
  ["web.nix", '{ apiVersion = "v1"; kind = "Service"; }', "unchecked"],
  ["tasks.yml", "- name: Deploy\n  kubernetes.core.k8s:\n    definition: {kind: Service}\n", "unchecked"],
  ["packages.yml", "- name: Install\n  apt: {name: helm}\n", "unrelated"],
  [
    "skaffold.yaml",
    "apiVersion: skaffold/v4beta11\nmanifests: {helm: {releases: [{remoteChart: shop/web}]}}\n",
    "partial",
  ],
  ["deploy/web", `# The shop\n---\n${FAST}`, "unchecked"],
  ["web.txt", FAST, "unchecked"],
  ["notes.txt", `For example\n---\n${FAST}`, "unrelated"],
  ["ships/fleet.yaml", "ships: []\n", "unrelated"],
  ["release.tf", 'resource "helm_release" "web" {}\n', "partial"],
  ["web.tf", 'resource "kubernetes_deployment" "web" {}\n', "unchecked"],
  ["bucket.tf", 'resource "aws_s3_bucket" "logs" {}\n', "unrelated"],
])("%s is judged by what it describes, and not by its name", async (path, text, status) => {
  expect(statusesOf(await lintChange({ "base.jsonnet": JSONNET }, { [path]: text }))).toEqual({ [path]: status });
});

test("without a base only the gaps are listed, and turning their rule off does not hide them", async () => {
  const report = await lintFiles({
    "web.yaml": FAST,
    "README.md": "# Web\n",
    "base.jsonnet": JSONNET,
    "broken.yaml": BROKEN,
    ".ssa-lint.yaml": "version: 1\nrules: {invalid-manifest: 'off'}\n",
  });
  expect(statusesOf(report)).toEqual({ "base.jsonnet": "unchecked", "broken.yaml": "unchecked" });
  expect(report.summary.verdict).toBe("incomplete");
});

const release = (spec: object) => helmRelease({ chartRef: { kind: "OCIRepository", name: "web" }, ...spec });
const chartAt = (tag: string) =>
  fluxSource("OCIRepository", "web", { url: "oci://charts.example.com/web", ref: { tag } });

test.each([
  ["its values", { "release.yaml": release({ values: { size: 2 } }) }, "unchecked"],
  ["its source's tag", { "chart.yaml": chartAt("2.0.0") }, "unchecked"],
  ["its interval", { "release.yaml": release({ interval: "1h" }) }, "checked"],
  ["an object beside it", { "web.yaml": SLOW }, "checked"],
])("for a release of a remote chart, a change to %s has this status", async (_, change, status) => {
  const report = await lintChange(
    { "release.yaml": release({}), "chart.yaml": chartAt("1.0.0"), "web.yaml": FAST },
    change,
  );
  expect(statusesOf(report)).toEqual({ [Object.keys(change)[0]]: status });
});

test("the file from which a git generator takes a remote chart's version is unchecked", async () => {
  const set = applicationSet([{ git: { repoURL: "https://example.com/shop.git", files: [{ path: "apps/*.json" }] } }], {
    source: { repoURL: "https://charts.example.com", chart: "web", targetRevision: "{{version}}" },
  });
  const report = await lintChange(
    { "set.yaml": set, "apps/web.json": '{"version": "1.0.0"}' },
    { "apps/web.json": '{"version": "2.0.0"}' },
  );
  expect(statusesOf(report)).toEqual({ "apps/web.json": "unchecked" });
});

test("a submodule's new commit is unchecked only if its files are deployed", async () => {
  const repo = createRepo({ ".gitmodules": "", "flux.yaml": fluxKustomization({ path: "./platform/base" }) });
  const moveTo = (digit: string) => {
    for (const path of ["platform", "theme"]) {
      repo.git("update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},${path}`);
    }
    repo.git("commit", "--message", "Move the submodules");
  };
  moveTo("1");
  moveTo("2");
  const report = await lintIn(repo, { base: "HEAD^", head: "HEAD" });
  expect(statusesOf(report)).toEqual({ platform: "unchecked", theme: "unrelated" });
});

test("the values that helmfile or Terraform reads are unchecked, and a plain manifest that they read is checked", async () => {
  const report = await lintChange(
    {
      "helmfile.yaml":
        "releases:\n- values:\n  - env/{{ .Environment.Name }}.yaml\n  - web.yaml.gotmpl\n  - {{ .Release.Name }}.yaml\n",
      "main.tf":
        'resource "kubectl_manifest" "web" {\n  a = file("${path.module}/web.yaml")\n  b = templatefile("values.tftpl", {})\n}\n',
    },
    {
      "env/prod.yaml": "a: 1",
      "web.yaml.gotmpl": "a: 1",
      "values.tftpl": "a: 1",
      "mkdocs.yaml": "a: 1",
      "web.yaml": FAST,
    },
  );
  expect(statusesOf(report)).toEqual({
    "env/prod.yaml": "unchecked",
    "web.yaml.gotmpl": "unchecked",
    "values.tftpl": "unchecked",
    "mkdocs.yaml": "unrelated",
    "web.yaml": "checked",
  });
});

test("a file that a script deploys is unchecked, unless it was read as a manifest", async () => {
  const report = await lintChange(
    {
      "ops/deploy.sh":
        'helm upgrade --install web shop/web \\\r\n  -f "values-$STAGE.yaml" -f $EXTRA\r\n# helm install -f old.yaml\r\nrm -f notes.yaml\r\n',
      Makefile: "deploy:\n\t$(KUBECTL) apply -f web.txt -f web.yaml\n\tkubectl create --filename=app/job.yaml\n",
      "app/kustomization.yaml": "resources: []\n",
    },
    {
      ...Object.fromEntries(["ops/values-prod.yaml", "old.yaml", "notes.yaml"].map((path) => [path, "size: 1\n"])),
      ...Object.fromEntries(["web.txt", "web.sample", "web.yaml", "app/job.yaml"].map((path) => [path, FAST])),
    },
  );
  expect(statusesOf(report)).toEqual({
    "ops/values-prod.yaml": "unchecked",
    "old.yaml": "unrelated",
    "notes.yaml": "unrelated",
    "web.txt": "unchecked",
    "web.sample": "unrelated",
    "web.yaml": "checked",
    "app/job.yaml": "unchecked",
  });
  expect(report.coverage.find(({ file }) => file === "web.sample").reason).toMatch(/^It is not a YAML or JSON file/);
});

test("a vendored folder that is deployed is unchecked until it is named", async () => {
  const base = { "flux.yaml": fluxKustomization({ path: "./vendor/web" }), "vendor/web/config.yaml": FAST };
  const change = { "vendor/web/config.yaml": SLOW, "vendor/other/config.yaml": FAST };
  expect(statusesOf(await lintChange(base, change))).toEqual({
    "vendor/web/config.yaml": "unchecked",
    "vendor/other/config.yaml": "unrelated",
  });
  expect(statusesOf(await lintChange(base, change, { paths: [".", "vendor"] }))["vendor/web/config.yaml"]).toBe(
    "checked",
  );
});

test("a file is not called checked if the paths hide its findings", async () => {
  const base = { "cluster/flux.yaml": fluxKustomization({ path: "./web" }), "web/config.yaml": FAST };
  const { coverage } = await lintChange(base, { "web/config.yaml": SLOW }, { paths: ["cluster"] });
  expect(coverage).toMatchObject([{ status: "unrelated", reason: "It is outside the paths that are checked." }]);
});

test("a variable that gives a remote chart's version is what is unchecked, and not the release", async () => {
  const postBuild = { substituteFrom: [{ kind: "ConfigMap", name: "versions" }] };
  const report = await lintChange(
    {
      "flux.yaml": fluxKustomization({ path: "./web", postBuild }),
      "versions.yaml": configMap("versions", { WEB: "1.0.0" }),
      "web/release.yaml": release({}),
      "web/chart.yaml": chartAt("${WEB}"),
    },
    { "versions.yaml": configMap("versions", { WEB: "2.0.0" }) },
  );
  expect(statusesOf(report)).toEqual({ "versions.yaml": "unchecked" });
});

test("a manifest that is commented out is checked, like one that is deleted", async () => {
  const report = await lintChange({ "web.yaml": FAST }, { "web.yaml": FAST.replace(/^/gm, "# ") });
  expect(statusesOf(report)).toEqual({ "web.yaml": "checked" });
});

test("a link to a changed manifest is checked", async () => {
  const repo = createRepo({ "web.yaml": FAST });
  fs.symlinkSync("web.yaml", `${repo.root}/link.yaml`);
  repo.commit({}).commit({ "web.yaml": SLOW });
  expect(statusesOf(await lintIn(repo, { base: "HEAD^" }))).toEqual({ "link.yaml": "checked", "web.yaml": "checked" });
});

test.each([
  ['values: {replicas: 3, tag: "1.0"}', "unchecked"],
  ['values: {replicas: 2, tag: "1.1"}', "unrelated"],
])("`%s` beside a CUE file that imports a package of objects is %s", async (text, status) => {
  const base = {
    "web/main.cue": 'package main\n\nimport (\n\ttemplates "example.com/web/templates"\n)\n',
    "web/templates/service.cue": '#Service: {apiVersion: "v1", kind: "Service"}',
    "web/values.cue": 'values: {replicas: 2, tag: "1.0"}',
  };
  expect(statusesOf(await lintChange(base, { "web/values.cue": text }))).toEqual({ "web/values.cue": status });
});
