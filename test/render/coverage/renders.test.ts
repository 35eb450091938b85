import { describe, expect, test } from "@jest/globals";
import { statusesOf } from "../../support/coverage.js";
import {
  application,
  chartIn,
  configMap,
  fluxKustomization,
  fluxSource,
  helmRelease,
  kustomization,
  lintChange,
  lintFiles,
  object,
} from "../../support/deployers.js";
import { deployment } from "../../support/manifests.js";

const [FAST, SLOW] = ["fast", "slow"].map((mode) => configMap("web", { mode }));

function expectStatuses(base, rows) {
  test.each(rows)("%s", async (_, change, ...statuses) => {
    const expected = Object.fromEntries(Object.keys(change).map((file, index) => [file, statuses[index]]));
    expect(statusesOf(await lintChange(base, change))).toEqual(expected);
  });
}

describe("a build that leaves a remote base out", () => {
  const rootWith = (rest: object, ref = "v1") =>
    kustomization({
      resources: [`https://git.example.com/org/base.git?ref=${ref}`, "web.yaml", "config.yaml"],
      patches: [{ path: "own.yaml" }, { path: "theirs.yaml" }],
      ...rest,
    });
  const patch = (name: string, replicas: number) => object("apps/v1", "Deployment", name, { spec: { replicas } });
  expectStatuses(
    {
      "app/kustomization.yaml": rootWith({}),
      "app/web.yaml": deployment({ image: "example.com/web:1" }),
      "app/config.yaml": FAST,
      "app/own.yaml": patch("web", 1),
      "app/theirs.yaml": patch("operator", 1),
    },
    [
      ["a local object is checked", { "app/config.yaml": SLOW }, "checked"],
      ["a patch of a local object is checked", { "app/own.yaml": patch("web", 2) }, "checked"],
      [
        "a local image is checked",
        { "app/kustomization.yaml": rootWith({ images: [{ name: "example.com/web", newTag: "2" }] }) },
        "checked",
      ],
      ["a patch of a remote object is not", { "app/theirs.yaml": patch("operator", 2) }, "partial"],
      [
        "a remote image is not",
        { "app/kustomization.yaml": rootWith({ images: [{ name: "operator", newTag: "2" }] }) },
        "partial",
      ],
      ["nor is one whose name is a part of a local name", { "app/own.yaml": patch("we", 2) }, "partial"],
      [
        "nor is an image whose name is a part of a local one",
        { "app/kustomization.yaml": rootWith({ images: [{ name: "web", newTag: "2" }] }) },
        "partial",
      ],
      ["the base's version is not", { "app/kustomization.yaml": rootWith({}, "v2") }, "partial"],
      ["a file that nothing lists is unrelated", { "app/spare.yaml": FAST }, "unrelated"],
    ],
  );
});

test("a patch of a local object that the build renames is checked beside a remote base", async () => {
  const base = {
    "app/kustomization.yaml": kustomization({
      resources: ["https://git.example.com/org/base.git?ref=v1", "config.yaml"],
      namePrefix: "prod-",
      nameSuffix: "-eu",
      patches: [{ path: "patch.yaml" }],
    }),
    "app/config.yaml": FAST,
    "app/patch.yaml": FAST,
  };
  expect(statusesOf(await lintChange(base, { "app/patch.yaml": SLOW }))).toEqual({ "app/patch.yaml": "checked" });
});

describe("a component's patch", () => {
  const component = {
    "slow/kustomization.yaml":
      "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: patch.yaml}]\n",
    "slow/patch.yaml": FAST,
    "app/config.yaml": FAST,
  };
  test.each([
    ["nothing", {}, "unchecked"],
    [
      "an overlay",
      { "app/kustomization.yaml": kustomization({ resources: ["config.yaml"], components: ["../slow"] }) },
      "checked",
    ],
    ["Flux", { "flux.yaml": fluxKustomization({ path: "./app", components: ["../slow"] }) }, "checked"],
  ])("that %s uses", async (_, user, status) => {
    const report = await lintChange({ ...component, ...user }, { "slow/patch.yaml": SLOW });
    expect(statusesOf(report)).toEqual({ "slow/patch.yaml": status });
  });
});

