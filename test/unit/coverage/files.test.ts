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
  ["release.tf", 'resource "helm_release" "web" {}\n', "unchecked"],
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
