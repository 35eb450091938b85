import fs from "node:fs";
import path from "node:path";
import { expect, test } from "@jest/globals";
import { BUILT_IN_RULES } from "../../../src/rules/built-in.js";
import { PROJECT_ROOT } from "../../support/paths.js";
import { testExamplesOf } from "../../support/run-examples.js";

test("each file in rules/ is named after its rule", () => {
  const names = fs.readdirSync(path.join(PROJECT_ROOT, "rules")).sort();
  expect(names).toEqual(BUILT_IN_RULES.map(({ id }) => `${id}.yaml`));
});

test.each(BUILT_IN_RULES)("$id explains itself", ({ summary, description, examples }) => {
  expect(summary).toMatch(/^\S.*\.$/);
  expect(description).toMatch(/\w/);
  expect(examples.wrong).not.toHaveLength(0);
  expect(examples.right).not.toHaveLength(0);
});

testExamplesOf("unit");
