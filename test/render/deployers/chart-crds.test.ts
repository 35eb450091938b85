import { expect, test } from "@jest/globals";
import { annotated, application, chartIn, lintChange } from "../../support/deployers.js";
import { crd } from "../../support/manifests.js";

const FILE = "web/crds/widgets.yaml";
const syncing = (...syncOptions) => ({
  "app.yaml": application({ source: { path: "web" }, syncPolicy: { syncOptions } }),
});

async function afterEditingCrd(files, annotations = {}) {
  const [before, after] = [crd(), crd({ property: "colour" })].map((text) => annotated(text, annotations));
  const report = await lintChange({ ...chartIn("web"), ...files, [FILE]: before }, { [FILE]: after });
  return { appliers: report.units().map(({ applier }) => applier), rules: report.findings.map(({ rule }) => rule) };
}

test("Helm does not upgrade a chart's CRD", async () => {
  expect((await afterEditingCrd({})).rules).toEqual(["helm-crd-upgrade"]);
});

test.each([
  ["argocd", [], {}],
  ["argocd-ssa", ["ServerSideApply=true"], {}],
  ["replace", ["Replace=true"], {}],
  ["replace", [], { "argocd.argoproj.io/sync-options": "Replace=true" }],
])("Argo CD upgrades it, as %s with options %j and annotations %j", async (applier, options, annotations) => {
  expect(await afterEditingCrd(syncing(...options), annotations)).toEqual({
    appliers: expect.arrayContaining([applier]),
    rules: [],
  });
});
