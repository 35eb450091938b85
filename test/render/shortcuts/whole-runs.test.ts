// A run with a base must report as new every finding that a whole run has at the head and not at the base.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { differenceOf, headlineOf } from "../../../scripts/history/difference.js";
import { createRepo } from "../../support/repo.js";
import { resultsOf, SEED, spyOnExports } from "../../support/shortcuts/spies.js";

const { candidateDeployers } = await spyOnExports("scope/candidate-deployers", "candidateDeployers");
const { lintIn } = await import("../../support/cli.js");
const { changeIn, GROUPS } = await import("../../support/shortcuts/projects.js");

/** To search for a miss, give another seed and more changes. */
const seed = Number(process.env.CHANGES_SEED ?? SEED);
const numRuns = Number(process.env.CHANGES_PER_GROUP ?? 4);

async function compare({ base, head, paths }) {
  const repo = createRepo(base);
  const findings = async (request = {}) => (await lintIn(repo, { paths, ...request })).findings;
  const wholeBase = await findings();
  repo.commit(head);
  const wholeHead = await findings();
  const { caused } = differenceOf({ wholeBase, wholeHead, change: [] });
  // Nothing can be missed then, so the third run is saved.
  if (caused.length === 0) return { caused, missed: [] };
  return differenceOf({ wholeBase, wholeHead, change: await findings({ base: "HEAD^" }) });
}

test(
  "a change to a generated repository misses nothing",
  async () => {
    const [caused, misses] = [[], []];
    for (const [index, group] of GROUPS.entries())
      for (const change of fc.sample(changeIn(group), { seed: seed + index, numRuns })) {
        const difference = await compare(change);
        caused.push(...difference.caused);
        const { edits, paths } = change;
        misses.push(...difference.missed.map((finding) => `${edits} in ${paths}: ${headlineOf(finding)}`));
      }
    expect(misses).toEqual([]);
    expect(caused.length).toBeGreaterThan(numRuns);
    expect(resultsOf(candidateDeployers).some(Boolean)).toBe(true);
  },
  numRuns * 60_000,
);
