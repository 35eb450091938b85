import { expect, test } from "@jest/globals";
import { stringify } from "yaml";
import { chartIn, findingsIn, scaledAt } from "../../support/deployers.js";
import { appliersIn, MANIFESTS } from "../../support/steps.js";

const filesWith = (config) => ({
  ...MANIFESTS,
  ...chartIn("chart"),
  "on.yaml": "autoscaling: true",
  "skaffold.yaml": stringify({ apiVersion: "skaffold/v4beta11", kind: "Config", ...config }),
});
const helm = (release = {}) => ({ helm: { releases: [{ name: "web", chartPath: "chart", ...release }] } });
const overlay = (name) => ({ kustomize: { paths: [`app/${name}`] } });

test.each([
  [{}, ["plain files: kubectl-client"]],
  [
    { manifests: { rawYaml: ["k8s/*"] }, deploy: { kubectl: { flags: { apply: ["--server-side"] } } } },
    ["plain files: kubectl-ssa"],
  ],
  [{ deploy: overlay("prod") }, ["app/prod: kubectl-client"]],
  [{ manifests: helm() }, ["chart: kubectl-client"]],
  [{ deploy: helm() }, ["chart: helm4"]],
  [{ manifests: { rawYaml: ["k8s/*"] }, deploy: { cloudrun: {} } }, []],
  [
    { manifests: overlay("staging"), profiles: [{ name: "prod", manifests: overlay("prod") }] },
    ["app/prod: kubectl-client", "app/staging: kubectl-client"],
  ],
  [
    { manifests: overlay("staging"), profiles: [{ name: "e2e", manifests: overlay("prod") }] },
    ["app/staging: kubectl-client"],
  ],
])("%j deploys %j", async (config, appliers) => {
  expect(await appliersIn(filesWith(config))).toEqual(appliers);
});

const patch = { op: "add", path: "/deploy/helm/releases/0/valuesFiles/-", value: "on.yaml" };

test.each([
  [{ deploy: helm({ valuesFiles: ["on.yaml"] }) }, true],
  [{ deploy: helm({ valuesFiles: ["on.yaml"], setValues: { autoscaling: false } }) }, false],
  [{ deploy: helm({ overrides: { autoscaling: true }, setValueTemplates: { "image.tag": "{{.IMAGE_TAG}}" } }) }, true],
  [{ deploy: helm({ valuesFiles: [] }), profiles: [{ name: "prod", patches: [patch] }] }, true],
])("%j turns the autoscaler on: %s", async (config, isOn) => {
  expect((await findingsIn(filesWith(config))).includes(scaledAt("chart/templates/web.yaml"))).toBe(isOn);
});
