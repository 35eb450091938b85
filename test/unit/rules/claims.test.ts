// An expression that fails as it runs is silently false, so each claim must be seen to fire.
import { expect, test } from "@jest/globals";
import { APPLIERS } from "../../../src/appliers/appliers.js";
import { checkClaim } from "../../../src/check/ownership.js";
import { renderStream } from "../../../src/render/plain.js";
import { BUILT_IN_RULES } from "../../../src/rules/built-in.js";
import { Claims } from "../../../src/rules/claims.js";
import { evaluate } from "../../../src/rules/expression.js";
import { RuleSet } from "../../../src/rules/rule-set.js";
import { SourceFile } from "../../../src/source/file.js";
import { casesIn } from "../../support/cases.js";

const BEYOND_REHEARSAL = casesIn("beyond-rehearsal.yaml").map(({ files }) => ({ manifests: files["all.yaml"] }));
const ruleSet = new RuleSet(BUILT_IN_RULES);

function claimsIn(rule, { manifests, platform, applier = "kubectl-ssa" }) {
  const applySettings = {
    applier,
    fieldManager: APPLIERS[applier].fieldManager,
    reason: "it was given",
    isAssumed: false,
  };
  const [unit] = renderStream(SourceFile.fromText("example.yaml", manifests), () => applySettings).units;
  const claims = new Claims([rule], platform, () => undefined);
  return unit.objectsInScope().flatMap((manifest) => claims.on(manifest));
}

const rows = BUILT_IN_RULES.flatMap((rule) =>
  rule.claims.map((spec, index) => ({ title: `${rule.id}, claim ${index + 1}`, rule, spec })),
);

test.each(rows)("$title gives a finding in a wrong example", ({ rule, spec }) => {
  const fired = [...rule.examples.wrong, ...BEYOND_REHEARSAL]
    .flatMap((example) => claimsIn(rule, example))
    .filter((claim) => claim.spec === spec && checkClaim(claim, ruleSet)?.rule === rule);
  expect(fired).not.toHaveLength(0);
  // The stand-in would fall back to a made-up value, and hide the fault.
  expect(fired.map(({ bindings }) => evaluate(spec.writes ?? "true", bindings))).not.toContain(undefined);
});
