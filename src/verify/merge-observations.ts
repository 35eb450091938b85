// Merges what a dry run or a snapshot showed into the problems that the rules found.
import { APPLIERS } from "../appliers/appliers.js";
import { isInstalledOnce } from "../check/chart-crd.js";
import { stepBeforeDeleting } from "../check/client-side-deletion.js";
import { type CheckContext, downgradeIfUncertain, type Problem, problemAt } from "../check/problem.js";
import { groupBy } from "../collections.js";
import { mayShowCredential } from "../credentials.js";
import { isCustomKind } from "../kubernetes/kinds.js";
import { isDeployTool } from "../kubernetes/managed-fields.js";
import { isAmongValues } from "../kubernetes/secrets.js";
import { startsWith, type Value, valueAt } from "../manifest/value.js";
import type { RuleSet } from "../rules/rule-set.js";
import { atMost } from "../rules/severity.js";
import { hasRealValues } from "../units/made-up-values.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { code, count, shellWord } from "../words.js";
import { isLeftAlone } from "./left-alone.js";
import type { ContestedField, Observation, Rejection, Unverified, VerifyResult } from "./observation.js";

export function mergeObservations(
  problems: readonly Problem[],
  verified: VerifyResult,
  context: CheckContext & { readonly hasBase: boolean },
): Problem[] {
  const { rules } = context;
  const { results, isLive, server, evidence = "server" } = verified;
  const byManifest = groupBy(problems, ({ manifest }) => manifest);
  const confirmed = new Map<Problem, Problem>();
  const added: Problem[] = [];
  for (const { observation, isOld } of results) {
    if (observation.outcome === "unknown" || isAllowedByDeployer(observation, context)) continue;
    const matches = (byManifest.get(observation.manifest) ?? []).filter((problem) => confirms(observation, problem));
    const isFailure = isLive && isCertainFailure(observation);
    for (const problem of matches.filter((match) => !confirmed.has(match))) {
      const manager =
        (observation.outcome !== "rejected" && !observation.isStandIn && observation.manager) || problem.manager;
      const message = `${problem.message} ${confirmationOf(observation, server)}`;
      // A predicted conflict is a new error by itself, so it stays one when it confirms a warning or an old finding.
      const isPredicted = evidence === "snapshot" && problem.outcome === "conflict" && isCertainFailure(observation);
      // The server used the repository's own CRD, so the field cannot belong to a newer schema.
      const breaksOwnCrd =
        problem.rule.id === "undeclared-field" &&
        isCustomKind(observation.manifest.groupKind) &&
        isCertainFailure(observation);
      const severity = isFailure || isPredicted || breaksOwnCrd ? "error" : problem.severity;
      confirmed.set(problem, {
        ...problem,
        isNew: problem.isNew || (isPredicted && !isOld),
        isLive: isFailure,
        severity,
        evidence,
        manager,
        message,
      });
    }
    if (matches.length === 0 && deservesFinding(observation)) {
      const problem = downgradeIfUncertain({ ...problemOf(observation, server, rules), evidence }, observation.doubt);
      const isAboutChange = context.hasBase && !isOld && needsEarlierVersion(observation);
      added.push({ ...problem, isNew: !isOld, isLive: isFailure, isAboutChange });
    }
  }
  return [
    ...problems.map((problem) => confirmed.get(problem) ?? problem),
    ...added,
    ...notCheckedNotices(verified, rules),
  ];
}

function isCertainFailure(observation: ContestedField | Rejection): boolean {
  const fails = observation.outcome === "rejected" ? !observation.doubt : observation.outcome === "conflict";
  const { unit } = observation.manifest;
  return (
    fails &&
    !unit.doubt &&
    !observation.manifest.applySettings.isGuess &&
    !observation.manifest.doubt &&
    hasRealValues(unit) &&
    !isInstalledOnce(observation.manifest)
  );
}

function confirms(observation: ContestedField | Rejection, { outcome, path = [], field }: Problem): boolean {
  const isSameKind =
    observation.outcome === outcome || (observation.outcome === "conflict" && outcome === "left-behind");
  if (!isSameKind || (observation.outcome !== "rejected" && observation.doubt)) return false;
  if (
    (observation.outcome === "left-behind" && !observation.manager) ||
    (field !== undefined && field === observation.field)
  )
    return true;
  if (path.length === 0) return observation.path.length === 0 || observation.field === ".metadata.resourceVersion";
  // A missing field is reported on its parent, and must not confirm a finding about one of its siblings.
  const isMissing = observation.outcome === "rejected" && observation.reason.startsWith("Required value");
  const isSameMissing = isMissing && startsWith(path, observation.path) && path.length > observation.path.length;
  if (isSameMissing && observation.field?.split(/\W/).includes(String(path[observation.path.length]))) return true;
  // The server may name an atomic field or a list where the rule names a part of it, or the other way round.
  return startsWith(observation.path, path) || (!isMissing && startsWith(path, observation.path));
}

/** Whether the observation gets a finding of its own. Some can only confirm a rule's finding. */
function deservesFinding(observation: ContestedField | Rejection): boolean {
  const { manifest } = observation;
  // The chart was rendered with values that ssa-lint made up, so the fault may lie in those.
  if (!hasRealValues(manifest.unit)) return false;
  return observation.outcome === "rejected" || (observation.manager !== undefined && !isInstalledOnce(manifest));
}