describe("a build that leaves a chart and a plugin out", () => {
  expectStatuses(
    {
      "app/kustomization.yaml": kustomization({
        resources: ["config.yaml"],
        helmCharts: [{ name: "cache", repo: "https://charts.example.com", version: "1.0.0", valuesFile: "cache.yaml" }],
        generators: ["ksops.yaml"],
      }),
      "app/config.yaml": FAST,
      "app/cache.yaml": "size: 1\n",
      "app/ksops.yaml": object("viaduct.ai/v1", "ksops", "secrets", { files: ["secret.enc.yaml"] }),
      "app/secret.enc.yaml": object("v1", "Secret", "web", { data: {} }),
    },
    [
      [
        "the chart's values are not checked",
        { "app/cache.yaml": "size: 2\n", "app/config.yaml": SLOW },
        "partial",
        "checked",
      ],
      ["the plugin's input is not checked", { "app/secret.enc.yaml": object("v1", "Secret", "db", {}) }, "partial"],
    ],
  );
});

describe("a kustomization that has never built", () => {
  const base = {
    "app/kustomization.yaml": kustomization({ resources: ["config.yaml"], patches: [{ path: "patch.yaml" }] }),
    "app/config.yaml": FAST,
    "app/patch.yaml": configMap("absent", { a: "1" }),
  };
  expectStatuses(base, [
    ["its resource is checked without the patches", { "app/config.yaml": SLOW }, "partial"],
    ["its patch is not checked", { "app/patch.yaml": configMap("absent", { a: "2" }) }, "unchecked"],
    ["it does not taint a change elsewhere", { "other.yaml": FAST }, "checked"],
  ]);

  test("a whole run lists its files", async () => {
    expect(statusesOf(await lintFiles(base))).toEqual({
      "app/kustomization.yaml": "unchecked",
      "app/patch.yaml": "unchecked",
    });
  });
});

describe("a release of a remote chart in an overlay", () => {
  const release = (spec: object) =>
    helmRelease({ chart: { spec: { chart: "web", sourceRef: { kind: "HelmRepository", name: "charts" } } }, ...spec });
  expectStatuses(
    {
      "base/kustomization.yaml": kustomization({ resources: ["release.yaml", "charts.yaml", "config.yaml"] }),
      "base/release.yaml": release({}),
      "base/charts.yaml": fluxSource("HelmRepository", "charts", { url: "https://charts.example.com" }),
      "base/config.yaml": FAST,
      "prod/kustomization.yaml": kustomization({ resources: ["../base"], patches: [{ path: "image.yaml" }] }),
      "prod/image.yaml": helmRelease({ values: { tag: "1" } }),
    },
    [
      [
        "the patch of its values is unchecked, and the object beside it is checked",
        { "prod/image.yaml": helmRelease({ values: { tag: "2" } }), "base/config.yaml": SLOW },
        "unchecked",
        "checked",
      ],
      [
        "so is a patch that is dropped",
        { "prod/kustomization.yaml": kustomization({ resources: ["../base"] }) },
        "unchecked",
      ],
    ],
  );
});

describe("a chart that an Application deploys", () => {
  const dependencies = [{ name: "cache", version: "1.0.0", repository: "https://charts.example.com" }];
  const values = (rest: string) => `replicaCount: 2\nautoscaling: false\n${rest}`;
  expectStatuses(
    {
      ...chartIn("chart", { dependencies }),
      "chart/values-prod.yaml": "replicaCount: 3\n",
      "app.yaml": application({ source: { path: "chart", helm: { valueFiles: ["values-prod.yaml"] } } }),
    },
    [
      ["its values are checked", { "chart/values-prod.yaml": "replicaCount: 4\n" }, "checked"],
      ["the file that overrides its options is checked", { "chart/.argocd-source.yaml": "helm: {}\n" }, "checked"],
      ["its README is unrelated", { "chart/README.md": "# Web\n" }, "unrelated"],
      ["a deleted template is checked", { "chart/templates/hpa.yaml": null }, "checked"],
      [
        "the values of its missing dependency are not",
        { "chart/values.yaml": values("cache: {size: 2}\n") },
        "partial",
      ],
      ["values that no Application names are not", { "chart/values-test.yaml": "replicaCount: 1\n" }, "unchecked"],
    ],
  );
});
