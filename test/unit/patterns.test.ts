import { expect, test } from "@jest/globals";
import { mayMatch } from "../../src/patterns.js";

test.each([
  ["^web-.*$", "web-eu", true],
  ["^web-.*$", "api-eu", false],
  ["^(?:web|api)-.*-v[0-9]+$", "api-eu-v2", true],
  ["^(?:web|api)-.*-v[0-9]+$", "api-eu-beta", false],
])("%s is run on %s", (pattern, text, matches) => {
  expect(mayMatch(pattern, text)).toBe(matches);
});

test.each([
  ["a repeated group", "^(a+)+b"],
  ["many repeats", `${"a*".repeat(12)}b`],
  ["many choices", `^${"(a|a)".repeat(40)}b`],
  ["many options", `^${"a?".repeat(40)}b`],
  ["a flag that only Go reads", "(?U)b"],
])("a pattern with %s is run by RE2, and gives the true result", (_, pattern) => {
  expect(mayMatch(pattern, "a".repeat(40))).toBe(false);
  expect(mayMatch(pattern, `${"a".repeat(40)}b`)).toBe(true);
});
