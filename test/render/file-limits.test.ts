import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "@jest/globals";
import { LIMITS } from "../../src/limits.js";
import { formatJson } from "../../src/report/json.js";
import { formatMarkdown } from "../../src/report/markdown.js";
import { formatText } from "../../src/report/text.js";
import { headlines, lintIn, runCli } from "../support/cli.js";
import { aggregatedRole, joinDocuments, lines } from "../support/manifests.js";
import { PROJECT_ROOT } from "../support/paths.js";
import { createFolder } from "../support/repo.js";

const ROLE = aggregatedRole({ rules: [] });
const ROLE_FINDING = "role.yaml:5 error aggregated-clusterrole-rules";

const many = (length, textOf) => Array.from({ length }, (_, index) => textOf(index));
const widget = (spec, index = 0) =>
  lines("apiVersion: example.com/v1", "kind: Widget", `metadata: {name: w${index}}`, `spec: ${spec}`);
const list = (item, length) => `[${many(length, () => item).join(",")}]`;
const aliased = (value, times) => `{a: &a ${value}, b: ${list("*a", times)}}`;

test.each([
  ["lines", () => widget("{}") + "\n".repeat(LIMITS.fileEntries), `limit of ${LIMITS.fileEntries}`],
  ["documents", () => widget("{}") + "---\na\n".repeat(LIMITS.documents), `limit of ${LIMITS.documents}`],
  ["a long line", () => widget("x".repeat(LIMITS.documentBytes)), "a document larger than"],
  ["a long list", () => widget(list("1", LIMITS.documentEntries)), `limit of ${LIMITS.documentEntries}`],
  ["deep YAML", () => widget("[".repeat(1000) + "]".repeat(1000)), "nested deeper"],
  ["deep JSON", () => `{"apiVersion":"v1","kind":"A","a":${"[".repeat(50_000) + "]".repeat(50_000)}}`, "nested deeper"],
  ["aliases of a list", () => widget(aliased(list("1", 950), 950)), "aliases"],
  ["aliases of a long string", () => widget(aliased("x".repeat(100_000), 1000)), "aliases"],
  ["escaped apostrophes", () => widget(list(String.raw`"\'"`, 100)), "escaped apostrophe"],
])("past the limit with %s, the file is refused and the rest is checked", async (_, textOf, reason) => {
  const { findings } = await lintIn(createFolder({ "big.yaml": textOf(), "role.yaml": ROLE }));
  expect(findings).toMatchObject([
    { file: "big.yaml", rule: "unreadable-file", message: expect.stringContaining(reason) },
    { file: "role.yaml", severity: "error" },
  ]);
});

test.each([
  ["a long line", () => widget("x".repeat(LIMITS.documentBytes - 100))],
  ["a long list", () => widget(list("1", LIMITS.documentEntries - 10))],
  ["nesting", () => widget("[".repeat(LIMITS.nesting - 5) + "]".repeat(LIMITS.nesting - 5))],
  ["aliases", () => widget(aliased(list("1", 50), 50))],
])("within the limit with %s, the file is checked", async (_, textOf) => {
  expect((await lintIn(createFolder({ "big.yaml": textOf() }))).summary).toMatchObject({ objects: 1, notChecked: 0 });
});

test("the documents of a file share one allowance for aliases", async () => {
  const summaryOf = async (length) => {
    const documents = many(length, (index) => widget(aliased(list("1", 50), 50), index));
    return (await lintIn(createFolder({ "big.yaml": joinDocuments(...documents) }))).summary;
  };
  expect(await summaryOf(10)).toMatchObject({ objects: 10, notChecked: 0 });
  expect(await summaryOf(500)).toMatchObject({ objects: 0, notChecked: 500 });
});

test("very many findings are counted in full, and listed by urgency up to the limit", async () => {
  const notice = widget("{{ template }}");
  const roles = many(LIMITS.findings + 5, (index) => aggregatedRole({ name: `r${index}`, rules: [] }));
  const report = await lintIn(createFolder({ "big.yaml": joinDocuments(notice, ...roles), "role.yaml": ROLE }));
  const json = JSON.parse(formatJson(report));
  expect(json.summary).toMatchObject({ passed: false, errors: LIMITS.findings + 6, notices: 1, omitted: 6 });
  expect(json.findings.map(({ severity }) => severity)).toEqual(many(LIMITS.findings + 1, () => "error"));
  expect(headlines(json).at(-1)).toBe(ROLE_FINDING);
  for (const text of [formatText(report, { hasColour: false, width: 100 }), formatMarkdown(report)]) {
    expect(text).toContain(`Failed: ${LIMITS.findings + 6} errors`);
    // The notice only repeats the coverage, so it is not among them.
    expect(text).toContain("5 more findings counted, but not listed");
  }
});

const configMapOf = (name, length, value, annotations = "") =>
  lines(
    "apiVersion: v1",
    "kind: ConfigMap",
    `metadata: {name: ${name}, annotations: {${annotations}}}`,
    "data:",
    ...many(length, (index) => `  k${index}: ${value}`),
  );

