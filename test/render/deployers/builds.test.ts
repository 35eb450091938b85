import { describe, expect, test } from "@jest/globals";
import { headlines } from "../../support/cli.js";
import {
  application,
  chartIn,
  configMap,
  deployedUnits,
  findingsIn,
  fluxKustomization,
  helmRelease,
  job,
  kustomization,
  lineOf,
  lintChange,
  lintFiles,
  REPOSITORY,
  SCALED,
  scaledAt,
} from "../../support/deployers.js";
import { autoscaler, deployment, joinDocuments } from "../../support/manifests.js";

const LISTED = { "web/kustomization.yaml": kustomization({ resources: ["web.yaml"] }) };
const COMPONENT = {
  "scale/kustomization.yaml": kustomization({
    apiVersion: "kustomize.config.k8s.io/v1alpha1",
    kind: "Component",
    resources: ["hpa.yaml"],
  }),
  "scale/hpa.yaml": autoscaler(),
};
const FOUND = [scaledAt("web/web.yaml")];
const IN_CHART = [scaledAt("web/templates/web.yaml")];
const patchOf = (operation) => [{ target: { kind: "Deployment" }, patch: `- ${operation}` }];

describe.each([
  ["Flux", (options) => fluxKustomization({ path: "web", ...options }), "targetNamespace"],
  ["Argo CD", (kustomize) => application({ source: { path: "web", kustomize } }), "namespace"],
])("%s edits the kustomization", (_, deployer, namespaceKey) => {
  test("components, without missing ones", async () => {
    const app = deployer({ components: ["../gone", "../scale"], ignoreMissingComponents: true });
    expect(
      await findingsIn({ ...LISTED, ...COMPONENT, "app.yaml": app, "web/web.yaml": deployment({ replicas: 2 }) }),
    ).toEqual(FOUND);
  });

  test("a patch that sets the field is where the finding lands", async () => {
    const app = deployer({ patches: patchOf("{op: add, path: /spec/replicas, value: 3}") });
    const { findings } = await lintFiles({
      ...LISTED,
      "app.yaml": app,
      "web/web.yaml": joinDocuments(deployment(), autoscaler()),
    });
    expect(findings.map((finding) => [finding.file, lineOf(finding)])).toEqual([
      ["app.yaml", expect.stringContaining("op: add")],
    ]);
  });

  test("the namespace and the name", async () => {
    const web = joinDocuments(deployment({ replicas: 2, namespace: "a" }), autoscaler({ namespace: "b" }));
    const app = deployer({ [namespaceKey]: "live", namePrefix: "eu-" });
    const { findings } = await lintFiles({ ...LISTED, "app.yaml": app, "web/web.yaml": web });
    expect(findings).toMatchObject([{ line: 5, object: { namespace: "live", name: "eu-web" } }]);
  });

  test("when the build fails, its bases are still checked", async () => {
    const report = await lintFiles({
      "app.yaml": deployer({}),
      "web/kustomization.yaml": kustomization({
        resources: ["../base"],
        patches: patchOf("{op: remove, path: /spec/nothing}"),
      }),
      "base/kustomization.yaml": kustomization({ resources: ["web.yaml"] }),
      "base/web.yaml": SCALED,
    });
    expect(headlines(report)).toEqual([scaledAt("base/web.yaml"), expect.stringMatching(/^web\/.* render-failed$/)]);
  });
});

