import fs from "node:fs";
import path from "node:path";
import { expect, test } from "@jest/globals";
import { APPLIER_NAMES } from "../../src/appliers/appliers.js";
import { BUILT_IN_RULES } from "../../src/rules/built-in.js";
import { lintIn } from "../support/cli.js";
import { PROJECT_ROOT } from "../support/paths.js";
import { layOutExample, ruleExamples, UNFILLED } from "../support/rule-examples.js";

// What only a server shows is found by test/rehearsal/examples.test.ts.
const staticallyWrong = ruleExamples("wrong").filter(({ example }) => !example.dryRun);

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

test.each(staticallyWrong)("$title is found", async ({ rule, example }) => {
  const { repo, request } = layOutExample(example);
  const { findings } = await lintIn(repo, request);
  expect(findings.map((finding) => finding.rule)).toContain(rule.id);
  expect(textsOf(findings)).not.toContainEqual(expect.stringMatching(UNFILLED));
});

test.each(ruleExamples("right"))("$title is clean", async ({ rule, example }) => {
  const { repo, request } = layOutExample(example);
  const { findings, summary } = await lintIn(repo, request);
  expect(findings.filter((finding) => finding.severity !== "notice" || finding.rule === rule.id)).toEqual([]);
  expect(summary.objects).toBeGreaterThan(0);
});

test.each(BUILT_IN_RULES.filter(({ claims, adviceFor }) => claims.length + Object.keys(adviceFor).length > 0))(
  "$id fills in its words under every applier",
  async ({ examples }) => {
    const { repo, request } = layOutExample(examples.wrong[0]);
    const reports = await Promise.all(APPLIER_NAMES.map((applier) => lintIn(repo, { ...request, applier })));
    const texts = textsOf(reports.flatMap(({ findings }) => findings));
    expect(texts).not.toHaveLength(0);
    expect(texts).not.toContainEqual(expect.stringMatching(UNFILLED));
  },
);

function textsOf(findings) {
  return findings.flatMap(({ message, help, related }) => [message, help, ...related.map((other) => other.message)]);
}
