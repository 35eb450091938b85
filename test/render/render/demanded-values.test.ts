import { execFileSync } from "node:child_process";
import { describe, expect, test } from "@jest/globals";
import { headlines, lintIn } from "../../support/cli.js";
import { aggregatedRole, autoscaler, deployment, lines } from "../../support/manifests.js";
import { chartYaml, under } from "../../support/render.js";
import { CLEAN_ENV, createChange, createFolder } from "../../support/repo.js";

const FAULT = "templates/role.yaml:5 error aggregated-clusterrole-rules";
const chartWith = (files) => ({ "Chart.yaml": chartYaml(), ...files });
const lintChart = (files) => lintIn(createFolder(chartWith(files)));
const withFault = (files) => ({ "templates/role.yaml": aggregatedRole({ rules: [] }), ...files });
const problems = (report) => headlines(report).filter((headline) => !headline.includes(" notice "));
const config = (value) => lines("apiVersion: v1", "kind: ConfigMap", "metadata: {name: web}", "data:", `  a: ${value}`);
const failUnless = (condition, message) => `{{- if not (${condition}) }}{{ fail "${message}" }}{{ end }}\n`;

describe("a chart is checked with made-up values when it demands", () => {
  test.each([
    ["a text", "host: ''", config('{{ required "no host" .Values.host }}'), "`host`"],
    ["a text in a pipeline", "db: {}", config('{{ .Values.db.url | required "needed" | quote }}'), "`db.url`"],
    ["its terms to be accepted", "terms: false", failUnless(".Values.terms", "Read the terms."), "`terms`"],
    ["one of two values", "{a: '', b: ''}", failUnless("or .Values.a .Values.b", "Give one."), "`a`"],
    ["both of two values", "{a: '', b: ''}", failUnless("and .Values.a .Values.b", "Give both."), "`a` and `b`"],
    ["one of some words", "mode: ''", failUnless('has .Values.mode (list "fast" "safe")', "Bad mode."), "`mode`"],
    ["a pattern", "id: ''", failUnless('regexMatch "^[0-9]{12}$" .Values.id', "Bad id."), "`id`"],
    ["a list", "zones: []", failUnless(".Values.zones", "Name a zone."), "`zones`"],
    [
      "a value that is passed to a helper",
      "db: {url: null}",
      '{{- define "address" }}{{ required "An address is missing." . }}{{ end }}\n' +
        config('{{ include "address" .Values.db.url }}'),
      "`db.url`",
    ],
    [
      "a value through a helper",
      "region: ''",
      '{{- define "region" }}{{ required "The region is missing." .Values.region }}{{ end }}\n' +
        config('{{ include "region" . }}'),
      "`region`",
    ],
  ])("%s", async (_, values, template, names) => {
    const report = await lintChart(withFault({ "values.yaml": values, "templates/demand.yaml": template }));
    expect(problems(report)).toEqual([FAULT]);
    expect(report.findings.find(({ severity }) => severity === "error").message).toContain(
      `made-up values for ${names}`,
    );
  });

  test("values in its schema", async () => {
    const schema = {
      required: ["tier", "port", "login"],
      properties: {
        tier: { enum: ["small", "large"] },
        port: { type: "integer", minimum: 1024, maximum: 2000 },
        account: { type: "string", pattern: "^[0-9]{12}$" },
        login: { $ref: "#/definitions/login" },
      },
      definitions: { login: { type: "object", required: ["user"], properties: { user: { minLength: 40 } } } },
    };
    const files = { "values.yaml": "account: ''", "values.schema.json": JSON.stringify(schema) };
    expect(problems(await lintChart(withFault(files)))).toEqual([FAULT]);
  });

  test("a subchart's value", async () => {
    const subchart = { "Chart.yaml": chartYaml("db"), "templates/a.yaml": config('{{ required "x" .Values.user }}') };
    expect(problems(await lintChart(withFault(under("charts/db", subchart))))).toEqual([FAULT]);
  });

  test("a value that a packed subchart names", async () => {
    const template = config('{{ required "Please set auth.user." .Values.auth.user }}');
    const source = createFolder({
      "Chart.yaml": chartYaml("db"),
      "values.yaml": "auth: {}",
      "templates/a.yaml": template,
    });
    execFileSync("helm", ["package", "."], { cwd: source.root, env: CLEAN_ENV });
    const files = { "charts/db-1.0.0.tgz": source.readBytes("db-1.0.0.tgz") };
    expect(problems(await lintChart(withFault(files)))).toEqual([FAULT]);
  });
});

test("a template that crashes on a missing value is reported, and its chart is checked all the same", async () => {
  const report = await lintChart(withFault({ "templates/a.yaml": config("{{ .Values.db.name | upper }}") }));
  expect(problems(report)).toEqual(["templates/a.yaml:5 warning render-failed", FAULT]);
});

