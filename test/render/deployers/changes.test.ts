import fs from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { headlines } from "../../support/cli.js";
import {
  application,
  applicationSet,
  chartIn,
  configMap,
  deployedUnits,
  fluxKustomization,
  helmRelease,
  job,
  kustomization,
  lintChange,
  REPLICAS,
  RESPECT,
  SCALED,
  scaledAt,
} from "../../support/deployers.js";
import { autoscaler, crd, deployment, joinDocuments, lines } from "../../support/manifests.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";

const FOUND = [scaledAt("web/web.yaml")];
const IN_CHART = [scaledAt("web/templates/web.yaml")];
const argo = (spec = {}, name = "web") => application({ source: { path: "web" }, syncPolicy: RESPECT, ...spec }, name);
const newFindings = async (base, change) => headlines(await lintChange(base, change));

describe("a change to a deployer", () => {
  test("that drops an ignore rule makes the finding new", async () => {
    const base = { "app.yaml": argo({ ignoreDifferences: [REPLICAS] }), "web/web.yaml": SCALED };
    expect(await newFindings(base, { "app.yaml": argo() })).toEqual(FOUND);
  });

  test("makes no old finding new, even if it shared its unit with another", async () => {
    const base = { "a.yaml": argo({}, "a"), "b.yaml": argo({}, "b"), "web/web.yaml": SCALED };
    const report = await lintChange(base, {
      "b.yaml": argo({ syncPolicy: { syncOptions: ["ServerSideApply=true"] } }, "b"),
    });
    expect([headlines(report), deployedUnits(report).sort()]).toEqual([[], ["web: argocd", "web: argocd-ssa"]]);
  });

  test("is compared with that deployer's own objects", async () => {
    const flux = (name, newTag, spec = {}) =>
      fluxKustomization({ path: "web", images: [{ name: "a", newTag }], ...spec }, name);
    const base = { "a.yaml": flux("a", "2"), "b.yaml": flux("b", "3"), "web/job.yaml": job("a:1") };
    const ignore = [{ paths: ["/spec/suspend"] }];
    expect(
      await newFindings(base, { "a.yaml": flux("a", "2", { ignore }), "b.yaml": flux("b", "3", { ignore }) }),
    ).toEqual([]);
    expect((await lintChange(base, { "a.yaml": flux("a", "3") })).summary.errors).toBe(1);
  });

  test("that moves its file makes nothing new", async () => {
    expect(
      await newFindings({ "app.yaml": argo(), "web/web.yaml": SCALED }, { "app.yaml": null, "apps/web.yaml": argo() }),
    ).toEqual([]);
  });

  test("reaches its children's units", async () => {
    const patches = [{ target: { name: "web" }, patch: "- {op: remove, path: /spec/ignore}" }];
    const base = {
      "root.yaml": fluxKustomization({ path: "apps" }, "root"),
      "apps/web.yaml": fluxKustomization({ path: "web", ignore: [{ paths: ["/spec/replicas"] }] }),
      "web/web.yaml": SCALED,
    };
    expect(await newFindings(base, { "root.yaml": fluxKustomization({ path: "apps", patches }, "root") })).toEqual(
      FOUND,
    );
  });
});

test("a change to argocd-cm affects every Application", async () => {
  const data = { "resource.customizations.ignoreDifferences.all": "jsonPointers: [/spec/replicas]" };
  const base = { "app.yaml": argo(), "web/web.yaml": SCALED, "cm.yaml": configMap("argocd-cm", data) };
  expect(await newFindings(base, { "cm.yaml": configMap("argocd-cm", {}) })).toEqual(FOUND);
});

test("a change to a ConfigMap of variables affects what they are filled into", async () => {
  const base = {
    "app.yaml": fluxKustomization({
      path: "web",
      postBuild: { substituteFrom: [{ kind: "ConfigMap", name: "vars" }] },
    }),
    "vars.yaml": configMap("vars", { APP: "other" }),
    "web/web.yaml": joinDocuments(deployment({ replicas: 2 }), autoscaler({ target: { name: "${APP}" } })),
  };
  expect(await newFindings(base, { "vars.yaml": configMap("vars", { APP: "web" }) })).toEqual(FOUND);
});

