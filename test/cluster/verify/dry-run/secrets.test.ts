import { expect, test } from "@jest/globals";
import { formatJson } from "../../../../src/report/json.js";
import { formatText } from "../../../../src/report/text.js";
import { MARKER, tracesIn } from "../../../support/broken-secrets.js";
import { useThrowaway } from "../../../support/dry-run.js";
import { CHART, object, widget, widgets, withContainer } from "../../../support/objects.js";

const throwaway = useThrowaway({ controllers: false });

const secret = (name: string, ...body: string[]) => object("v1 Secret", `{name: ${name}}`, ...body);

test("the server's rejections are shown without the values that they quote", async () => {
  const refused = {
    "base64.yaml": secret("a", `data: {word: ${MARKER}}`),
    "number.yaml": secret("b", "stringData: {word: 8675309}"),
    "map.yaml": secret("c", `stringData: {word: {a: ${MARKER}}}`),
    "text.yaml": secret("d", `stringData: word:${MARKER}`),
    "key.yaml": secret("e", `stringData: {"word=${MARKER}": ""}`),
    "no-space.yaml": secret("f", `stringData: {word:${MARKER}: x}`),
    "docker.yaml": secret("g", "type: kubernetes.io/dockerconfigjson", `stringData: {.dockerconfigjson: ${MARKER}}`),
    "misplaced.yaml": secret("h", `word: ${MARKER}`),
    "label.yaml": object("v1 Secret", `{name: i, labels: {a: "${MARKER}!"}}`, `stringData: {word: "${MARKER}!"}`),
    "config.yaml": object("v1 ConfigMap", "{name: a}", `data: {password: [${MARKER}]}`),
    "variable.yaml": withContainer("env: [{name: DB_PASSWORD, value: 8675309}]"),
    "widget.yaml": widget(`password: ${MARKER}`, "values:", `  token: ${MARKER}`),
  };
  const lowercase = { type: "string", pattern: "^[a-z]+$" };
  const values = { type: "object", additionalProperties: lowercase };
  const crd = widgets({ type: "object", properties: { password: lowercase, values } });
  const report = await throwaway.rehearse({ ...refused, "crd.yaml": crd });
  expect(tracesIn(formatText(report, { hasColour: false, width: Infinity }) + formatJson(report))).toEqual([]);
  const answered = report.findings.filter(({ evidence }) => evidence === "server");
  expect(new Set(answered.map(({ file }) => file))).toEqual(new Set(Object.keys(refused)));
  expect(answered.find(({ file }) => file === "widget.yaml")?.message).toMatch(/spec\.password.*should match/);
});

test("a validation rule's own message is shown without the value that it quotes", async () => {
  const rule = { rule: "false", messageExpression: "'too weak: ' + self.password" };
  const properties = { password: { type: "string", maxLength: 64 } };
  const crd = widgets({ type: "object", properties, "x-kubernetes-validations": [rule] });
  const { findings } = await throwaway.rehearse({ "crd.yaml": crd, "widget.yaml": widget(`password: ${MARKER}`) });
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining("too weak: …")]);
});

test("a line of a chart's value that became a key is hidden, but a key of the template is shown", async () => {
  const template = (name, ...more) => secret(name, "stringData:", `  conf: {{ .Values.${name} }}`, ...more);
  const report = await throwaway.rehearse({
    "chart/Chart.yaml": CHART,
    "chart/values.yaml": JSON.stringify({ outer: `a\n${MARKER}: b`, inner: `a\n  ${MARKER}: 1`, plain: "a" }),
    "chart/templates/outer.yaml": template("outer"),
    "chart/templates/inner.yaml": template("inner"),
    "chart/templates/plain.yaml": template("plain", "imutable: true"),
  });
  expect(tracesIn(formatText(report, { hasColour: false, width: Infinity }) + formatJson(report))).toEqual([]);
  expect(report.findings.map(({ field, evidence }) => `${field} ${evidence}`).sort()).toEqual([
    ".imutable server",
    ".stringData.… server",
    ".… server",
  ]);
});