test("a chart that refuses all values is reported as not rendered", async () => {
  const report = await lintChart(withFault({ "templates/stop.yaml": '{{ fail "This chart has moved." }}' }));
  expect(problems(report)).toEqual(["templates/stop.yaml:1 warning render-failed"]);
});

describe("a fault", () => {
  const demanded = (name) => `{{ required "needed" .Values.${name} }}`;
  const withContainer = (fields) => deployment().replace("name: main,", `name: main, ${fields},`);

  test.each([
    ["of a made-up value's type", deployment().replace("spec:\n", `spec:\n  minReadySeconds: ${demanded("wait")}\n`)],
    ["of a made-up quantity", withContainer(`resources: {limits: {memory: ${demanded("memory")} }}`)],
    ["in the keys of a made-up map", withContainer(`resources: {{ required "needed" .Values.sizes | toJson }}`)],
    [
      "of a label that the user would make fit the selector",
      deployment().replace("{labels: {app: web}}", `{labels: {app: ${demanded("app")} }}`),
    ],
    [
      "of a number that a function made of a made-up text",
      lines(
        "apiVersion: v1",
        "kind: Service",
        "metadata: {name: web}",
        "spec:",
        "  ports:",
        '    - port: {{ required "needed" .Values.listen | atoi }}',
      ),
    ],
  ])("%s is not reported", async (_, template) => {
    const report = await lintChart(withFault({ "values.yaml": "sizes: {}", "templates/web.yaml": template }));
    expect(problems(report)).toEqual([FAULT]);
  });

  test("that a custom rule sees in one field because of a made-up value in another is not reported", async () => {
    const rule = {
      id: "same-pair",
      summary: "Two keys differ.",
      advice: "Make them equal.",
      faults: [
        { target: ["ConfigMap"], field: ".data.a", when: "value != object.data.?b.orValue('')", says: "Differs." },
      ],
    };
    const lintWith = (value) =>
      lintChart({
        ".ssa-lint.yaml": "customRules: [lint]",
        "lint/same-pair.yaml": JSON.stringify(rule),
        "templates/config.yaml": `${config("one")}  b: ${value}\n  c: ${demanded("other")}\n`,
      });
    expect(problems(await lintWith(demanded("b")))).toEqual([]);
    expect(problems(await lintWith("two"))).toEqual([expect.stringMatching(/^templates\/config.yaml:5 \w+ same-pair/)]);
  });

  test("beside a made-up value is reported", async () => {
    const env = `env: [{name: A, value: "${demanded("a")}"}, {name: A, value: b}]`;
    expect(problems(await lintChart({ "templates/web.yaml": withContainer(env) }))).toEqual([
      "templates/web.yaml:8 error repeated-list-key",
    ]);
  });

  test("of setting a field that another manager owns is reported, whatever the value", async () => {
    const files = { "templates/web.yaml": deployment({ replicas: 2 }).replace("2", demanded("replicas")) };
    expect(problems(await lintChart({ ...files, "templates/hpa.yaml": autoscaler() }))).toEqual([
      "templates/web.yaml:5 error autoscaled-replicas",
    ]);
  });
});

describe("a change", () => {
  const selecting = (labels) => deployment().replaceAll("{app: web}", `{${labels} }`);
  const DEMANDED = 'app: {{ required "needed" .Values.app }}';
  const NEW_DEMAND = expect.stringMatching(/^templates\/web.yaml:\d error render-failed$/);
  const lintChange = (base, change) => lintIn(createChange(chartWith(base), change), { base: "main" });

  test("that demands what had a default fails the upgrade, but changes no selector", async () => {
    const base = { "values.yaml": "app: web", "templates/web.yaml": selecting(DEMANDED) };
    expect(problems(await lintChange(base, { "values.yaml": "app: ''" }))).toEqual([NEW_DEMAND]);
  });

  test("that demands what was written in the template does the same", async () => {
    const report = await lintChange(
      { "templates/web.yaml": deployment() },
      { "templates/web.yaml": selecting(DEMANDED) },
    );
    expect(problems(report)).toEqual([NEW_DEMAND]);
  });

  test("that adds a demanded value to a selector is reported", async () => {
    const change = { "templates/web.yaml": selecting(`${DEMANDED}, tier: {{ required "needed" .Values.tier }}`) };
    expect(problems(await lintChange({ "templates/web.yaml": selecting(DEMANDED) }, change))).toEqual([
      "templates/web.yaml:5 error immutable-field",
    ]);
  });

  test("that breaks a template of a chart with demands is an error", async () => {
    const base = { "templates/web.yaml": selecting(DEMANDED), "templates/a.yaml": config("one") };
    expect(problems(await lintChange(base, { "templates/a.yaml": config('{{ include "gone" . }}') }))).toEqual([
      "templates/a.yaml:5 error render-failed",
    ]);
  });
});
