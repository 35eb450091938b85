// The plan for charts and kustomizations. test/cluster/plan holds it against real deploys.
import { describe, expect, test } from "@jest/globals";
import { parse, stringify } from "yaml";
import { lintFiles, REPOSITORY } from "../../support/deployers.js";
import { joinDocuments } from "../../support/manifests.js";
import { CHART, widgets } from "../../support/objects.js";
import {
  app,
  claim,
  fluxCluster,
  namespace,
  planOfChange,
  PRUNES,
  release,
  resource,
  settings,
  sync,
  workload,
} from "../../support/plan.js";

const TEMPLATE = "chart/templates/all.yaml";
const chart = (...objects) => ({ "chart/Chart.yaml": CHART, [TEMPLATE]: joinDocuments(settings("a"), ...objects) });
const OPTIONAL_CLAIM = `{{- if .Values.persistent }}\n${claim("data")}{{- end }}\n`;
const KEEP = { annotations: { "helm.sh/resource-policy": "keep" } };

describe("a chart on its own", () => {
  test("a default that drops a claim is reported in the values", async () => {
    const base = { ...chart(OPTIONAL_CLAIM), "chart/values.yaml": "size: 1\npersistent: true\n" };
    const { flagged } = await planOfChange(base, { "chart/values.yaml": "size: 1\npersistent: false\n" });
    expect(flagged).toMatchObject([{ rule: "data-loss", severity: "error", file: "chart/values.yaml", line: 2 }]);
  });

  test("a claim that is off by default is not renamed in silence", async () => {
    const base = { ...chart(OPTIONAL_CLAIM), "chart/values.yaml": "persistent: false\n" };
    const { findings } = await planOfChange(base, chart(OPTIONAL_CLAIM.replace("name: data", "name: files")));
    expect(findings).toEqual([`error data-loss PersistentVolumeClaim/data ${TEMPLATE}`]);
  });

  test("an edit to a test's values is no upgrade", async () => {
    const base = { ...chart(OPTIONAL_CLAIM), "chart/ci/a-values.yaml": "persistent: true\n" };
    expect(await planOfChange(base, { "chart/ci/a-values.yaml": "persistent: false\n" })).toMatchObject({
      steps: [],
      findings: [],
    });
  });

  test("a chart that no longer renders deletes nothing", async () => {
    expect((await planOfChange(chart(claim("data")), chart('{{ include "gone" . }}'))).steps).toEqual([]);
  });

  test("a manifest that moves into a file which a template reads is no step", async () => {
    const change = { ...chart('{{ .Files.Get "files/claim.yaml" }}'), "chart/files/claim.yaml": claim("data") };
    expect((await planOfChange(chart(claim("data")), change)).steps).toEqual([]);
  });

  test.each([
    ["a claim that every upgrade replaces", claim("scratch"), "replace PersistentVolumeClaim/scratch"],
    [
      "a CRD",
      stringify(parse(widgets({})), { collectionStyle: "block" }),
      "update CustomResourceDefinition/widgets.example.com",
    ],
  ])("an edit to a hook that is %s loses no data", async (_, text, step) => {
    const hook = (version) =>
      text.replace("metadata:\n", `metadata:\n  annotations: {helm.sh/hook: pre-upgrade, version: ${version}}\n`);
    expect(await planOfChange(chart(hook("v1")), chart(hook("v2")))).toMatchObject({ steps: [step], findings: [] });
  });

  test("deleting the chart uninstalls nothing", async () => {
    const { steps } = await planOfChange(chart(claim("data")), { "chart/Chart.yaml": null, [TEMPLATE]: null });
    expect(steps).toEqual(["orphan ConfigMap/a", "orphan PersistentVolumeClaim/data"]);
  });

  test("renaming its folder is no step", async () => {
    const files = chart(claim("data"));
    const change = {
      "chart/Chart.yaml": null,
      [TEMPLATE]: null,
      "web/Chart.yaml": CHART,
      "web/templates/all.yaml": files[TEMPLATE],
    };
    expect(await planOfChange(files, change)).toMatchObject({ steps: [], findings: [] });
  });

  test("a new file in crds/ is a warning, and no step", async () => {
    expect(await planOfChange(chart(), { "chart/crds/widgets.yaml": widgets({}) })).toMatchObject({
      steps: [],
      findings: ["warning helm-crd-upgrade CustomResourceDefinition/widgets.example.com chart/crds/widgets.yaml"],
    });
  });

  test("an object that waits for its kind may share a release with its CRD", async () => {
    const widget = resource("example.com/v1 Widget", "first");
    const rulesFor = async (text) =>
      (await lintFiles({ ...chart(widgets({})), "chart/templates/widget.yaml": text })).findings.map(
        ({ rule }) => rule,
      );
    expect(await rulesFor(widget)).toEqual(["deploy-order"]);
    expect(
      await rulesFor(`{{- if .Capabilities.APIVersions.Has "example.com/v1/Widget" }}\n${widget}{{- end }}\n`),
    ).toEqual([]);
  });
});

describe("a HelmRelease", () => {
  const shop = (...objects) => ({ "shop/all.yaml": joinDocuments(settings("shop"), ...objects) });
  const base = {
    ...fluxCluster("cluster", sync("shop")),
    ...shop(release("web")),
    ...chart(claim("data"), claim("kept", KEEP)),
  };

  test("that is deleted takes its objects, except the kept ones", async () => {
    expect(await planOfChange(base, shop())).toMatchObject({
      steps: [
        "delete ConfigMap/a",
        "delete HelmRelease/web",
        "delete PersistentVolumeClaim/data",
        "orphan PersistentVolumeClaim/kept",
      ],
      findings: ["error data-loss HelmRelease/web shop/all.yaml"],
    });
  });

  test("that gets a new release name replaces them", async () => {
    const { steps, flagged } = await planOfChange(base, shop(release("web", { releaseName: "site" })));
    expect(steps).toEqual(["replace ConfigMap/a", "replace PersistentVolumeClaim/data", "update HelmRelease/web"]);
    expect(flagged).toMatchObject([{ rule: "data-loss", excerpt: { text: "  releaseName: site" } }]);
  });

  test("whose chart drops a claim deletes it", async () => {
    const { findings } = await planOfChange(base, chart(claim("kept", KEEP)));
    expect(findings).toEqual([`error data-loss PersistentVolumeClaim/data ${TEMPLATE}`]);
  });
});

