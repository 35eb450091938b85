import { describe, expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { headlines } from "../../support/cli.js";
import {
  application,
  chartIn,
  deployedUnits,
  fluxSource,
  helmRelease,
  kustomization,
  lineOf,
  lintFiles,
  REPOSITORY,
  scaledAt,
} from "../../support/deployers.js";
import { joinDocuments, lines } from "../../support/manifests.js";
import { appSpec, CASCADES, claim, planOfChange, PRUNES } from "../../support/plan.js";

const URL = "https://charts.example.com";
const CHART = { repoURL: URL, chart: "argocd-apps", targetRevision: "2.0.5" };
const web = (autoscaling) => ({
  ...appSpec("web"),
  source: { repoURL: REPOSITORY, path: "web", helm: { valuesObject: { autoscaling } } },
});
const root = (helm, source = {}) => ({
  "root.yaml": application({ source: { ...CHART, helm, ...source }, ...PRUNES }, "root"),
});

const INSTALLERS = {
  "an Application's valuesObject": (values) => root({ valuesObject: values }),
  "an Application's values": (values) => root({ values: stringify(values) }),
  "an Application's valueFiles": (values) => ({
    "root.yaml": application({
      sources: [
        { ...CHART, helm: { valueFiles: ["$own/apps.yaml"] } },
        { repoURL: REPOSITORY, ref: "own" },
      ],
      ...PRUNES,
    }),
    "apps.yaml": stringify(values),
  }),
  "the values of an Application that installs them": ({ applications }) => {
    const sources = [
      { ...CHART, helm: { valueFiles: ["$own/apps.yaml"] } },
      { repoURL: REPOSITORY, ref: "own" },
    ];
    const apps = { ...appSpec(""), source: undefined, sources };
    return { "apps.yaml": stringify({ applications: { apps, ...applications } }) };
  },
  "a HelmRelease": (values) => ({
    "flux/kustomization.yaml": kustomization({ resources: ["apps.yaml"] }),
    "flux/apps.yaml": joinDocuments(
      fluxSource("HelmRepository", "argo", { url: URL }),
      helmRelease({
        chart: { spec: { chart: "argocd-apps", sourceRef: { kind: "HelmRepository", name: "argo" } } },
        values,
      }),
    ),
  }),
  helmCharts: (values) => ({
    "apps/kustomization.yaml": kustomization({
      helmCharts: [{ name: "argocd-apps", repo: URL, valuesFile: "values.yaml" }],
    }),
    "apps/values.yaml": stringify(values),
  }),
  "a chart that depends on it": (values) => ({
    "apps/Chart.yaml": stringify({
      apiVersion: "v2",
      name: "apps",
      version: "1.0.0",
      dependencies: [{ name: "argocd-apps", alias: "all", version: "2.0.5", repository: URL }],
    }),
    "apps/values.yaml": stringify({ all: values }),
  }),
  "a command": (values) => ({
    Makefile: `install:\n\thelm upgrade --install apps argocd-apps --repo ${URL} --values apps.yaml\n`,
    "apps.yaml": stringify(values),
  }),
  Terraform: (values) => ({
    "main.tf": lines(
      'resource "helm_release" "apps" {',
      'name = "apps"',
      `repository = "${URL}"`,
      'chart = "argocd-apps"',
      'values = [file("apps.yaml")]',
      "}",
    ),
    "apps.yaml": stringify(values),
  }),
  "a helmfile": (values) => ({
    "helmfile.yaml": stringify({
      repositories: [{ name: "argo", url: URL }],
      releases: [{ name: "apps", chart: "argo/argocd-apps", values: ["apps.yaml"] }],
    }),
    "apps.yaml": stringify(values),
  }),
};

describe.each(Object.entries(INSTALLERS))("the Applications that argocd-apps makes from %s", (_, install) => {
  const files = (autoscaling) => install({ applications: { web: web(autoscaling) } });

  test("are followed, and leave no gap", async () => {
    const report = await lintFiles({ ...chartIn("web"), ...files(true) });
    expect(deployedUnits(report)).toContain("web: argocd");
    expect(headlines(report)).toEqual([scaledAt("web/templates/web.yaml")]);
    expect(report.coverage).toEqual([]);
  });

  test("are compared with those of the base", async () => {
    const { findings } = await planOfChange({ ...chartIn("web"), ...files(false) }, files(true));
    expect(findings).toEqual(["error autoscaled-replicas Deployment/web web/templates/web.yaml"]);
  });
});

describe("the values of argocd-apps", () => {
  const template = { metadata: { name: "{{name}}" }, spec: appSpec("{{name}}") };
  const made = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "{{ .name }}" },
    spec: appSpec("{{ .name }}"),
  };
  const generators = [{ list: { elements: [{ name: "data" }] } }];
  const DATA = { "data/claim.yaml": claim("data") };

  test.each([
    ["a list", { applications: [{ name: "data", ...appSpec("data") }] }, ["data: argocd"]],
    ["an ApplicationSet", { applicationsets: { all: { generators, template } } }, ["data: argocd"]],
    ["itemTemplates", { itemTemplates: [{ items: [{ name: "data" }], template: made }] }, ["data: argocd"]],
    ["an entry that is turned off", { applications: { data: null } }, []],
    [
      "sync options",
      { applications: { data: appSpec("data", { syncPolicy: { syncOptions: ["ServerSideApply=true"] } }) } },
      ["data: argocd-ssa"],
    ],
  ])("can hold %s", async (_, valuesObject, units) => {
    const report = await lintFiles({ ...DATA, ...root({ valuesObject }) });
    expect(deployedUnits(report).filter((unit) => unit.startsWith("data"))).toEqual(units);
  });

  test.each([
    ["extensions", { extensions: { a: { sources: [] } } }, {}],
    ["a later major version", {}, { targetRevision: "3.0.0" }],
  ])("leave a gap for %s", async (_, more, source) => {
    const valuesObject = { applications: { data: appSpec("data") }, ...more };
    const { coverage } = await lintFiles({ ...DATA, ...root({ valuesObject }, source) });
    expect(coverage).toMatchObject([{ file: "root.yaml", status: "partial" }]);
  });

  test("are where a finding about an Application is", async () => {
    const { findings } = await lintFiles(root({ valuesObject: { applications: { gone: appSpec("gone") } } }));
    expect(findings.map(lineOf)).toEqual(["path: gone"]);
  });

  test("lose data when an Application with a finalizer leaves them", async () => {
    const files = (applications) =>
      root({ valuesObject: { applications: { kept: appSpec("kept"), ...applications } } });
    const base = { ...DATA, "kept/claim.yaml": claim("kept"), ...files({ data: { ...appSpec("data"), ...CASCADES } }) };
    expect((await planOfChange(base, files({}))).findings).toEqual(["error data-loss Application/data root.yaml"]);
  });
});