describe("a HelmRelease is rendered again", () => {
  const chart = { spec: { chart: "web", sourceRef: { kind: "GitRepository", name: "flux-system" } } };
  const base = {
    ...chartIn("web"),
    "apps/release.yaml": helmRelease({ chart, valuesFrom: [{ kind: "ConfigMap", name: "values" }] }),
    "settings/values.yaml": configMap("values", { "values.yaml": "replicaCount: 3" }),
  };
  test.each([
    ["its values", { "settings/values.yaml": configMap("values", { "values.yaml": "autoscaling: true" }) }, IN_CHART],
    ["its chart", { "web/values.yaml": "autoscaling: true" }, IN_CHART],
    ["an autoscaler beside it", { "apps/hpa.yaml": autoscaler() }, IN_CHART],
    [
      "a template that breaks",
      { "web/templates/hpa.yaml": "{{ .Values.a.b }}" },
      ["web/templates/hpa.yaml:1 error render-failed"],
    ],
  ])("for %s", async (_, change, findings) => {
    expect(await newFindings(base, change)).toEqual(findings);
  });
});

describe("among many deployers", () => {
  const names = Array.from({ length: 24 }, (_, index) => `team${index}`);
  const teams = Object.fromEntries(
    names.flatMap((name) => [
      [`apps/${name}/kustomization.yaml`, kustomization({ resources: ["app.yaml"] })],
      [`apps/${name}/app.yaml`, application({ source: { path: `services/${name}/staging` } }, name)],
    ]),
  );
  const overlay = (folder, content = deployment({ replicas: 2 })) => ({
    [`${folder}/kustomization.yaml`]: kustomization({ resources: ["web.yaml"] }),
    [`${folder}/web.yaml`]: content,
  });

  test("a change to one overlay builds only what may deploy it", async () => {
    const spy = createFolder({
      kustomize: lines("#!/bin/sh", 'echo "$@" >> "$0.log"', `exec ${toolPath("kustomize")} "$@"`),
    });
    fs.chmodSync(spy.path("kustomize"), 0o755);
    const env = { ...CLEAN_ENV, PATH: `${spy.root}:${CLEAN_ENV.PATH}` };
    const folder = "services/team3/staging";
    const report = await lintChange({ ...teams, ...overlay(folder) }, overlay(folder, SCALED), { env });
    expect(report.findings).toMatchObject([{ severity: "error", applier: "argocd", isNew: true }]);
    // The one Application, and its overlay at the base and the head.
    expect(spy.read("kustomize.log").match(/^build /gm)).toHaveLength(3);
  });

  test("a root that lists them all is built without the others, whatever patches them", async () => {
    const deletion = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: team5}, $patch: delete}";
    const ssa = "- {op: add, path: /spec/syncPolicy, value: {syncOptions: [ServerSideApply=true]}}";
    const patches = [{ path: "delete.yaml" }, { target: { kind: "Application" }, patch: ssa }];
    const root = {
      "apps/kustomization.yaml": kustomization({ resources: names, patches }),
      "apps/delete.yaml": deletion,
    };
    const folder = "services/team3/staging";
    const report = await lintChange({ ...teams, ...root, ...overlay(folder) }, overlay(folder, SCALED));
    expect(report.findings).toMatchObject([{ severity: "error", applier: "argocd-ssa" }]);
  });

  test("one that a patch points elsewhere is still found", async () => {
    const patch = "- {op: replace, path: /spec/generators/0/list/elements/0/stage, value: live}";
    const set = {
      "sets/kustomization.yaml": kustomization({
        resources: ["set.yaml"],
        patches: [{ target: { name: "set" }, patch }],
      }),
      "sets/set.yaml": applicationSet([{ list: { elements: [{ stage: "test" }] } }], {
        source: { path: "stages/{{stage}}" },
      }),
    };
    expect(await newFindings({ ...teams, ...set, ...overlay("stages/live") }, overlay("stages/live", SCALED))).toEqual([
      scaledAt("stages/live/web.yaml"),
    ]);
  });
});

test.each([
  ["a deployer", { "app.yaml": argo() }],
  ["a kustomization", { "web/kustomization.yaml": "resources: [widget.yaml]" }],
])("a change to a CRD is checked against the objects that only %s deploys", async (_, deployer) => {
  const widget = lines("apiVersion: example.com/v1", "kind: Widget", "metadata: {name: w}", "count: 1");
  const base = { "crds/widget.yaml": crd(), "web/widget.yaml": widget, ...deployer };
  expect(await newFindings(base, { "crds/widget.yaml": crd({ property: "count" }) })).toEqual([
    "web/widget.yaml:4 error wrong-type",
  ]);
});