describe("Flux", () => {
  test("lists a folder that has no kustomization, down to those that have one", async () => {
    const files = {
      "app.yaml": fluxKustomization({ path: "./web" }),
      "web/web.yaml": deployment({ replicas: 2 }),
      "web/a/b/kustomization.yaml": kustomization({ resources: ["hpa.yaml"] }),
      "web/a/b/hpa.yaml": autoscaler(),
      "web/a/b/unlisted.yaml": deployment({ replicas: 3 }),
    };
    expect(await findingsIn(files)).toEqual(FOUND);
  });

  const substituted = (name, postBuild) => ({
    "app.yaml": fluxKustomization({ path: "web", postBuild }),
    "settings.yaml": configMap("settings", { APP: "web", OTHER: "other" }),
    "web/web.yaml": joinDocuments(deployment({ replicas: 2 }), autoscaler({ target: { name } })),
  });
  const fromSettings = { substituteFrom: [{ kind: "ConfigMap", name: "settings" }] };
  test.each([
    ["${APP}", fromSettings, FOUND],
    ["${OTHER}", { ...fromSettings, substitute: { OTHER: "web" } }, FOUND],
    ["${NONE:=${APP}}", fromSettings, FOUND],
    ["${NONE:=web}", {}, []],
    ["${NONE:=web}", { substituteStrategy: "Always" }, FOUND],
    ["${A:1:2}${B/x/b}", { substitute: { A: "owed", B: "x" } }, FOUND],
    ["${A,,}${B%.io}", { substitute: { A: "W", B: "eb.io" } }, FOUND],
    ["$${APP}", fromSettings, []],
  ])("fills in %s with %j", async (name, postBuild, findings) => {
    expect(await findingsIn(substituted(name, postBuild))).toEqual(findings);
  });

  test.each([
    ["is not known", { substituteFrom: [{ kind: "Secret", name: "settings" }] }, "`APP`"],
    ["breaks the YAML", { substitute: { APP: "a: b: c" } }, "does not parse"],
  ])("says when a variable %s", async (_, postBuild, words) => {
    const { findings } = await lintFiles(substituted("${APP}", postBuild));
    expect(findings).toMatchObject([{ file: "app.yaml", severity: "notice", message: expect.stringContaining(words) }]);
  });

  test("keeps commonMetadata out of a Job's template", async () => {
    const app = (team) =>
      fluxKustomization({ path: "web", commonMetadata: { labels: { team }, annotations: { team } } });
    const report = await lintChange({ "app.yaml": app("a"), "web/job.yaml": job("a:1") }, { "app.yaml": app("b") });
    expect([headlines(report), deployedUnits(report)]).toEqual([[], ["web: flux"]]);
  });

  const chart = { spec: { chart: "./web", sourceRef: { kind: "GitRepository", name: "flux-system" } } };
  const from = (entry) => ({ valuesFrom: [{ kind: "ConfigMap", name: "values", ...entry }] });
  test.each([
    ["its defaults", {}, []],
    ["values", { values: { autoscaling: true } }, IN_CHART],
    ["valuesFrom", from({}), IN_CHART],
    ["values over valuesFrom", { ...from({}), values: { autoscaling: false } }, []],
    [
      "a targetPath over values",
      { ...from({ valuesKey: "flag", targetPath: "autoscaling" }), values: { autoscaling: true } },
      [],
    ],
    ["valuesFiles", { chart: { spec: { ...chart.spec, valuesFiles: ["web/values-live.yaml"] } } }, IN_CHART],
    [
      "a post-render patch",
      { ...from({}), postRenderers: [{ kustomize: { patches: patchOf("{op: remove, path: /spec/replicas}") } }] },
      [],
    ],
    [
      "a patch of something else",
      {
        ...from({}),
        postRenderers: [{ kustomize: { patches: patchOf("{op: add, path: /spec/paused, value: true}") } }],
      },
      IN_CHART,
    ],
  ])("renders a HelmRelease's local chart with %s", async (_, spec, findings) => {
    const files = {
      ...chartIn("web"),
      "web/values-live.yaml": "autoscaling: true",
      "release.yaml": helmRelease({ chart, ...spec }),
      "values.yaml": configMap("values", { "values.yaml": "autoscaling: true", flag: "false" }),
    };
    expect(await findingsIn(files)).toEqual(findings);
  });
});