test.each([
  ["one object", () => [configMapOf("a", LIMITS.faults + 1, 1)]],
  ["claims", () => [configMapOf("a", LIMITS.faults + 1, "x", "reflector.v1.k8s.emberstack.com/reflects: a/b")]],
  ["several objects", () => many(3, (index) => configMapOf(`c${index}`, LIMITS.faults / 2, 1))],
])("past the limit with the faults of %s, the file's check ends and says so", async (_, documentsOf) => {
  const report = await lintIn(createFolder({ "big.yaml": joinDocuments(...documentsOf()), "role.yaml": ROLE }));
  const { summary, findings } = JSON.parse(formatJson(report));
  expect(summary).toMatchObject({ errors: LIMITS.faults + 1, warnings: 1, notChecked: 1 });
  expect(findings.filter(({ rule }) => rule === "unreadable-file")).toMatchObject([
    { file: "big.yaml", message: expect.stringContaining(`more faults than the limit of ${LIMITS.faults}`) },
  ]);
  expect(headlines({ findings }).at(-1)).toBe(ROLE_FINDING);
});

test("an object past the end of a file's check is not looked up on a cluster either", async () => {
  const [faulty, late] = [configMapOf("a", LIMITS.faults + 1, 1), configMapOf("b", 1, "x")];
  const managedFields = [{ manager: "operator", operation: "Apply", fieldsV1: { "f:data": { "f:k0": {} } } }];
  const live = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "b", namespace: "default", managedFields } };
  const folder = createFolder({ "big.yaml": joinDocuments(faulty, late), "live.json": JSON.stringify(live) });
  const { snapshot } = await lintIn(folder, { paths: ["big.yaml"], snapshot: "live.json" });
  expect(snapshot).toMatchObject({ checked: 1, covered: 0 });
});

test("each of many references to one object is followed, if it claims a field of its own", async () => {
  const keys = many(30, (index) => `k${index}`);
  const secret = lines("apiVersion: v1", "kind: Secret", "metadata: {name: login}", "data:");
  const writerOf = (key) =>
    lines(
      "apiVersion: external-secrets.io/v1",
      "kind: ExternalSecret",
      `metadata: {name: ${key}}`,
      `spec: {target: {name: login, creationPolicy: Merge}, data: [{secretKey: ${key}}]}`,
    );
  const text = joinDocuments(secret + lines(...keys.map((key) => `  ${key}: ""`)), ...keys.map(writerOf));
  const { findings } = await lintIn(createFolder({ "login.yaml": text }));
  expect(findings.map(({ field }) => field)).toEqual(keys.map((key) => `.data.${key}`));
});

test("one copy that differs is found among thousands", async () => {
  const copies = [...many(2000, () => widget("{size: 1}")), widget("{size: 2}")];
  const { findings } = await lintIn(createFolder({ "big.yaml": joinDocuments(...copies) }));
  expect(findings).toMatchObject([{ rule: "object-declared-twice", line: expect.any(Number) }]);
  expect(findings[0].line).toBeGreaterThan(10_000);
});

describe("text built to make a pattern backtrack", () => {
  const broken = widget("[");
  test.each([
    ["comment marks", `${"# #".repeat(100)}\n${broken}`, "invalid-manifest"],
    ["blank lines", `${broken}b: |\n${" \n".repeat(140_000)}x`, "invalid-manifest"],
    ["dashes", broken + "- ".repeat(140_000), "invalid-manifest"],
    [
      "an open string",
      `{"apiVersion":"v1","kind":"A"}{"apiVersion":"v1","kind":"${'\\"'.repeat(500_000)}`,
      "invalid-manifest",
    ],
    [
      "a comment",
      `${ROLE}# ${"# generated ".repeat(100_000)}\n#\t${" ".repeat(500_000)}\n`,
      "aggregated-clusterrole-rules",
    ],
    [
      "a template's comment",
      `${ROLE}# ssa-lint-ignore x {{/*${"a".repeat(5_000_000)}\n`,
      "aggregated-clusterrole-rules",
    ],
  ])("with %s is read to its end", (_, text, rule) => {
    const { stdout, stderr } = runCli(createFolder({ "big.yaml": text }), ["--format=json"]);
    expect(stderr).toBe("");
    expect(JSON.parse(stdout).findings[0].rule).toBe(rule);
  });
});

test("docs/security.md states each limit", () => {
  const page = fs.readFileSync(path.join(PROJECT_ROOT, "docs/security.md"), "utf8");
  const stated = Array.from(page.matchAll(/^\| `(\w+)` \| ([\d,]+)( MiB)? \|/gm), ([, name, digits, unit]) => [
    name,
    Number(digits.replaceAll(",", "")) * (unit ? 2 ** 20 : 1),
  ]);
  expect(Object.fromEntries(stated)).toEqual(LIMITS);
});
