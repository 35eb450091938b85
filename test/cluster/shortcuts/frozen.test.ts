// Parsed values are shared, so what edits an object on its way to a server must edit a copy.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { freezeParsedValues, samplesOf } from "../../support/shortcuts/spies.js";

await freezeParsedValues();
const { useThrowaway } = await import("../../support/dry-run.js");
const { layOutExample, ruleExamples } = await import("../../support/rule-examples.js");

const throwaway = useThrowaway();
const EXAMPLES = ruleExamples("wrong");

test("no rehearsal changes a parsed value", async () => {
  const findings = [];
  for (const { example } of samplesOf(fc.constantFrom(...EXAMPLES), 6)) {
    const { repo, request } = layOutExample(example);
    findings.push(...(await throwaway.lint(repo, request)).findings);
  }
  expect(findings.filter(({ evidence }) => evidence === "server").length).toBeGreaterThan(2);
});
