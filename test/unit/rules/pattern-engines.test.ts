import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { matchesRulePattern, mayMatch } from "../../../src/patterns.js";
import { errorInExpression, evaluate } from "../../../src/rules/expression.js";

describe.each(["value.matches(key)", "matches(value, key)"])("%s", (expression) => {
  const run = (key, value) => evaluate(expression, { key, value });

  test("is a valid condition", () => {
    expect(errorInExpression(expression, "condition")).toBeUndefined();
  });

  test.each([
    ["(?i)^web$", "WEB", true],
    ["(?i)^web$", "API", false],
    ["^(?P<app>web)-", "web-eu", true],
    ["(?i)^[[:alpha:]]\\pL\\z", "aé", true],
  ])("reads RE2's %s on %s", (pattern, text, expected) => {
    expect(run(pattern, text)).toBe(expected);
  });

  test("finishes a pattern that would backtrack for years", () => {
    expect(run("^(a+)+b", "a".repeat(5000))).toBe(false);
    expect(run("^([a-z]+\\.?)+$", `${"a".repeat(5000)}\r😀`)).toBe(false);
    expect(run("^(a+)+b", `${"a".repeat(5000)}b`)).toBe(true);
  });

  test.each([
    ["^(?!kube-)(\\w|-)+$", "web", true],
    ["^(?!kube-)(\\w|-)+$", "kube-dns", false],
    ["^(\\w)+-\\1$", "a-a", true],
    ["^(\\w)+-\\1$", "a-b", false],
  ])("still runs JavaScript's %s on %s", (pattern, text, expected) => {
    expect(run(pattern, text)).toBe(expected);
  });

  // Each pattern repeats a group, which would otherwise send it to RE2.
  test.each([
    ["^(\\s)+$", "\u00a0", true],
    ["^(.)+$", "a\r", false],
    ["^(..)+$", "😀", true],
    ["^(\\pL)+$", "pL", true],
    ["^([[:alpha:]])+$", "a]", true],
    ["^(a{01})+$", "a", true],
  ])("keeps JavaScript's reading of %s, which RE2 reads differently", (pattern, text, expected) => {
    expect(run(pattern, text)).toBe(expected);
  });

  test("has no result for an invalid pattern, or for a value that is no string", () => {
    expect(run("(", "a")).toBeUndefined();
    expect(run("1", 1)).toBeUndefined();
  });
});

test.each([
  '["A"].exists(name, name.matches("(?i)a"))',
  '["A"].map(name, name.matches("(?i)a"))[0]',
  'cel.bind(name, "A", name.matches("(?i)a"))',
  '{"found": "A".matches("(?i)a")}.found',
  '{"name": false}.?other.orValue("A".matches("(?i)a"))',
  '"a.matches(b)".endsWith(".matches(b)")',
])("%s is true", (expression) => {
  expect(evaluate(expression, {})).toBe(true);
});

test("a rule's pattern that JavaScript accepts always gives JavaScript's result", () => {
  const pieces = String.raw`a b . - ^ $ | * + ? {2} {01} {,1} [ [^ ] [:alpha:] \s \S \d \w \W \b \B \pL \z \A \x61 \141 \\ 😀`;
  const textOf = (parts) => fc.array(fc.constantFrom(...parts), { maxLength: 5 }).map((list) => list.join(""));
  fc.assert(
    fc.property(textOf(pieces.split(" ")), textOf([..."aab1-]pLzA \n\r\vé\u00a0😀"]), (inner, text) => {
      const pattern = `^(${inner})+$`;
      let expected;
      try {
        expected = new RegExp(pattern).test(text);
      } catch {
        return;
      }
      expect(matchesRulePattern(pattern, text)).toBe(expected);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.each([
  ["(?i)^web$", "WEB", true],
  ["(?i)^web$", "api", false],
  ["^[[:alpha:]]+$", "web", true],
  ["^\\pL+\\z", "web", true],
  ["^(?!web)", "web", false],
  ["^(?!web)(a+)+b", "a".repeat(40), true],
  ["(", "web", true],
])("in a patch's target or a rebase rule, %s on %s gives %s", (pattern, text, expected) => {
  expect(mayMatch(pattern, text)).toBe(expected);
});
