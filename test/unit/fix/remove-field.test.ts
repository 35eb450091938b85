import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { parse } from "yaml";
import { applyCut, cutFor } from "../../../src/fix/remove-field.js";
import { SyntaxTree } from "../../../src/manifest/syntax-tree.js";
import { documentText, pathsIn, SEEDED } from "../../support/yaml-arbitrary.js";

function remove(text, path) {
  const cut = cutFor(new SyntaxTree(text), path);
  return cut && applyCut(text, cut);
}

test.each([
  ["a line and its own comment", "a: 1\n# above\nk: 2 # beside\n# below\nb: 3\n", "a: 1\n# above\n# below\nb: 3\n"],
  ["a block", "k:\n- x # one\n\n- y\n\n# about b\nb: 3\n", "\n# about b\nb: 3\n"],
  ["a block scalar", "k: |\n  text\n  # more\nb: 3\n", "b: 3\n"],
  ["a key with no value", "k:\nb: 3\n", "b: 3\n"],
  ["the last line, with no line break", "a: 1\nk: 2", "a: 1"],
  ["the last line, with no CRLF", "a: 1\r\nk: 2", "a: 1"],
  ["the first in flow style", "{k: 1, a: 2}", "{a: 2}"],
  ["the middle in flow style", "{a: 1, k: [2, 3], b: 4}", "{a: 1, b: 4}"],
  ["the last in flow style", "{ a: 1, k: 2 }", "{ a: 1 }"],
  ["the only one in flow style", "{k: 1}", "{}"],
  ["the last in flow style, after a comment", "{\n  a: 1, # one\n  k: 2\n}", "{\n  a: 1, # one\n}"],
  ["the first in JSON", '{\n  "k": [],\n  "a": 1\n}\n', '{\n  "a": 1\n}\n'],
  ["the last in JSON", '{\n  "a": 1,\n  "k": []\n}\n', '{\n  "a": 1\n}\n'],
  ["the last in minified JSON", '{"a":1,"k":[]}', '{"a":1}'],
])("cuts %s", (_, before, after) => {
  expect(remove(before, ["k"])).toBe(after);
});

test("the next key takes over the dash of a list item", () => {
  expect(remove("- k: 1\n  a: 2\n", [0, "k"])).toBe("- a: 2\n");
});

test("a block's only entry takes the parent with it, which would otherwise be null", () => {
  expect(remove("a: 1\nspec:\n  k: 2\n", ["spec", "k"])).toBe("a: 1\n");
});

test.each([
  ["is absent", "b: {j: 1}\n"],
  ["is shared through an alias", "a: &x {j: 0, k: 1}\nb: *x\n"],
  ["is shared through a merge", "b: &x {j: 0, k: 1}\nc: {<<: *x}\n"],
  ["holds an anchor that is used", "b: {j: 0, k: &x 1}\nc: *x\n"],
  ["is shared through a tagged merge", "b: &x {j: 0, k: 1}\nc:\n  !!merge <<: *x\n"],
  ["would uncover the value of a tagged merge", "a: &x {k: 1}\nb:\n  !!merge <<: *x\n  k: 2\n"],
  ["would uncover a merged value", "b: {<<: {k: 1}, k: 2}\n"],
  ["is written twice", "b: {k: 1, k: 2}\n"],
])("offers no cut for a field that %s", (_, text) => {
  expect(remove(text, ["b", "k"])).toBeUndefined();
});

test("a cut removes the field and nothing else", () => {
  fc.assert(
    fc.property(documentText, fc.nat(), (text, pick) => {
      // Not the parser that cutFor checks itself with, and for JSON one that allows no stray comma.
      const read = isJson(text) ? JSON.parse : (source) => parse(source, { version: "1.1" });
      const expected = read(text);
      const parentOf = (path) => path.slice(0, -1).reduce((value, step) => value[step], expected);
      const fields = pathsIn(expected).filter(
        (path) => typeof path.at(-1) === "string" && Object.keys(parentOf(path)).length > 1,
      );
      fc.pre(fields.length > 0);
      const path = fields[pick % fields.length];
      delete parentOf(path)[path.at(-1)];
      const result = remove(text, path);
      expect(result).toBeDefined();
      expect(read(result)).toEqual(expected);
    }),
    SEEDED,
  );
});

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
