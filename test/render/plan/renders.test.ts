// The plan for charts and kustomizations. test/cluster/plan holds it against real deploys.
import { describe, expect, test } from "@jest/globals";
import { lintFiles } from "../../support/deployers.js";
import { joinDocuments } from "../../support/manifests.js";
import { CHART, widgets } from "../../support/objects.js";
import { claim, fluxCluster, planOfChange, release, resource, settings, sync, workload } from "../../support/plan.js";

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