/** Whether the deployer avoids the fault, by recreating the object or by leaving the field alone. */
function isAllowedByDeployer(observation: ContestedField | Rejection, context: CheckContext): boolean {
  const { manifest } = observation;
  if (observation.outcome === "rejected")
    return manifest.applySettings.recreates === true && needsEarlierVersion(observation);
  return isLeftAlone(observation, context);
}

/** Whether it happens only to an object that exists already, and not to one that is created from the same manifest. */
function needsEarlierVersion(observation: ContestedField | Rejection): boolean {
  return observation.outcome === "rejected"
    ? /immutable|may not (?:change|be changed)|updates to|cannot change/.test(observation.reason)
    : observation.outcome === "left-behind";
}

function confirmationOf(observation: ContestedField | Rejection, server: string): string {
  if (observation.outcome === "rejected") return `Confirmed on ${server}, which answered ${code(observation.reason)}.`;
  if (observation.outcome === "left-behind") return `Confirmed on ${server}: ${code(observation.field ?? "")} stays.`;
  const { manager, isStandIn } = observation;
  const standIn = isStandIn ? `, with a stand-in for the write of ${code(manager ?? "")}` : "";
  const seen =
    observation.outcome === "reset" ? changeOf(observation) : `the apply conflicts with ${code(manager ?? "")}`;
  return `Confirmed on ${server}${standIn}: ${seen}.`;
}

function changeOf({ values, manifest, field = "" }: ContestedField): string {
  const isSensitive =
    manifest.kind === "Secret" || mayShowCredential(`${field} ${JSON.stringify(values)}`) || isAmongValues(field);
  if (!values || isSensitive) return "the value is replaced";
  const show = (value: Value | undefined): string => {
    if (value == null) return "nothing";
    const text = JSON.stringify(value);
    return Array.isArray(value) && text.length > 60
      ? count(value.length, "item")
      : code(text.length > 60 ? `${text.slice(0, 59)}…` : text);
  };
  return `it goes from ${show(values.live)} to ${show(values.next)}`;
}

function problemOf(observation: ContestedField | Rejection, server: string, rules: RuleSet): Problem {
  const { manifest, path, field, outcome } = observation;
  const shared = { evidence: "server", outcome, field } as const;
  if (outcome === "rejected") {
    const bindings = { server, reason: code(observation.reason), where: field ? ` at ${code(field)}` : "" };
    return problemAt(rules.get("apply-rejected"), manifest, path, { ...shared, bindings });
  }
  const { manager = "", writtenVia, isStandIn, isIntended } = observation;
  const rule = rules.get(`field-${outcome}`);
  const snippet = isDeployTool(manager) || isStandIn ? "takeBack" : undefined;
  const problem = problemAt(rule, manifest, path, {
    ...shared,
    manager,
    // Whether the real controller has written by now cannot be seen from here.
    severity: isIntended ? "notice" : isStandIn ? atMost(rule.severity, "warning") : rule.severity,
    snippet,
    bindings: {
      field: code(field ?? ""),
      manager: code(manager),
      owner: writtenVia ? `${code(manager)} (${writtenVia})` : code(manager),
      where: `${server === "the snapshot" ? "In" : "On"} ${server}${isStandIn ? ", after a stand-in for its write" : ""}`,
      change: changeOf(observation),
      command: forcedDeploy(manifest),
    },
  });
  // The rule's own advice is to delete the field from the manifest.
  const isToBeDeleted = outcome === "reset" && !snippet && valueAt(manifest.body, path) !== undefined;
  const step = isToBeDeleted ? stepBeforeDeleting(manifest, path) : undefined;
  return step ? { ...problem, help: `${problem.help} ${step}` } : problem;
}

function forcedDeploy({ applySettings, unit, file, sourceRoot }: Manifest): string {
  const { forceCommand } = APPLIERS[applySettings.applier];
  if (forceCommand) return forceCommand;
  const manager =
    applySettings.fieldManager === "kubectl" ? "" : ` --field-manager=${shellWord(applySettings.fieldManager)}`;
  const source =
    unit.type === "kustomize" ? `-k ${shellWord(sourceRoot)}` : `-f ${unit.type === "plain" ? shellWord(file) : "-"}`;
  return `kubectl apply --server-side --force-conflicts${manager} ${source}`;
}

/** Returns one `not-checked` notice for each reason, however many objects it applies to. */
function notCheckedNotices({ results, server, evidence }: VerifyResult, rules: RuleSet): Problem[] {
  const isUnverified = (observation: Observation): observation is Unverified => observation.outcome === "unknown";
  const unverified = results.map(({ observation }) => observation).filter(isUnverified);
  return [...groupBy(unverified, ({ reason }) => reason).values()].map(([first, ...others]) => {
    const { manifest, path, reason, lacksDefinition } = first;
    const more = new Set(others.map((other) => other.manifest).filter((other) => other !== manifest)).size;
    const what = `${titleOf(manifest)}${more > 0 ? ` and ${count(more, "other object")}` : ""}`;
    const details = {
      says: "dryRun",
      snippet: evidence ?? (lacksDefinition ? "nameCrd" : "dryRun"),
      evidence: evidence ?? "server",
      field: undefined,
      bindings: { what, server, reason },
    } as const;
    return problemAt(rules.get("not-checked"), manifest, path, details);
  });
}
