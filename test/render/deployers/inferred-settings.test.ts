// Settings that no declaration holds: annotations that show Argo CD, and the feature gate of helm-controller.
import { describe, expect, test } from "@jest/globals";
import { annotated, chartIn, configMap, kustomization, lintFiles } from "../../support/deployers.js";
import { deployment, joinDocuments, lines } from "../../support/manifests.js";
import { fluxCluster, planOfChange, release, resource, settings, sync } from "../../support/plan.js";

/** Only a server-side apply refuses it. */
const REPEATED = lines(
  "apiVersion: v1",
  "kind: Pod",
  "metadata: {name: web, namespace: shop}",
  "spec: {containers: [{name: main, image: web, env: [{name: A, value: a}, {name: A, value: b}]}]}",
);

async function isRefused(files, request = {}) {
  const { findings } = await lintFiles(files, request);
  return findings.some(({ rule, severity }) => rule === "repeated-list-key" && severity === "error");
}

describe("an annotation of Argo CD", () => {
  const WAVE = { "argocd.argoproj.io/sync-wave": "1" };
  const MARKED = settings("marked", "fast", { annotations: WAVE });
  const WEB = { "web/web.yaml": REPEATED };
  const FOLDER = { ...WEB, "web/marked.yaml": MARKED };
  const chart = (template, metadata = {}) => ({
    ...chartIn("web", metadata),
    "web/templates/pod.yaml": REPEATED,
    "web/templates/marked.yaml": template,
  });

  test.each([
    ["the files of its folder", FOLDER],
    [
      "an overlay of its base",
      {
        ...WEB,
        "web/kustomization.yaml": kustomization({ resources: ["web.yaml", "../base"] }),
        "base/kustomization.yaml": kustomization({ resources: ["a.yaml"] }),
        "base/a.yaml": MARKED,
      },
    ],
    [
      "a kustomization that adds it",
      { ...WEB, "web/kustomization.yaml": kustomization({ resources: ["web.yaml"], commonAnnotations: WAVE }) },
    ],
    ["a chart that always prints it", chart(MARKED)],
  ])("shows who deploys %s", async (_, files) => {
    expect(await isRefused(files)).toBe(false);
  });

  test.each([
    ["another folder", { ...WEB, "other/marked.yaml": MARKED }],
    [
      "a comment or a value",
      { ...WEB, "web/a.yaml": `# argocd.argoproj.io/hook: Sync\n${configMap("a", { text: MARKED })}` },
    ],
    [
      "a chart's output",
      { ...WEB, "web/a.yaml": settings("a", "fast", { annotations: { ...WAVE, "helm.sh/hook": "pre-install" } }) },
    ],
    [
      "a folder that has Flux's too",
      {
        ...FOLDER,
        "web/a.yaml": settings("a", "fast", { labels: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } }),
      },
    ],
    ["a published chart", chart(MARKED, { home: "https://example.com" })],
    ["a chart that is tested for others", { ...chart(MARKED), "web/ci/a-values.yaml": "{}" }],
    ["a chart that has a switch for it", chart(`{{ if .Values.replicaCount }}\n${MARKED}{{ end }}`)],
    ["a folder that Flux deploys", { ...FOLDER, "flux.yaml": sync("web") }],
    ["a repository that names its applier", { ...FOLDER, ".ssa-lint.yaml": "applier: kubectl-ssa" }],
  ])("shows nothing in %s", async (_, files) => {
    expect(await isRefused(files)).toBe(true);
  });

  test("yields to the flag, and to the object's own sync options", async () => {
    expect(await isRefused(FOLDER, { applier: "kubectl-ssa" })).toBe(true);
    const own = annotated(REPEATED, { "argocd.argoproj.io/sync-options": "ServerSideApply=true" });
    expect(await isRefused({ "web/web.yaml": own })).toBe(true);
  });

  test("is named in the reason, with its line", async () => {
    expect((await lintFiles(FOLDER)).units()).toMatchObject([
      { applier: "argocd", reason: "`argocd.argoproj.io/sync-wave` in `web/marked.yaml:7` shows Argo CD" },
    ]);
  });

  test.each([
    [{}, "warning"],
    [{ applier: "argocd" }, "error"],
  ])("leaves open whether the sync is client-side, unless that is named: %j", async (request, severity) => {
    const { findings } = await lintFiles(
      { "web/a.yaml": joinDocuments(MARKED, settings("large", "x".repeat(300_000))) },
      request,
    );
    expect(findings.map((each) => [each.rule, each.severity])).toEqual([["last-applied-too-large", severity]]);
  });

  test("that a change removes makes the findings of its folder new", async () => {
    const { findings } = await planOfChange(FOLDER, { "web/marked.yaml": settings("marked") });
    expect(findings).toEqual(["error repeated-list-key Pod/web web/web.yaml"]);
  });
});

