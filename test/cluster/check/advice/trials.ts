// A trial is one wrong example of a rule, and one way out that its help offers under one applier.
import { groupBy, memoize } from "../../../../src/collections.js";
import type { Finding } from "../../../../src/report/finding.js";
import type { Claim } from "../../../../src/rules/claims.js";
import type { Rule } from "../../../../src/rules/schema.js";
import { ruleExamples } from "../../../support/rule-examples.js";
import { isolate, type KubernetesObject } from "./examples.js";
import { type History, MANIFESTS, type Tool } from "./histories.js";
import { commandsIn, DELETE_THE_FIELD, type Steps, WAYS } from "./reading.js";

export interface Trial extends Steps {
  readonly title: string;
  readonly findings: readonly Finding[];
  readonly definitions: readonly KubernetesObject[];
  /** What is deployed before the help is followed: the example's base, or else the wrong manifests themselves. */
  readonly installed: KubernetesObject[];
  readonly claims: readonly Claim[];
}

/** ../handover/ and commands.test.ts follow the help of these, with real autoscalers and a chart's `crds/`. */
export function isProvenElsewhere({ id }: Rule): boolean {
  return id.includes("replicas") || id === "helm-crd-upgrade";
}

// The other rules are about files that cannot be read, or need a dry run or a snapshot to be found.
const ROWS = ruleExamples("wrong").filter(
  ({ rule, example }) =>
    !isProvenElsewhere(rule) &&
    !["invalid-manifest", "not-checked", "unreadable-file"].includes(rule.id) &&
    !(example.dryRun ?? example.snapshot ?? example.path),
);

/** Each way out needs a copy of the example to itself. */
const copyOf = memoize((row: number) => memoize((copy: number) => isolate(ROWS[row], `e${row}-${copy}`)));

export const findingsUnder = memoize((applier: Tool) => ROWS.map((_, row) => copyOf(row)(0).findingsUnder(applier)));

function helpOf(findings: readonly Finding[]): string {
  return findings.map(({ help }) => help).join("\n");
}

export const trialsUnder = memoize((applier: Tool): Trial[] => {
  const trials: Trial[] = [];
  for (const [row, found] of findingsUnder(applier).entries()) {
    const first = { example: copyOf(row)(0), applier, findings: found, help: helpOf(found) };
    for (const [copy, way] of WAYS.filter((candidate) => candidate.isOffered(first)).entries()) {
      const example = copyOf(row)(copy);
      const all = example.findingsUnder(applier);
      const findings = way === DELETE_THE_FIELD ? all.filter(({ fix }) => fix) : all;
      const steps = way.steps({ example, applier, findings, help: helpOf(findings) });
      // The other objects are only the evidence for a claim, and their controllers are not running.
      const isReported = ({ kind, metadata }: KubernetesObject) =>
        findings.some(
          ({ object }) => object.kind === kind && (!metadata.name || metadata.name.startsWith(object.name)),
        );
      trials.push({
        ...steps,
        title: `${ROWS[row].title}: ${way.title}`,
        findings,
        definitions: example.definitions,
        installed: (example.before ?? example.objects).filter(isReported),
        objects: steps.objects.filter(isReported),
        claims: example.claims,
      });
    }
  }
  return trials;
});

/** The help for a replace is to check the manifest under server-side apply, and then to move to that. */
function movedOffReplace(trials: readonly Trial[]): Trial[] {
  const { help } = findingsUnder("replace")
    .flat()
    .find(({ rule }) => rule === "replace-resets-field");
  const command = commandsIn(help)[0].replace("FILE", MANIFESTS);
  const first = help.includes("must force conflicts") ? `${command} --force-conflicts` : command;
  return trials.map((trial) => ({ ...trial, deploys: trial.deploys ?? [first, command] }));
}

export function trialsOf({ applier, installedBy, isFixAlone }: History): Trial[] {
  const trials = trialsUnder(applier).filter(({ needsSameApplier }) => !needsSameApplier || installedBy === applier);
  if (installedBy === "replace") return movedOffReplace(trials);
  // Argo CD is given the same scripts as kubectl, which are slow, so one example of each rule will do.
  if (applier === "argocd")
    return [...groupBy(trials, ({ findings }) => findings[0].rule).values()].map(([one]) => one);
  if (!isFixAlone) return trials;
  return trials
    .filter(({ findings }) => findings.every(({ fix }) => fix?.isSafe))
    .map((trial) => ({ ...trial, commandsBefore: [], commandsAfter: [], deploys: undefined }));
}
