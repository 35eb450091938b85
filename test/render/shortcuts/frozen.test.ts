// Parsed values are shared, so what edits an object on its way to a file must edit a copy.
import { expect, test } from "@jest/globals";
import { freezeParsedValues, resultsOf } from "../../support/shortcuts/spies.js";

const parseOnce = await freezeParsedValues();
const { applyFixes } = await import("../../../src/cli/apply-fixes.js");
const { lintIn } = await import("../../support/cli.js");
const { layOutExample, ruleExamples } = await import("../../support/rule-examples.js");

const EXAMPLES = ruleExamples("wrong");

test("no rule and no fix changes a parsed value", async () => {
  let fixed = 0;
  for (const { example } of EXAMPLES.filter((row, index) => row.rule !== EXAMPLES[index - 1]?.rule)) {
    const { repo, request } = layOutExample(example);
    fixed += applyFixes((await lintIn(repo, request)).findings, repo.root, true).fixed.length;
  }
  expect(fixed).toBeGreaterThan(10);
  expect(resultsOf(parseOnce).filter((value) => value?.kind && Object.isFrozen(value)).length).toBeGreaterThan(50);
});