describe("UseHelm3Defaults", () => {
  const flag = (value = true) => `--feature-gates=OOMWatch=true,UseHelm3Defaults=${value}`;
  const patches = [
    { target: { name: "helm-controller" }, patch: `- {op: add, path: /spec/args/-, value: "${flag()}"}` },
  ];
  const controller = (value) => deployment().replace(/image: .*/, `$&\n          args: ["${flag(value)}"]`);
  const CHART = {
    "chart/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
    "chart/templates/pod.yaml": REPEATED,
  };
  const cluster = (name, spec = {}) => fluxCluster(`clusters/${name}`, release("web", spec));
  const EAST = { ...CHART, ...cluster("east") };
  const GATE = { "clusters/east/controller.yaml": controller(true) };
  const SHARED = { ...CHART, ...fluxCluster("clusters/east", sync("apps")), "apps/web.yaml": release("web") };

  test.each([
    ["the controller's Deployment", { ...EAST, ...GATE }],
    [
      "a FluxInstance",
      {
        ...EAST,
        "clusters/east/flux.yaml": resource("fluxcd.controlplane.io/v1 FluxInstance", "flux", {
          spec: { kustomize: { patches } },
        }),
      },
    ],
    [
      "the values that install Flux",
      { ...EAST, "bootstrap/values.yaml": `helmController: {container: {additionalArgs: ["${flag()}"]}}` },
    ],
    ["the cluster above a Kustomization", { ...SHARED, ...GATE }],
    [
      "a folder that the cluster deploys",
      {
        ...CHART,
        ...fluxCluster("clusters/east", sync("infra"), release("web")),
        "infra/controller.yaml": controller(true),
      },
    ],
  ])("makes a release client-side from %s", async (_, files) => {
    expect(await isRefused(files)).toBe(false);
  });

  test.each([
    ["it is off", { ...EAST, "clusters/east/controller.yaml": controller(false) }],
    ["it is a comment", { ...EAST, "clusters/east/notes.yaml": `# ${flag()}` }],
    ["it is another cluster's", { ...CHART, ...cluster("west"), ...fluxCluster("clusters/east"), ...GATE }],
    ["a second cluster of the release lacks it", { ...SHARED, ...GATE, ...fluxCluster("clusters/west", sync("apps")) }],
    ["the install says otherwise", { ...CHART, ...cluster("east", { install: { serverSideApply: true } }), ...GATE }],
    [
      "the upgrade says otherwise",
      { ...CHART, ...cluster("east", { upgrade: { serverSideApply: "enabled" } }), ...GATE },
    ],
  ])("does not if %s", async (_, files) => {
    expect(await isRefused(files)).toBe(true);
  });

  test("holds for the overlays that are named after a cluster which lists the patch", async () => {
    const overlay = (name) => ({ [`apps/${name}/kustomization.yaml`]: kustomization({ resources: ["../base"] }) });
    const listing = (patches) => kustomization({ resources: ["../../flux/controller.yaml"], patches });
    const files = {
      ...CHART,
      "flux/controller.yaml": deployment(),
      "flux/gate.yaml": controller(true),
      "clusters/east/kustomization.yaml": listing([{ path: "../../flux/gate.yaml" }]),
      "clusters/west/kustomization.yaml": listing([]),
      "apps/base/kustomization.yaml": kustomization({ resources: ["web.yaml"] }),
      "apps/base/web.yaml": release("web"),
    };
    expect(await isRefused({ ...files, ...overlay("east") })).toBe(false);
    expect(await isRefused({ ...files, ...overlay("west") })).toBe(true);
  });

  test("has the releases checked when a change takes it out", async () => {
    const { findings } = await planOfChange({ ...SHARED, ...GATE }, { "clusters/east/controller.yaml": deployment() });
    expect(findings).toEqual(["error repeated-list-key Pod/web chart/templates/pod.yaml"]);
  });
});