describe("a kustomization", () => {
  const listing = (...names) => ({
    "shop/kustomization.yaml": `resources:\n${names.map((name) => `  - ${name}.yaml\n`).join("")}`,
  });
  const files = {
    ...listing("web", "claim", "other"),
    "shop/web.yaml": workload("web"),
    "shop/claim.yaml": claim("data"),
    "shop/other.yaml": settings("a"),
  };

  test("that drops a resource is where the finding goes", async () => {
    const { flagged } = await planOfChange(
      { ...fluxCluster("cluster", sync("shop")), ...files },
      listing("web", "other"),
    );
    expect(flagged).toMatchObject([{ rule: "data-loss", file: "shop/kustomization.yaml", line: 2 }]);
  });

  test("that no longer builds deletes nothing", async () => {
    const { steps } = await planOfChange(
      { ...fluxCluster("cluster", sync("shop")), ...files },
      listing("web", "missing"),
    );
    expect(steps).toEqual([]);
  });

  test("that becomes the base of a new overlay is not orphaned", async () => {
    const { steps } = await planOfChange(files, { "prod/kustomization.yaml": "resources: [../shop]\n" });
    expect(steps.filter((step) => !step.startsWith("create"))).toEqual([]);
  });
});

test("a claim that its template now prints only where the cluster has an API is a warning", async () => {
  const guarded = `{{- if .Capabilities.APIVersions.Has "snapshot.storage.k8s.io/v1" }}\n${claim("data")}{{- end }}\n`;
  const { findings } = await planOfChange(chart(claim("data")), chart(guarded));
  expect(findings).toEqual([`warning data-loss PersistentVolumeClaim/data ${TEMPLATE}`]);
});

test("a renamed HelmRelease that keeps its release name is uninstalled all the same", async () => {
  const named = (name) => ({ "shop/release.yaml": release(name, { releaseName: "web" }) });
  const base = { ...fluxCluster("clusters/prod", sync("shop")), ...chart(claim("data")), ...named("web") };
  const { steps, findings } = await planOfChange(base, named("store"));
  expect(steps).toContain("replace PersistentVolumeClaim/data");
  expect(findings).toEqual(["error data-loss HelmRelease/web shop/release.yaml"]);
});

test("a folder's first kustomization is where the finding for an unlisted claim goes", async () => {
  const base = {
    ...fluxCluster("clusters/prod", sync("shop")),
    "shop/a.yaml": settings("a"),
    "shop/b.yaml": claim("b"),
  };
  const { findings } = await planOfChange(base, { "shop/kustomization.yaml": "resources: [a.yaml]\n" });
  expect(findings).toEqual(["error data-loss PersistentVolumeClaim/b shop/kustomization.yaml"]);
});

describe("a chart's crds/", () => {
  const [FILE, CRD] = ["chart/crds/widgets.yaml", "CustomResourceDefinition/widgets.example.com"];
  const argo = (helm = {}) => ({
    "apps/chart.yaml": app("chart", { ...PRUNES, source: { repoURL: REPOSITORY, path: "chart", helm } }),
  });
  const withCrd = { ...chart(), [FILE]: widgets({}) };

  test("is like its templates to Argo CD", async () => {
    expect((await planOfChange({ ...argo(), ...chart(widgets({})) }, withCrd)).steps).toEqual([]);
    expect((await planOfChange({ ...argo(), ...withCrd }, { [FILE]: null })).steps).toEqual([`delete ${CRD}`]);
  });

  test("is pruned by an Application that begins to skip it", async () => {
    const { findings } = await planOfChange({ ...argo(), ...withCrd }, argo({ skipCrds: true }));
    expect(findings).toEqual([`error data-loss ${CRD} apps/chart.yaml`]);
  });

  test("is never deleted by a HelmRelease, even by one that upgrades it", async () => {
    const base = { ...withCrd, "release.yaml": release("web", { upgrade: { crds: "CreateReplace" } }) };
    expect(await planOfChange(base, { [FILE]: null })).toMatchObject({ steps: [`orphan ${CRD}`], findings: [] });
  });
});

test("among many deployers, a pruned Namespace takes the claim of one that is far from the change", async () => {
  const teams = Array.from({ length: 20 }, (_, index) => `team${index}`);
  const base = {
    ...fluxCluster("clusters/prod"),
    "clusters/prod/kustomization.yaml": `resources: [sync.yaml, ${teams.map((team) => `${team}.yaml`).join(", ")}]\n`,
    ...Object.fromEntries(
      teams.flatMap((team) => [
        [`clusters/prod/${team}.yaml`, sync(team, { path: `./teams/${team}` })],
        [`teams/${team}/all.yaml`, resource("v1 ServiceAccount", team, {}, { namespace: team })],
      ]),
    ),
    "teams/team0/shop.yaml": namespace("shop"),
    "teams/team9/shop.yaml": claim("data"),
  };
  const { steps } = await planOfChange(base, { "teams/team0/shop.yaml": null });
  expect(steps).toEqual(["delete Namespace/shop", "delete PersistentVolumeClaim/data"]);
});
