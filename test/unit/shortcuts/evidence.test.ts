// Without the shortcut, ssa-lint parses every document, and tries every rule on it.
import { expect, jest, test } from "@jest/globals";
import { changeOf, EXAMPLES, layOut } from "../../support/shortcuts/repositories.js";
import { contentOf, resultsOf, samplesOf, spyOnExports, withReplaced } from "../../support/shortcuts/spies.js";

const { writtenKind, mayBeManifest } = await spyOnExports("manifest/sniff", "writtenKind", "mayBeManifest");
const { Unit } = await import("../../../src/units/unit.js");
const { Claims } = await import("../../../src/rules/claims.js");
const { lintIn } = await import("../../support/cli.js");

const PLAIN = [
  [writtenKind, () => undefined],
  [mayBeManifest, () => true],
  [
    jest.spyOn(Unit.prototype, "mayHold"),
    function () {
      return this.documents();
    },
  ],
  [
    jest.spyOn(Unit.prototype, "mentioning"),
    function (kind) {
      return [...this.ofKind(kind)];
    },
  ],
  [
    jest.spyOn(Unit.prototype, "named"),
    function (kind, name) {
      return this.ofKind(kind).filter((other) => other.name === name);
    },
  ],
  [
    jest.spyOn(Claims.prototype, "fromItself"),
    function (entry, target) {
      return this.claimsOf(entry, target);
    },
  ],
];

test.each(samplesOf(changeOf(EXAMPLES, 30), 10))(
  "repository %# gives the same report when every document is parsed",
  async (change) => {
    const repo = layOut(change);
    for (const base of [undefined, "HEAD"]) {
      const lint = async () => contentOf(await lintIn(repo, { base }));
      jest.clearAllMocks();
      const report = await lint();
      expect(report.findings).not.toHaveLength(0);
      expect(resultsOf(writtenKind).filter(Boolean).length).toBeGreaterThan(5);
      expect(report).toEqual(await withReplaced(PLAIN, lint));
    }
  },
);
