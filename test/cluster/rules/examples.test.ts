// Every rule is proven: its examples are replayed on a real server.
import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { groupKindOf, isCustomKind } from "../../../src/kubernetes/kinds.js";
import { useThrowaway } from "../../support/dry-run.js";
import { layOutExample, ruleExamples, UNFILLED } from "../../support/rule-examples.js";

const throwaway = useThrowaway();

async function replay(example) {
  const { repo, request } = layOutExample(example);
  return throwaway.lint(repo, request);
}

/** A rehearsal cannot see everything that stays behind. Such a rule has a test of its own. */
const hasOwnProof = (rule) => fs.existsSync(new URL(`left-behind/${rule.id}.test.ts`, import.meta.url));

/** A dry run applies one render of a chart twice. upgrades.test.ts and ../plan/ prove these rules with Helm itself. */
const OF_UPGRADES = ["helm-ownership", "live-object-printed", "version-in-immutable-field", "volatile-immutable-field"];

test.each(ruleExamples("wrong").filter(({ rule }) => !OF_UPGRADES.includes(rule.id)))(
  "$title is confirmed",
  async ({ rule, example }) => {
    const { findings } = await replay(example);
    const own = findings.filter((finding) => finding.rule === rule.id);
    expect(own).not.toHaveLength(0);
    // The server quotes regular expressions, which have question marks of their own.
    expect(own.flatMap(({ message, help }) => [message.split("which answered")[0], help])).not.toContainEqual(
      expect.stringMatching(UNFILLED),
    );

    const provable = own.filter(({ outcome }) => outcome && !(outcome === "left-behind" && hasOwnProof(rule)));
    const unproven = provable.filter(({ evidence }) => evidence !== "server");
    // What the server said instead is the best clue.
    expect(unproven.length > 0 ? findings.map(({ message }) => message) : []).toEqual([]);
  },
);

test.each(ruleExamples("right"))("$title applies twice", async ({ rule, example }) => {
  const { findings, summary } = await replay(example);
  const claimed = rule.claims.flatMap(({ target }) => target ?? []);
  const isMereEvidence = ({ object, help }) => {
    const groupKind = groupKindOf(object.apiVersion, object.kind);
    return help.includes("--crds") && isCustomKind(groupKind) && !claimed.includes(groupKind);
  };
  // Only the deployer has the key to an encrypted object, so the server never gets one.
  const objections = findings.filter(
    (finding) =>
      finding.evidence === "server" && !isMereEvidence(finding) && !finding.message.includes("encrypted with SOPS"),
  );
  expect(objections.map(({ message }) => message)).toEqual([]);
  expect(summary.objects).toBeGreaterThan(0);
});
