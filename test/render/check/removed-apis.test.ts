import { describe, expect, test } from "@jest/globals";
import { headlines, lintIn, runCli } from "../../support/cli.js";
import { object } from "../../support/objects.js";
import { chartYaml, withOnly } from "../../support/render.js";
import { createFolder } from "../../support/repo.js";

const budget = (apiVersion) =>
  object("policy/v1 PodDisruptionBudget", "{name: web}", "spec: {maxUnavailable: 1}").replace("policy/v1", apiVersion);
const chartWith = (template, files = {}) =>
  createFolder({ "Chart.yaml": chartYaml(), "templates/a.yaml": template, ...files });

test.each([
  [[], 1],
  [["--kubernetes-version", "1.25"], 1],
  [["--kubernetes-version", "v1.24.17"], 0],
  [["--kubernetes-version", "1.3"], 2],
])("policy/v1beta1 with %j exits with %i", (flags, status) => {
  expect(runCli(createFolder({ "a.yaml": budget("policy/v1beta1") }), flags)).toMatchObject({ status });
});

test.each([
  ["extensions/v1beta1 Ingress", undefined, "error", "`networking.k8s.io/v1`"],
  ["extensions/v1beta1 PodSecurityPolicy", "1.20", "error", "`policy/v1beta1`"],
  ["policy/v1beta1 PodSecurityPolicy", undefined, "error", "delete the object"],
  ["flowcontrol.apiserver.k8s.io/v1beta1 FlowSchema", "1.27", "error", "`flowcontrol.apiserver.k8s.io/v1beta3`"],
  ["admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicy", undefined, "warning", "was assumed"],
  ["admissionregistration.k8s.io/v1beta1 ValidatingAdmissionPolicy", "1.34", "error", "Change `apiVersion`"],
])("%s on %s is one %s, and no gap", async (type, kubernetesVersion, severity, help) => {
  const report = await lintIn(createFolder({ "a.yaml": object(type, "{name: web}") }), { kubernetesVersion });
  expect(report).toMatchObject({ findings: [{ severity, help: expect.stringContaining(help) }], coverage: [] });
});

describe.each(["helm", "helm3"] as const)("under %s, a chart", (helm) => {
  const env = withOnly({ helm });
  const picks = (condition, yes, no) => budget(`{{ if ${condition} }}${yes}{{ else }}${no}{{ end }}`);
  const has = (api) => `.Capabilities.APIVersions.Has "${api}"`;

  test.each([
    picks(has("policy/v1beta1"), "policy/v1beta1", "policy/v1"),
    picks(has("policy/v1/PodDisruptionBudget"), "policy/v1", "policy/v1beta1"),
    picks('semverCompare ">=1.21-0" .Capabilities.KubeVersion.Version', "policy/v1", "policy/v1beta1"),
    picks('has "policy/v1beta1" .Capabilities.APIVersions', "policy/v1beta1", "policy/v1"),
  ])("may pick its version: %#", async (template) => {
    expect(headlines(await lintIn(chartWith(template), { env }))).toEqual([]);
  });

  test.each([
    ["1.20", "policy/v1", false],
    ["1.24", "autoscaling/v2beta2", true],
    ["1.24", "policy/v1beta1/PodSecurityPolicy", true],
    ["1.25", "policy/v1beta1", false],
    ["1.34", "apiregistration.k8s.io/v1", true],
  ])("learns whether %s serves %s", async (kubernetesVersion, api, isServed) => {
    const template = `{{ if ne (${has(api)}) ${isServed} }}{{ fail "wrong" }}{{ end }}\n${object("v1 Secret", "{name: a}")}`;
    expect(await lintIn(chartWith(template), { env, kubernetesVersion })).toMatchObject({
      findings: [],
      summary: { objects: 1 },
    });
  });
});

test("a removed version behind a chart's switch is found, unless the switch is there for old clusters", async () => {
  const behind = (name) =>
    chartWith(`{{- if .Values.${name} }}\n${budget("policy/v1beta1")}{{- end }}`, { "values.yaml": `${name}: false` });
  expect((await lintIn(behind("budget"))).findings).toMatchObject([{ rule: "removed-api", line: 2 }]);
  expect((await lintIn(behind("legacyBudget"))).findings).toEqual([]);
});
