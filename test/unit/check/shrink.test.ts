import { expect, test } from "@jest/globals";
import { shrink } from "../../../src/check/shrink.js";

const ITEMS = Array.from({ length: 64 }, (_, index) => index);

test.each([[[0]], [[63]], [[5, 40]], [[1, 2, 62]]])("finds the needed items %j in few tests", async (needed) => {
  let tests = 0;
  const passes = async (part) => ++tests > 0 && needed.every((item) => part.includes(item));
  expect(await shrink(ITEMS, passes)).toEqual(needed);
  expect(tests).toBeLessThanOrEqual(12 * needed.length);
});

test("prefers the earlier of two items that would each do", async () => {
  expect(await shrink(ITEMS, async (part) => part.includes(9) || part.includes(50))).toEqual([9]);
});
