import { expect, test } from "@jest/globals";
import { headlines, lintIn } from "../../support/cli.js";
import { object, widget, widgets } from "../../support/objects.js";
import { createChange, createFolder } from "../../support/repo.js";

const SHAPES = {
  required: ["shape"],
  properties: { shape: { type: "string", enum: ["round"] }, note: { type: "string" } },
};
const withRule = (rule) => widgets({ properties: SHAPES.properties, "x-kubernetes-validations": [{ rule }] });
const lintWith = (crd, files) => lintIn(createFolder({ "crd.yaml": crd, ...files }));

const webhook = object(
  "admissionregistration.k8s.io/v1 MutatingWebhookConfiguration",
  "{name: widgets}",
  "webhooks:",
  "  - name: widgets.example.com",
  "    admissionReviewVersions: [v1]",
  "    sideEffects: None",
  "    clientConfig: {service: {name: operator, namespace: default}}",
  "    rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets]}]",
);

test.each([
  ["a wrong choice", { "a.yaml": widget("shape: oval") }, ["a.yaml:5 error crd-validation"]],
  ["a missing field", { "a.yaml": widget("note: a") }, ["a.yaml:4 error crd-validation"]],
  ["a placeholder", { "a.yaml": widget("shape: ${SHAPE}") }, []],
  ["a patch", { "patch.yaml": widget("note: a") }, []],
  ["a misspelt field", { "a.yaml": widget("shap: round") }, ["a.yaml:5 error undeclared-field"]],
  ["a wrong type", { "a.yaml": widget("shape: 1") }, ["a.yaml:5 error wrong-type"]],
  [
    "a field that a webhook may set",
    { "a.yaml": widget("note: a"), "b.yaml": webhook },
    ["a.yaml:4 warning crd-validation"],
  ],
  [
    "a choice that another copy of the CRD has",
    { "a.yaml": widget("shape: oval"), "next/crd.yaml": widgets(SHAPES).replace('"round"', '"oval"') },
    ["a.yaml:5 warning crd-validation"],
  ],
])("%s", async (_, files, expected) => {
  expect(headlines(await lintWith(widgets(SHAPES), files))).toEqual(expected);
});

test.each([
  ["self.note == 'a'", []],
  ["self.note == 'a' || self.shape == 'square'", []],
  ["self.note == 'a' && self.shape == 'square'", ["a.yaml:4 error crd-validation"]],
])("the rule %s is judged only as far as a placeholder cannot decide it", async (rule, expected) => {
  const report = await lintWith(withRule(rule), { "a.yaml": widget("shape: round", "note: $NOTE") });
  expect([headlines(report), report.coverage]).toEqual([expected, []]);
});

test.each([
  [{ pattern: "^[a-z]+$" }, "PROJECT", 0],
  [{ enum: ["TCP"] }, "HTTP", 1],
  [{ enum: ["ROUND_ROBIN"], "x-kubernetes-validations": [{ rule: "self == 'a'" }] }, "ROUND_ROBIN", 1],
])("under %j, the word %s gives %i findings", async (keywords, word, count) => {
  const crd = widgets({ properties: { note: { type: "string", ...keywords } } });
  expect((await lintWith(crd, { "a.yaml": widget(`note: ${word}`) })).findings).toHaveLength(count);
});

test("a message never has the value", async () => {
  const crd = widgets({ properties: { note: { type: "string", pattern: "^a$" } } });
  const [{ message, help }] = (await lintWith(crd, { "a.yaml": widget("note: swordfish") })).findings;
  expect(message).toBe("The API server will refuse Widget `first`, because `.spec.note` must match the pattern `^a$`.");
  expect(help).not.toContain("swordfish");
});

test.each([
  [undefined, "warning"],
  ["1.29", "error"],
])("on Kubernetes %s, a stricter CRD gives an unchanged object a %s", async (kubernetesVersion, severity) => {
  const base = { "crd.yaml": widgets(SHAPES).replace('"round"', '"round","oval"'), "a.yaml": widget("shape: oval") };
  const report = await lintIn(createChange(base, { "crd.yaml": widgets(SHAPES) }), { base: "main", kubernetesVersion });
  expect(headlines(report)).toEqual([`a.yaml:5 ${severity} crd-validation`]);
});

test.each([
  ["edits a field", ["shape: round", "note: b"], ["a.yaml:6 error immutable-field"]],
  ["drops a field", ["shape: round"], ["a.yaml:4 error crd-validation"]],
  ["adds a field", ["shape: round", "note: a", "more: a"], ["a.yaml:7 warning crd-validation"]],
  ["puts a placeholder in a field", ["shape: round", "note: $NOTE"], []],
])("a change that %s of an immutable spec is one finding at most", async (_, fields, expected) => {
  const crd = withRule("self == oldSelf").replace('"note"', '"more":{"type":"string"},"note"');
  const repo = createChange(
    { "crd.yaml": crd, "a.yaml": widget("shape: round", "note: a") },
    { "a.yaml": widget(...fields) },
  );
  const lines = headlines(await lintIn(repo, { base: "main" }));
  expect(lines).toEqual(expected);
});

const TEN = "[0,1,2,3,4,5,6,7,8,9]";
const nested = (depth, inner) => (depth === 0 ? inner : nested(depth - 1, `${TEN}.all(i${depth}, ${inner})`));

test.each([
  ["a function that ssa-lint lacks", withRule("isSemver(self.note)"), "cannot evaluate `isSemver()`"],
  ["an expression that does not parse", withRule("self.("), "some of their syntax"],
  ["loops without end", withRule(nested(20, "true")), "too many steps"],
  ["a string that doubles", withRule(`[self.note]${".map(a, a + a)".repeat(60)}.size() == 0`), "too many steps"],
  ["a huge pattern", withRule(`self.note.matches('${"(a{1000})".repeat(500)}')`), "this use of `matches`"],
])("%s is skipped, and the coverage says so", async (_, crd, reason) => {
  const { findings, coverage } = await lintWith(crd, { "a.yaml": widget("note: aaaa") });
  expect(findings).toEqual([]);
  expect(coverage).toMatchObject([{ file: "a.yaml", status: "partial", reason: expect.stringContaining(reason) }]);
});

test("a pattern that would backtrack for ever gets its answer", async () => {
  const crd = widgets({ properties: { note: { type: "string", pattern: "^(a+)+$" } } });
  const report = await lintWith(crd, { "a.yaml": widget(`note: ${"a".repeat(5000)}b`) });
  expect(headlines(report)).toEqual(["a.yaml:5 error crd-validation"]);
});
