// What a `helmfile` command adds to the helmfile. same-objects.test.ts compares its values with helmfile's.
import { expect, test } from "@jest/globals";
import { headlines } from "../../../support/cli.js";
import { chartIn, lintChange, lintFiles, scaledAt } from "../../../support/deployers.js";
import { lines } from "../../../support/manifests.js";
import { gapsOf, running } from "../../../support/steps.js";

const CHART = chartIn("web");
const SCALED = scaledAt("web/templates/web.yaml");
const FILES = { ...CHART, "helmfile.yaml": "releases: [{name: web, chart: ./web}]\n" };
const HELM_3 = { uses: "azure/setup-helm@v4", with: { version: "v3.19.0" } };
const action = (inputs) => ({ uses: "helmfile/helmfile-action@v2", with: { "helmfile-args": "apply", ...inputs } });
const inImage = (tag) => ({
  ".gitlab-ci.yml": `deploy: {image: "ghcr.io/helmfile/helmfile:${tag}", script: [helmfile sync]}\n`,
});

test.each([
  ["a job that sets up Helm 3", running(HELM_3, "helmfile apply"), "helm3"],
  ["a job that only shows the difference", running(HELM_3, "helmfile diff"), "helm4"],
  ["a job that deploys to kind", running(HELM_3, "kind create cluster", "helmfile sync"), "helm4"],
  ["a job that runs another helmfile", running(HELM_3, "helmfile -f other.yaml sync"), "helm4"],
  ["helmfile's action", running(action({ "helm-version": "v3.19.0" })), "helm3"],
  ["helmfile's action, which installs the latest", running(HELM_3, action({})), "helm4"],
  ["an image before version 1.2", inImage("v1.1.9"), "helm3"],
  ["a later image", inImage("v1.10.0"), "helm4"],
  ["--helm-binary", { Makefile: "deploy:\n\t$(HELMFILE) -b helm3 sync\n" }, "helm3"],
  ["--sync-args", running("helmfile sync --sync-args=--force-conflicts"), "kubectl-ssa-force"],
  ["a flag that only one command has", running("helmfile sync --args=--force-conflicts", "helmfile sync"), "helm4"],
])("%s", async (_, files, applier) => {
  const report = await lintFiles({ ...FILES, ...files });
  expect(report.units().map((unit) => unit.applier)).toEqual([applier]);
});

test("a helmfile of any name is checked in the environment that the command names", async () => {
  const stack = lines(
    "environments: { {{ .Environment.Name }}: {} }",
    "---",
    `releases: [{name: web, chart: ./web, values: [{autoscaling: {{ eq .Environment.Name "live" }} }]}]`,
  );
  const files = { ...CHART, "stack.yaml.gotmpl": stack, ...running("helmfile -f stack.yaml.gotmpl -e live apply") };
  expect(headlines(await lintFiles(files))).toEqual([SCALED]);
});

const sync = (...flags) => running(...flags.map((each) => `helmfile sync ${each}`));

test.each([
  [["--set autoscaling=true,tag=$GITHUB_SHA"], ["error"]],
  [["--set autoscaling=$SCALES"], ["notice"]],
  [["-l name=a --set autoscaling=true", "-l name=b --set autoscaling=false"], ["notice"]],
  [["-e other --set autoscaling=true", "-e default"], []],
  [["--set autoscaling=true --values more.yaml"], ["notice", "warning"]],
])("the flags %j give %j", async (flags, severities) => {
  const { findings } = await lintFiles({ ...FILES, ...sync(...flags) });
  expect(findings.map(({ severity }) => severity).sort()).toEqual(severities);
});

test("a change to the command alone is checked, and its other values are not shown", async () => {
  const report = await lintChange({ ...FILES, ...sync("") }, sync("--set autoscaling=true,key=hunter2"));
  expect([headlines(report), report.coverage.map(({ status }) => status)]).toEqual([[SCALED], ["checked"]]);
  expect(JSON.stringify(report)).not.toContain("hunter2");
});

test("another edit to the workflow leaves a chart that may not be fetched alone", async () => {
  const base = { "helmfile.yaml": "releases: [{name: db, chart: 'oci://example.com/db'}]\n", ...sync("") };
  const report = await lintChange(base, running("echo start", "helmfile sync"));
  expect([report.findings.filter(({ isNew }) => isNew), gapsOf(report)]).toEqual([[], []]);
});
