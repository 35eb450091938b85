import { expect, test } from "@jest/globals";
import { pairMoves } from "../../../src/source/moves.js";

const moves = (from, to) => pairMoves(from, to, String).map((pair) => pair.join(" "));

test("the tenants of a renamed folder keep their own copies", () => {
  expect(moves(["old/a/web.yaml", "old/b/web.yaml"], ["new/b/web.yaml", "new/a/web.yaml"])).toEqual([
    "old/a/web.yaml new/a/web.yaml",
    "old/b/web.yaml new/b/web.yaml",
  ]);
});

test("a near copy wins over one with the same name, and each is taken once", () => {
  expect(moves(["a/web.yaml", "a/api.yaml", "a/db.yaml"], ["b/web.yaml", "a/all.yaml"])).toEqual([
    "a/web.yaml a/all.yaml",
    "a/api.yaml b/web.yaml",
  ]);
});

test("ten times the tenants take ten times the steps", () => {
  const stepsFor = (length) => {
    let steps = 0;
    const [from, to] = ["old", "new"].map((top) => Array.from({ length }, (_, index) => `${top}/t${index}/web.yaml`));
    pairMoves(from, to, (path) => (steps++, path));
    return steps;
  };
  expect(stepsFor(1000)).toBeLessThanOrEqual(10 * stepsFor(100));
});
