// The readers of server messages, field paths and managedFields are in test/unit/verify/readers.test.ts.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { suppressionsIn } from "../../../src/check/suppressions.js";
import { jqCovers } from "../../../src/deployers/field-selectors.js";
import { hunksOf, nearestChange, textsAt } from "../../../src/github/diff.js";
import { documentsOf } from "../../../src/manifest/document.js";
import { EVERY, parsePattern } from "../../../src/manifest/field-pattern.js";
import { notCheckedIn } from "../../../src/render/files.js";
import { actionsIn, guardsAt } from "../../../src/render/helm/templates.js";
import { SourceFile } from "../../../src/source/file.js";
import { SEEDED } from "../../support/yaml-arbitrary.js";

const forAll = (...property) => fc.assert(fc.property(...property), { ...SEEDED, numRuns: 1000 });
const soup = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30, size: "max" });
const fileOf = (text) => SourceFile.fromText("a.yaml", text);
const KEYS = ["spec", "a-b", "tls.crt", "a,b", "x/y", "*"];

test("a field pattern is read back", () => {
  const formatStep = (step) => (step === EVERY ? "[*]" : /^[\w-]+$/.test(step) ? `.${step}` : `["${step}"]`);
  forAll(fc.array(fc.constantFrom(EVERY, ...KEYS), { minLength: 1 }), (steps) => {
    expect(parsePattern(steps.map(formatStep).join(""))).toEqual(steps);
  });
});

test("any text is a field pattern with no empty step, or none", () => {
  forAll(soup(".", ".a", "[", "]", "[*]", '"', '["b"]', " ", "\n"), (text) => {
    expect(parsePattern(text) ?? []).not.toContain("");
  });
});

test("a jq path covers what lies below it, and nothing beside it", () => {
  forAll(fc.array(fc.constantFrom(0, 3, ...KEYS), { minLength: 1 }), fc.constantFrom("", " | "), (path, joint) => {
    const expression = path.map((step) => `.[${JSON.stringify(step)}]`).join(joint);
    expect(jqCovers(expression, {}, [...path, "below"])).toBe(true);
    expect(jqCovers(expression, {}, [...path.slice(0, -1), "beside"])).toBe(false);
  });
});

test("any jq text still covers what its first alternative does", () => {
  forAll(soup(".", ".a", "[]", "|", ",", '"', "select(.a == 1)", "?", " ", "[0]", "f(x)"), (text) => {
    expect(jqCovers(text, { a: [1] }, ["a", 0])).toEqual(expect.any(Boolean));
    expect(jqCovers(`.a, ${text}`, { a: [1] }, ["a", 0])).toBe(true);
  });
});

test("a hunk gives the head's lines, whatever they hold", () => {
  const row = fc.tuple(fc.constantFrom("+", "-", " "), fc.constantFrom("", "a", "@@ -1 +9 @@", "+++ b", "\\ No"));
  forAll(fc.integer({ min: 1, max: 99 }), fc.array(row), (first, rows) => {
    const patch = [`@@ -1,2 +${first},2 @@ a`, ...rows.map((parts) => parts.join("")), "\\ No newline at end of file"];
    const kept = rows.filter(([mark]) => mark !== "-");
    const added = kept.flatMap(([mark], index) => (mark === "+" ? first + index : []));
    expect(hunksOf(patch.join("\n"))).toMatchObject([{ first, texts: kept.map(([, text]) => text), added }]);
  });
});

test("in any patch, the nearest change is a line of the diff", () => {
  forAll(soup("@@ -1 +3 @@", "@@", "\n", "\n+", "\n-", "\n ", "\r", "7"), fc.nat(9), (patch, goal) => {
    const diff = new Map([["a", hunksOf(patch)]]);
    const line = nearestChange(diff, "a", { first: 1, last: 99 }, goal);
    expect(line === undefined || textsAt(diff, "a", { first: line, last: line }).length === 1).toBe(true);
  });
});

test("a suppression in any text is on a line that names it, and never silences a line above", () => {
  const pieces = ["# ssa-lint-ignore a", "{{/* ssa-lint-ignore a */}}", "{{/*", "*/}}", "{{ if x }}", ", b", "k: |"];
  forAll(soup(...pieces, "k: v", "- ", "---", " ", "\n", "\n", "\r\n", "\r"), (text) => {
    const file = fileOf(text);
    const wrong = suppressionsIn(file).filter(
      ({ line, target }) =>
        !file.lineText(line).includes("ssa-lint-ignore") || target < line || target > file.lineCount,
    );
    expect(wrong).toEqual([]);
  });
});

test("the actions of any template are in order, and its guards start before their place", () => {
  forAll(soup("{{", "}}", "{{ if a }}", "{{- else }}", "{{ end }}", "/*", "*/", "-", '"', " ", "\n"), (text) => {
    const file = fileOf(text);
    const edges = actionsIn(file).flatMap(({ start, end }) => [start, end]);
    expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    expect(actionsIn(file).filter(({ start, end }) => !/^\{\{[^]*\}\}$/.test(text.slice(start, end)))).toEqual([]);
    const place = text.length >> 1;
    expect(guardsAt(file, place).filter(({ start }) => start >= place)).toEqual([]);
  });
});

test("any text after a manifest's header is parsed, or refused at a place in the file", () => {
  const pieces = ["&a ", "*a", "<<: ", "? ", "k: ", "- ", "[", "]", "{", "}", ",", '"', "\\'", "|", "!t ", "%", "\t"];
  forAll(soup(...pieces, "\n", "\n ", "\n---\n", "#", "\0", "__proto__: "), (rest) => {
    const file = fileOf(`apiVersion: v1\nkind: A\nmetadata: {name: a}\n${rest}`);
    expect(notCheckedIn(file).filter(({ origin }) => !(origin.start >= 0 && origin.start <= file.text.length))).toEqual(
      [],
    );
    expect(documentsOf(file).filter(({ start, text }) => !file.text.startsWith(text, start))).toEqual([]);
  });
});
