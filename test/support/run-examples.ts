import { expect, test } from "@jest/globals";
import { APPLIER_NAMES } from "../../src/appliers/appliers.js";
import { BUILT_IN_RULES } from "../../src/rules/built-in.js";
import { lintIn } from "./cli.js";
import { type Project, projectFor } from "./projects.js";
import { layOutExample, ruleExamples, UNFILLED } from "./rule-examples.js";

/** Declares a test for each rule example that belongs to the project. */
export function testExamplesOf(project: Project): void {
  const isOurs = ({ path = "manifests.yaml", manifests, with: others }) =>
    projectFor({ ...others, [path]: manifests }) === project;

  // test/cluster/rules/examples.test.ts runs the examples that only a server shows to be wrong.
  const wrong = ruleExamples("wrong").filter(({ example }) => isOurs(example) && !example.dryRun);
  const right = ruleExamples("right").filter(({ example }) => isOurs(example));
  const rulesWithAdvice = BUILT_IN_RULES.filter(
    ({ claims, adviceFor, examples }) => isOurs(examples.wrong[0]) && claims.length + Object.keys(adviceFor).length > 0,
  );

  test.each(wrong)("$title is found", async ({ rule, example }) => {
    const { repo, request } = layOutExample(example);
    const { findings } = await lintIn(repo, request);
    expect(findings.map((finding) => finding.rule)).toContain(rule.id);
    expect(textsOf(findings)).not.toContainEqual(expect.stringMatching(UNFILLED));
  });

  test.each(right)("$title is clean", async ({ rule, example }) => {
    const { repo, request } = layOutExample(example);
    const { findings, summary } = await lintIn(repo, request);
    expect(findings.filter((finding) => finding.severity !== "notice" || finding.rule === rule.id)).toEqual([]);
    expect(summary.objects).toBeGreaterThan(0);
  });

  for (const { id, examples } of rulesWithAdvice) {
    test(`${id} fills in its messages under every applier`, async () => {
      const { repo, request } = layOutExample(examples.wrong[0]);
      const reports = await Promise.all(APPLIER_NAMES.map((applier) => lintIn(repo, { ...request, applier })));
      const texts = textsOf(reports.flatMap(({ findings }) => findings));
      expect(texts).not.toHaveLength(0);
      expect(texts).not.toContainEqual(expect.stringMatching(UNFILLED));
    });
  }
}

function textsOf(findings) {
  return findings.flatMap(({ message, help, related }) => [message, help, ...related.map((other) => other.message)]);
}