describe("Argo CD", () => {
  const split = { "web/web.yaml": deployment({ replicas: 2 }), "web/more/hpa.yaml": autoscaler({ namespace: "shop" }) };
  test.each([
    [undefined, []],
    [{ recurse: true }, FOUND],
    [{ recurse: true, exclude: "*hpa.yaml" }, []],
    [{ recurse: true, include: "{web.yaml,more/*}" }, FOUND],
  ])("reads a directory with %j into the destination's namespace", async (directory, findings) => {
    expect(await findingsIn({ ...split, "app.yaml": application({ source: { path: "web", directory } }) })).toEqual(
      findings,
    );
  });

  test("joins several sources, of which the last wins", async () => {
    const app = (...paths) => application({ sources: paths.map((path) => ({ repoURL: REPOSITORY, path })) });
    const files = { ...split, "other/web.yaml": deployment() };
    expect(await findingsIn({ ...files, "app.yaml": app("other", "web", "web/more") })).toEqual(FOUND);
    expect(await findingsIn({ ...files, "app.yaml": app("web", "other", "web/more") })).toEqual([]);
  });

  test("sets replicas, from the Application or from the folder's override", async () => {
    const files = { ...LISTED, "web/web.yaml": joinDocuments(deployment(), autoscaler()) };
    const kustomize = { replicas: [{ name: "web", count: "3" }] };
    const own = await lintFiles({ ...files, "app.yaml": application({ source: { path: "web", kustomize } }) });
    const overridden = await lintFiles({
      ...files,
      "app.yaml": application({ source: { path: "web" } }),
      "web/.argocd-source-web.yaml": kustomization({ kustomize }),
    });
    expect([...own.findings, ...overridden.findings].map(({ file }) => file)).toEqual([
      "app.yaml",
      "web/.argocd-source-web.yaml",
    ]);
  });

  test.each([
    ["labels that spare the selector", { commonLabels: { team: "a" }, labelWithoutSelector: true }, []],
    ["labels", { commonLabels: { team: "a" } }, ["error"]],
    ["an image", { images: ["a=registry:5000/b:2"] }, ["error"]],
    ["the image that it has", { images: ["a:1"] }, []],
  ])("changes a Job with %s", async (_, kustomize, severities) => {
    const app = (options) => application({ source: { path: "web", kustomize: options } });
    const { findings } = await lintChange(
      { ...LISTED, "web/web.yaml": job("a:1"), "app.yaml": app({}) },
      { "app.yaml": app(kustomize) },
    );
    expect([...new Set(findings.map(({ severity }) => severity))]).toEqual(severities);
  });

  const off = [{ name: "autoscaling", value: "false" }];
  test.each([
    [{ valueFiles: ["../live.yaml"] }, IN_CHART],
    [{ valueFiles: ["gone.yaml", "$values/live.yaml"], ignoreMissingValueFiles: true }, IN_CHART],
    [{ valueFiles: ["/live.yaml"], values: "autoscaling: false" }, []],
    [{ values: "autoscaling: false", valuesObject: { autoscaling: true } }, IN_CHART],
    [{ valuesObject: { autoscaling: true }, parameters: off }, []],
    [{ parameters: [{ ...off[0], forceString: true }] }, IN_CHART],
    [{ valueFiles: ["gone.yaml"] }, [expect.stringMatching(/^app.yaml:\d+ notice not-checked$/)]],
  ])("renders a chart with %j", async (helm, findings) => {
    const app = application({
      sources: [
        { repoURL: REPOSITORY, path: "web", helm },
        { repoURL: REPOSITORY, ref: "values" },
      ],
    });
    expect(await findingsIn({ ...chartIn("web"), "live.yaml": "autoscaling: true", "app.yaml": app })).toEqual(
      findings,
    );
  });

  test("sets one item of a list, and names the release after the Application", async () => {
    const helm = {
      valuesObject: { apps: [{ count: 2, suffix: "a" }] },
      parameters: [{ name: "apps[0].suffix", value: "b" }],
    };
    const template = SCALED.replaceAll("web", "{{ .Release.Name }}-{{ $app.suffix }}{{ $app.count }}");
    const { findings } = await lintFiles({
      "web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
      "web/templates/web.yaml": `{{ $app := first .Values.apps }}\n${template}`,
      "app.yaml": application({ source: { path: "web", helm } }, "shop"),
    });
    expect(findings).toMatchObject([{ object: { name: "shop-b2" } }]);
  });

  test("tells a chart that it is on OpenShift where the repository shows that", async () => {
    const files = {
      ...chartIn("web"),
      "web/templates/hpa.yaml": `{{ if not (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}\n${autoscaler()}{{ end }}`,
      "app.yaml": application({ source: { path: "web" } }),
    };
    const route = "apiVersion: route.openshift.io/v1\nkind: Route\nmetadata: {name: web}\n";
    expect([await findingsIn(files), await findingsIn({ ...files, "route.yaml": route })]).toEqual([IN_CHART, []]);
  });

  test("never runs a plugin", async () => {
    const { findings } = await lintFiles({
      "app.yaml": application({ source: { path: "web", plugin: { name: "a" } } }),
      "web/a.txt": "",
    });
    expect(findings).toMatchObject([{ severity: "notice", message: expect.stringContaining("never run") }]);
  });
});
