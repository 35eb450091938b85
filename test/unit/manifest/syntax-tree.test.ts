// Values come from js-yaml and positions from `yaml`. A finding is on the right line only while the two agree.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { parseValue } from "../../../src/manifest/parse.js";
import { SyntaxTree } from "../../../src/manifest/syntax-tree.js";
import { documentText, pathsIn, SEEDED } from "../../support/yaml-arbitrary.js";

test("every path of the value is found in the syntax tree, on its key", () => {
  fc.assert(
    fc.property(documentText, (text) => {
      const tree = new SyntaxTree(text);
      for (const path of pathsIn(parseValue(text))) {
        const members = tree.walk(path);
        expect(members).toHaveLength(path.length);
        const { start, keyEnd, index } = members.at(-1);
        expect(typeof path.at(-1) === "number" ? index : parseValue(text.slice(start, keyEnd))).toBe(path.at(-1));
      }
    }),
    SEEDED,
  );
});

test.each([
  ["an alias", "a: &x {k: 1}\nb: *x", "k: 1"],
  ["a merge", "a: &x {k: 1}\nb: {<<: *x}", "k: 1"],
  ["a key after a merge", "a: &x {k: 1}\nb: {<<: *x, k: 2}", "k: 2"],
  ["a key before a merge", "a: &x {k: 1}\nb: {k: 2, <<: *x}", "k: 1"],
  ["a list of merges", "b: {<<: [{j: 0}, {k: 1}, {k: 2}]}", "k: 1"],
  ["a tagged merge", "a: &x {k: 1}\nb:\n  k: 2\n  !!merge <<: *x", "k: 1"],
  ["a tagged merge that opens an anchored map", "a: &x {k: 1}\nb: &y\n  !!merge <<: *x", "k: 1"],
  ["a key after a tagged merge", "a: &x {k: 1}\nb: &y\n  !!merge <<: *x\n  k: 2", "k: 2"],
  ["a merge of a merge", "a: &x {<<: {k: 1}}\nb: {<<: *x}", "k: 1"],
  ["an anchor defined twice", "a: [&x {k: 1}, &x {k: 2}]\nb: *x", "k: 2"],
  ["a repeated key", "b:\n  k: 1\n  k: 2\n", "k: 2"],
  ["an under-indented bracket", "b:\n  j: [\n  x,\n  y\n  ]\n  k: 1\n", "k: 1"],
  ["an under-indented quote", 'b:\n  j: "x\ny"\n  k: 1\n', "k: 1"],
  ["an under-indented quote that holds a #", 'b:\n  j: "x #1\ny"\n  k: 1\n', "k: 1"],
  ["an under-indented bracket with an apostrophe in a comment", "b:\n  j: [ # it's a list\n  x]\n  k: 1\n", "k: 1"],
  [
    "an under-indented bracket with a # in quotes and in a comment",
    'b:\r\n  j: ["x #1", # "y"\r\n  z]\r\n  k: 1\r\n',
    "k: 1",
  ],
])("with %s, the key found is the one that gives the value", (_, text, written) => {
  const [, member] = new SyntaxTree(text).walk(["b", "k"]);
  expect(member && text.slice(member.start, member.end)).toBe(written);
  expect(parseValue(text).b.k).toBe(parseValue(written).k);
});

test("a walk stops at the last step that exists", () => {
  expect(new SyntaxTree("a: {b: 1}").walk(["a", "c", "d"])).toMatchObject([{ start: 0, keyEnd: 1 }]);
});
