import { describe, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { SourceFile } from "../../../src/source/file.js";
import { headlines, lintIn } from "../../support/cli.js";
import {
  annotated,
  application,
  chartIn,
  configMap,
  findingsIn,
  fluxKustomization,
  helmRelease,
  job,
  lintChange,
  lintFiles,
  REPLICAS,
  RESPECT,
  SCALED,
  scaledAt,
} from "../../support/deployers.js";
import { joinDocuments } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";

const FOUND = [scaledAt("web/web.yaml")];
const argo = (spec = {}) => application({ source: { path: "web" }, ...spec });
const syncing = (...syncOptions) => argo({ syncPolicy: { syncOptions } });
const flux = (spec = {}) => fluxKustomization({ path: "web", ...spec });
const under = (app, more = {}, request = {}) =>
  findingsIn({ "app.yaml": app, "web/web.yaml": SCALED, ...more }, request);
const options = (text) => ({ "argocd.argoproj.io/sync-options": text });

describe("Argo CD's ignoreDifferences", () => {
  const jq = (expression) => ({ jsonPointers: [], jqPathExpressions: [expression] });
  test.each([
    [{ name: "web", namespace: "shop" }, []],
    [{ group: "*", kind: "Deploy*", jsonPointers: ["/spec"] }, []],
    [jq(".spec.replicas"), []],
    [jq('select(.metadata.name == "web") | .spec["replicas"]'), []],
    [jq(".spec.paused, .spec.replicas"), []],
    [{ jsonPointers: [], managedFieldsManagers: ["kube-controller-manager"] }, []],
    [{ group: undefined }, FOUND],
    [{ name: "we*" }, FOUND],
    [{ namespace: "other" }, FOUND],
    [{ jsonPointers: ["/spec/rep"] }, FOUND],
    [jq('select(.metadata.name != "web") | .spec.replicas'), FOUND],
    [jq(".spec.template.spec.containers[]?.image"), FOUND],
    [{ jsonPointers: [], managedFieldsManagers: ["other"] }, FOUND],
  ])("%j", async (entry, findings) => {
    expect(await under(argo({ ignoreDifferences: [{ ...REPLICAS, ...entry }], syncPolicy: RESPECT }))).toEqual(
      findings,
    );
  });

  test("only hides the drift unless it is respected", async () => {
    const { findings } = await lintFiles({
      "app.yaml": argo({ ignoreDifferences: [REPLICAS] }),
      "web/web.yaml": SCALED,
    });
    expect(findings).toMatchObject([
      { severity: "error", message: expect.stringContaining("RespectIgnoreDifferences") },
    ]);
  });

  const rules = "jsonPointers: [/spec/replicas]";
  const data = { "resource.customizations.ignoreDifferences.apps_Deployment": rules };
  test.each([
    ["for a kind", configMap("argocd-cm", data), []],
    ["for all", configMap("argocd-cm", { "resource.customizations.ignoreDifferences.all": rules }), []],
    [
      "in the old form",
      configMap("argocd-cm", {
        "resource.customizations": stringify({ "apps/Deployment": { ignoreDifferences: rules } }),
      }),
      [],
    ],
    ["in the values of Argo CD's chart", stringify({ configs: { cm: data } }), []],
    ["in another ConfigMap", configMap("notes", data), FOUND],
  ])("from argocd-cm, %s", async (_, settings, findings) => {
    expect(await under(argo({ syncPolicy: RESPECT }), { "argocd/settings.yaml": settings })).toEqual(findings);
  });

  test.each([
    ["argocd-ssa", []],
    ["kubectl-client", FOUND],
  ])("with --applier %s", async (applier, findings) => {
    expect(await under(argo({ ignoreDifferences: [REPLICAS], syncPolicy: RESPECT }), {}, { applier })).toEqual(
      findings,
    );
  });
});

test.each([
  [syncing("ServerSideApply=true"), "", "argocd-ssa"],
  [syncing("ServerSideApply=true"), "ServerSideApply=false", "argocd"],
  [syncing("ServerSideApply=true"), "Prune=false, Replace=true", "replace"],
  [syncing("Replace=true"), "Replace=false", "replace"],
  [argo(), "ServerSideApply=true", "argocd-ssa"],
])("sync options choose the applier (%#)", async (app, own, applier) => {
  const { findings } = await lintFiles({ "app.yaml": app, "web/web.yaml": annotated(SCALED, options(own)) });
  expect(findings).toMatchObject([{ applier, outcome: "reset" }]);
});

describe("Flux", () => {
  test.each([
    [undefined, []],
    [{ kind: "Deployment|StatefulSet", name: "w.*" }, []],
    [{ labelSelector: "!pinned" }, []],
    [{ kind: "StatefulSet" }, FOUND],
    [{ annotationSelector: "scaled=true" }, FOUND],
  ])("ignores a path for the target %j", async (target, findings) => {
    expect(await under(flux({ ignore: [{ paths: ["/spec/replicas"], target }] }))).toEqual(findings);
  });

  test.each([
    [{ "kustomize.toolkit.fluxcd.io/ssa": "IfNotPresent" }, []],
    [{ "kustomize.toolkit.fluxcd.io/ssa": "Ignore" }, []],
    [{ "kustomize.toolkit.fluxcd.io/reconcile": "disabled" }, []],
    [{ "kustomize.toolkit.fluxcd.io/ssa": "Merge" }, FOUND],
    [{ "helm.sh/hook": "pre-install" }, FOUND],
  ])("honours %j, whether it is detected or named", async (annotations, findings) => {
    const web = { "web/web.yaml": annotated(SCALED, annotations) };
    expect(await under(flux(), web)).toEqual(findings);
    expect(await under(flux({ commonMetadata: { annotations } }))).toEqual(findings);
    expect(await findingsIn(web, { applier: "flux" })).toEqual(findings);
    expect(await findingsIn(web, { applier: "kubectl-ssa" })).toEqual(FOUND);
  });

  const chart = { spec: { chart: "web", sourceRef: { kind: "GitRepository", name: "flux-system" } } };
  test.each([
    [{ driftDetection: { mode: "enabled" } }, { severity: "error", applier: "flux" }],
    [{ driftDetection: { mode: "enabled", ignore: [{ paths: ["/spec/replicas"] }] } }, { severity: "notice" }],
    [{ commonMetadata: { labels: { "helm.toolkit.fluxcd.io/driftDetection": "disabled" } } }, { severity: "notice" }],
    [{ upgrade: { serverSideApply: "disabled" } }, { applier: "helm3" }],
  ])("a HelmRelease with %j", async (spec, finding) => {
    const release = helmRelease({ chart, values: { autoscaling: true }, ...spec });
    expect((await lintFiles({ ...chartIn("web"), "release.yaml": release })).findings).toMatchObject([finding]);
  });
});

test.each([
  ["Argo CD, as it is", argo(), {}, undefined, false],
  ["Argo CD, replaced", argo(), options("Replace=true"), undefined, false],
  ["Argo CD, replaced by force", argo(), options("Force=true,Replace=true"), undefined, true],
  ["Argo CD, forced and replaced by its Application", syncing("Replace=true"), options("Force=true"), undefined, true],
  ["Argo CD, forced", argo(), options("Force=true"), undefined, true],
  ["Argo CD, forced on the server's side", syncing("ServerSideApply=true"), options("Force=true"), undefined, false],
  ["Argo CD's hook", argo(), { "argocd.argoproj.io/hook": "PreSync" }, undefined, true],
  ["Helm's hook under Argo CD", argo(), { "helm.sh/hook": "pre-upgrade" }, undefined, true],
  ["Argo CD by flag", "", options("Force=true,Replace=true"), "argocd", true],
  ["Flux, as it is", flux(), options("Force=true,Replace=true"), undefined, false],
  ["Flux, forced", flux({ force: true }), {}, undefined, true],
  ["Flux by flag", "", { "kustomize.toolkit.fluxcd.io/force": "enabled" }, "flux", true],
  ["kapp", "", { "kapp.k14s.io/update-strategy": "fallback-on-replace" }, "kapp", true],
])("an image bump in a Job: %s", async (_, app, annotations, applier, isRecreated) => {
  const [before, after] = ["a:1", "a:2"].map((image) => ({ "web/job.yaml": annotated(job(image), annotations) }));
  const { summary } = await lintChange({ "app.yaml": app, ...before }, after, { applier });
  expect(summary).toMatchObject({ errors: isRecreated ? 0 : 1, warnings: 0 });
});

describe("kapp's rebase rules", () => {
  const deployments = { apiGroupKindMatcher: { apiGroup: "apps", kind: "Deployment" } };
  const config = (rule = {}) =>
    stringify({
      apiVersion: "kapp.k14s.io/v1alpha1",
      kind: "Config",
      rebaseRules: [
        {
          path: ["spec", "replicas"],
          type: "copy",
          sources: ["existing", "new"],
          resourceMatchers: [deployments],
          ...rule,
        },
      ],
    });
  const emptyAt = (...path) => ({ emptyFieldMatcher: { path } });
  const unlessEmptyAt = (...path) => config({ resourceMatchers: [{ notMatcher: { matcher: emptyAt(...path) } }] });
  const containers = ["spec", "template", "spec", "containers"];
  const wrapped = configMap("rules", { "config.yml": config() }).replace(
    "metadata:",
    '$&\n  labels: {kapp.k14s.io/config: ""}',
  );
  test.each([
    ["live first", config(), []],
    [
      "several paths",
      config({
        path: undefined,
        paths: [
          ["spec", "paused"],
          ["spec", "replicas"],
        ],
      }),
      [],
    ],
    ["in a ConfigMap", wrapped, []],
    ["the manifest first", config({ sources: ["new", "existing"] }), FOUND],
    ["a parent, live first", config({ path: ["spec"] }), []],
    ["a pattern for the key", config({ path: ["spec", { regex: "^rep" }] }), []],
    ["a pattern for other keys", config({ path: ["spec", { regex: "^paused$" }] }), FOUND],
    ["a pattern that only RE2 runs in linear time", config({ path: ["spec", { regex: "(x+)+y" }] }), FOUND],
    ["a pattern in Go's own syntax", config({ path: ["spec", { regex: "(?i)REPLICAS" }] }), []],
    ["indexes of a map", config({ path: [{ allIndexes: true }, "replicas"] }), FOUND],
    ["objects that have a field", unlessEmptyAt("spec", "replicas"), []],
    ["objects that have another field", unlessEmptyAt("spec", "paused"), FOUND],
    ["objects that have a field in a list", unlessEmptyAt(...containers, { allIndexes: true }, "image"), []],
    ["objects with a longer list", unlessEmptyAt(...containers, { index: 1 }, "image"), FOUND],
    ["objects that lack a field", config({ resourceMatchers: [emptyAt("spec", "replicas")] }), FOUND],
    ["a later removal", joinDocuments(config(), config({ type: "remove", sources: undefined })), FOUND],
    ["other objects", config({ resourceMatchers: [{ notMatcher: { matcher: deployments } }] }), FOUND],
  ])("%s", async (_, rules, findings) => {
    expect(await under(rules, {}, { applier: "kapp" })).toEqual(findings);
  });

  test.each([
    ["the field, from the manifest first", config({ sources: ["new", "existing"] }), false],
    ["the field, live and then from the manifest", joinDocuments(config(), config({ sources: ["new"] })), false],
    ["a parent, from the manifest first", config({ path: ["spec"], sources: ["new", "existing"] }), true],
  ])("whether a rule is still needed after a copy of %s", async (_, rules, isNeeded) => {
    const { findings } = await lintFiles({ "app.yaml": rules, "web/web.yaml": SCALED }, { applier: "kapp" });
    expect(findings.map(({ help }) => help.includes("kapp resets this field even"))).toEqual([isNeeded]);
  });

  test("on standard input", async () => {
    const lintStream = async (...documents) => {
      const stream = SourceFile.fromText("<stdin>", joinDocuments(...documents));
      return headlines(await lintIn(createFolder(), { paths: [], stream, applier: "kapp" }));
    };
    expect([await lintStream(SCALED), await lintStream(SCALED, config())]).toEqual([[scaledAt("<stdin>")], []]);
  });
});
