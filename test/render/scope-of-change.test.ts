// The ways in which a change causes a finding in a file that it does not touch.
import { describe, expect, test } from "@jest/globals";
import { headlines } from "../support/cli.js";
import {
  chartIn,
  findingsIn,
  fluxKustomization,
  helmRelease,
  kustomization,
  lintChange,
  object,
  SCALED,
  scaledAt,
} from "../support/deployers.js";
import { autoscaler, crd, deployment, joinDocuments } from "../support/manifests.js";

const CONFIG = ".ssa-lint.yaml";
const CONFLICT = "web.yaml:5 error autoscaled-replicas";

const findingsOf = async (base, change, request = {}) => headlines(await lintChange(base, change, request));

describe("a change to the configuration", () => {
  test.each([
    "rules: {autoscaled-replicas: off}",
    "rules: {autoscaled-replicas: notice}",
    "ignore: [{paths: web.yaml}]",
    "exclude: [web.yaml]",
    "include: [other]",
  ])("that drops `%s` makes the finding new", async (config) => {
    expect(await findingsOf({ "web.yaml": SCALED, [CONFIG]: config }, { [CONFIG]: null })).toEqual([CONFLICT]);
  });

  test("shows no finding and no gap that the base had too", async () => {
    const base = { "web.yaml": SCALED, "broken/kustomization.yaml": kustomization({ resources: ["gone.yaml"] }) };
    const report = await lintChange(base, { [CONFIG]: "ignore: [{kind: Job}]" });
    expect([headlines(report), report.summary.verdict]).toEqual([[], "passed"]);
  });

  test("has no effect if the configuration comes from the base", async () => {
    const base = { "web.yaml": SCALED, [CONFIG]: "exclude: [web.yaml]" };
    expect(await findingsOf(base, { [CONFIG]: null }, { configFrom: "base" })).toEqual([]);
  });

  test("may repair one that was invalid", async () => {
    expect(await findingsOf({ "web.yaml": SCALED, [CONFIG]: "applier: 7" }, { [CONFIG]: "version: 1" })).toEqual([]);
  });
});

test("a file that moves out of an ignored folder has a new finding", async () => {
  const base = { "old/web.yaml": SCALED, [CONFIG]: "ignore: [{paths: old}]" };
  expect(await findingsOf(base, { old: null, "web.yaml": SCALED })).toEqual([CONFLICT]);
});

test("a suppression comment that the change leaves unused is reported, and one that already was is not", async () => {
  const suppressed = (name) =>
    deployment({ name, replicas: 2 }).replace("replicas: 2", "$& # ssa-lint-ignore autoscaled-replicas");
  const base = { "web.yaml": joinDocuments(suppressed("web"), suppressed("api")), "hpa.yaml": autoscaler() };
  expect(await findingsOf(base, { "hpa.yaml": null })).toEqual(["web.yaml:5 notice unused-suppression"]);
});

test("a warning becomes an error when the last deployer goes", async () => {
  const base = {
    "web.yaml": SCALED,
    "flux.yaml": fluxKustomization({ path: "./a" }),
    "a/a.yaml": deployment({ name: "a" }),
  };
  expect(await findingsOf(base, { "flux.yaml": null })).toEqual([CONFLICT]);
});

test("an overlay is checked when its excluded base gains an autoscaler", async () => {
  const base = {
    "live/kustomization.yaml": kustomization({ resources: ["web.yaml", "../upstream/hpa.yaml"] }),
    "live/web.yaml": deployment({ replicas: 2 }),
    "upstream/hpa.yaml": autoscaler({ name: "other" }),
  };
  const change = { "upstream/hpa.yaml": autoscaler() };
  expect(await findingsOf(base, change, { exclude: ["upstream"] })).toEqual([`live/${CONFLICT}`]);
});

test("an autoscaler finds the workload of a release in another folder", async () => {
  const sourceRef = { kind: "GitRepository", name: "flux-system" };
  const base = {
    "releases/web.yaml": helmRelease({ chart: { spec: { chart: "./chart", sourceRef } } }),
    "chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
    "chart/templates/web.yaml": deployment({ replicas: 2 }),
  };
  expect(await findingsOf(base, { "scaling/hpa.yaml": autoscaler() })).toEqual([
    expect.stringMatching(/^chart\/templates\/web.yaml:5 \w+ autoscaled-replicas$/),
  ]);
});

describe("a CRD in a chart's template", () => {
  const widget = (field) => object("example.com/v1", "Widget", "first", { [field]: "large" });
  const base = {
    "operator/Chart.yaml": "{apiVersion: v2, name: operator, version: 1.0.0}",
    "operator/values.yaml": "field: size",
    "operator/templates/crd.yaml": crd({ property: " {{ .Values.field }}" }),
    "live/kustomization.yaml": kustomization({ resources: ["widget.yaml"] }),
    "live/widget.yaml": widget("size"),
  };

  test.each([
    ["judges a changed object of an overlay", { "live/widget.yaml": widget("count") }],
    ["is tried on an overlay's object when a value changes it", { "operator/values.yaml": "field: count" }],
  ])("%s", async (_, change) => {
    expect(await findingsOf(base, change)).toEqual(["live/widget.yaml:5 warning undeclared-field"]);
  });
});

test("naming only a values file shows the faults of its values, which are reported in a template", async () => {
  const files = {
    ...chartIn("chart"),
    "deploy/prod.yaml": "{autoscaling: true, replicaCount: 3}",
    "deploy/up.sh": "helm upgrade web chart -f deploy/prod.yaml",
  };
  expect(await findingsIn(files, { paths: ["deploy/prod.yaml"] })).toEqual([scaledAt("chart/templates/web.yaml")]);
});
