import { expect, test } from "@jest/globals";
import { serveCharts } from "../../support/chart-server.js";
import { application, fluxSource, helmRelease, lintChange } from "../../support/deployers.js";
import { deployment, joinDocuments, reselected, volumeClaim } from "../../support/manifests.js";

const chart = (version, web, folder = "web") => ({
  [`${folder}/Chart.yaml`]: `{apiVersion: v2, name: ${folder.split("/").at(-1)}, version: ${version}}\n`,
  [`${folder}/templates/web.yaml`]: web,
});
const levelsIn = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`).sort();

test.each([
  ["1.4.2", "2.0.0", "warning"],
  ["0.9.0", "1.0.0", "warning"],
  ["v9.0.0", "v10.0.0-rc.1", "warning"],
  ["1.4.2", "1.5.0", "error"],
  ["0.1.0", "0.2.0", "error"],
  ["2.0.0", "1.0.0", "error"],
])("from %s to %s, a refused upgrade is a %s", async (from, to, severity) => {
  const report = await lintChange(chart(from, deployment()), chart(to, reselected()));
  expect(levelsIn(report)).toEqual([`${severity} immutable-field`]);
  expect(report.findings[0].message.includes("major version")).toBe(severity === "warning");
});

test("lost data, a lasting fault and another chart's break stay errors", async () => {
  const report = await lintChange(
    { ...chart("1.0.0", joinDocuments(deployment(), volumeClaim())), ...chart("1.0.0", deployment(), "other") },
    { ...chart("2.0.0", deployment({ replicas: "two" as never })), ...chart("1.0.1", reselected(), "other") },
  );
  expect(report.findings.map(({ severity }) => severity)).toEqual(["error", "error", "error"]);
});

test.each([
  ["2.0.0", "1.0.0", "warning"],
  ["1.0.1", "2.0.0", "error"],
])("a subchart's break under version %s of its parent, and its own %s, is a %s", async (parent, own, severity) => {
  const both = (outer, inner, web) => ({ ...chart(outer, "", "shop"), ...chart(inner, web, "shop/charts/web") });
  const report = await lintChange(both("1.0.0", "1.0.0", deployment()), both(parent, own, reselected()));
  expect(levelsIn(report)).toEqual([`${severity} immutable-field`]);
});

test.each([
  ["an Application", application({ source: { path: "web" } })],
  [
    "a HelmRelease",
    helmRelease({ chart: { spec: { chart: "./web", sourceRef: { kind: "GitRepository", name: "flux-system" } } } }),
  ],
])("the repository's own chart announces its break under %s too", async (_, deployer) => {
  const report = await lintChange(
    { "app.yaml": deployer, ...chart("1.0.0", deployment()) },
    chart("2.0.0", reselected()),
  );
  expect(levelsIn(report)).toEqual(["warning immutable-field"]);
});

test("a remote chart's new major version announces nothing, even if the chart that deploys it has one too", async () => {
  const server = await serveCharts({ "1.0.0": chart("1.0.0", deployment()), "2.0.0": chart("2.0.0", reselected()) });
  const url = `http://${server.host}/charts`;
  const release = (version) =>
    joinDocuments(
      fluxSource("HelmRepository", "charts", { url }),
      helmRelease({
        chart: { spec: { chart: "web", version, sourceRef: { kind: "HelmRepository", name: "charts" } } },
      }),
    );
  const app = (targetRevision) => application({ source: { repoURL: url, chart: "web", targetRevision } });
  try {
    for (const filesAt of [
      (version) => ({ "app.yaml": release(version) }),
      (version) => chart(version, app(version), "apps"),
    ]) {
      const report = await lintChange(filesAt("1.0.0"), filesAt("2.0.0"), { allowRemote: [url] });
      expect(levelsIn(report)).toEqual(["error immutable-field"]);
    }
  } finally {
    server.close();
  }
});
