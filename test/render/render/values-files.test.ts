import { expect, test } from "@jest/globals";
import { headlines, lintIn } from "../../support/cli.js";
import { statusesOf } from "../../support/coverage.js";
import { deployment } from "../../support/manifests.js";
import { chartYaml } from "../../support/render.js";
import { createChange, createFolder } from "../../support/repo.js";

const CHART = {
  "Chart.yaml": chartYaml(),
  "values.yaml": "env: []\nwait: 1\ntls: false\nissuer: ''\n",
  "templates/web.yaml":
    deployment()
      .replace("name: main,", "name: main, env: {{ toJson .Values.env }},")
      .replace("spec:\n", "spec:\n  minReadySeconds: {{ .Values.wait }}\n") +
    '{{- if and .Values.tls (not .Values.issuer) }}{{ fail "TLS needs an issuer." }}{{ end }}\n',
};
const REPEATED = "env: [{name: A, value: a}, {name: A, value: b}]\n";
const lintChart = (files) => lintIn(createFolder({ ...CHART, ...files }));
const lintChange = (base, change) => lintIn(createChange({ ...CHART, ...base }, change), { base: "main" });

test.each(["values-prod.yaml", "values/eu.yaml", "examples/small.yml", "ci/full.yaml"])(
  "%s is a variant",
  async (name) => {
    const report = await lintChart({ [name]: REPEATED });
    expect(headlines(report)).toEqual([expect.stringMatching(/ error repeated-list-key$/)]);
    expect(report.findings[0].message).toContain(name);
  },
);

test.each([
  ["another program's settings", "examples/agent.yaml", `${REPEATED}scrape: 1\nlisten: 2\n`],
  ["a chart's unit test", "tests/web-values.yaml", REPEATED],
  ["a layer that fails alone", "values-tls.yaml", "tls: true\n"],
  ["a value that a pipeline replaces", "values-prod.yaml", "wait: ${WAIT}\n"],
])("%s is no finding", async (_, name, text) => {
  expect(headlines(await lintChart({ [name]: text }))).toEqual([]);
});

test("a file that lacks what the chart demands gets made-up values", async () => {
  const report = await lintChart({
    "templates/demand.yaml": '{{ $_ := required "needed" .Values.issuer }}',
    "values-prod.yaml": REPEATED,
  });
  expect(report.findings.filter(({ severity }) => severity !== "notice").map(({ rule }) => rule)).toEqual([
    "repeated-list-key",
  ]);
});

test("a change to a values file is checked", async () => {
  const report = await lintChange({ "values-prod.yaml": "wait: 2\n" }, { "values-prod.yaml": "wait: 3\n" });
  expect(statusesOf(report)).toEqual({ "values-prod.yaml": "checked" });
  expect(report.summary.verdict).toBe("passed");
});

test("a change to a layer that fails alone is unchecked, and no finding", async () => {
  const report = await lintChange({ "values-tls.yaml": "tls: true\n" }, { "values-tls.yaml": "tls: true\nwait: 3\n" });
  expect(headlines(report)).toEqual([]);
  expect(statusesOf(report)).toEqual({ "values-tls.yaml": "unchecked" });
});

test("a change that breaks a values file's syntax is an error", async () => {
  const report = await lintChange({ "values-prod.yaml": "wait: 2\n" }, { "values-prod.yaml": "wait: [2\n" });
  expect(headlines(report)).toEqual(["values-prod.yaml:1 error render-failed"]);
});
