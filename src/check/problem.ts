import { lazy } from "../collections.js";
import { deployerOf } from "../deployers/deployers.js";
import { managedReleaseOf } from "../deployers/helm-method.js";
import { pauseWordsOf } from "../deployers/pausing.js";
import type { ClusterVersion } from "../kubernetes/api-versions.js";
import { formatPath } from "../kubernetes/field-path.js";
import type { Origin } from "../manifest/origin.js";
import type { Path } from "../manifest/value.js";
import { bindingsOf } from "../rules/bindings.js";
import { type Bindings, fill } from "../rules/expression.js";
import type { RuleSet } from "../rules/rule-set.js";
import type { Rule } from "../rules/schema.js";
import { atMost, type Severity } from "../rules/severity.js";
import type { ObjectIndex } from "../scope/affected-objects.js";
import { applierOf } from "../units/apply-settings.js";
import { fieldOf, type Manifest } from "../units/unit.js";
import { code } from "../words.js";

export type Outcome = "conflict" | "reset" | "rejected" | "left-behind";

export type Evidence = "static" | "snapshot" | "server";

export interface RelatedLocation {
  /** Tracing costs a second parse, so it waits until the problem is known to be reported, and is done once. */
  readonly origin: () => Origin;
  readonly message: string;
}

/** What a check found in one object of one unit. The report merges the problems of one line and one rule into a finding. */
export interface Problem extends RelatedLocation {
  readonly rule: Rule;
  readonly severity: Severity;
  readonly help: string;
  readonly evidence: Evidence;
  /** The base did not have it. A problem is new until the comparison with the base shows otherwise. */
  readonly isNew: boolean;
  /** It is about the step from the base to the head, so it has no lasting line, and `--accept` can accept it. */
  readonly isAboutChange?: boolean;
  /** Where the base declares the object, if the change deletes that file. */
  readonly deletedAt?: () => Origin;
  /** Keeps apart the problems of one rule that share a line, as those of several deleted objects do. */
  readonly subject?: string;
  /** The user's own cluster refuses it, so the next deploy fails whether or not it is new. */
  readonly isLive?: boolean;
  readonly manifest?: Manifest;
  readonly path?: Path;
  readonly field?: string;
  /** The key of the list item that the problem is about, where `field` is the list. */
  readonly item?: string;
  readonly manager?: string;
  readonly outcome?: Outcome;
  /** It stays an error even where the applier is only a guess. */
  readonly holdsForAnyApplier?: boolean;
  readonly related?: readonly RelatedLocation[];
  /** Present if deleting the field is the fix. */
  readonly removal?: {
    readonly isSafe: boolean;
    readonly firstStep?: string;
    /** It is safe once another manager owns the replica count. */
    readonly needsOnlyHandover?: boolean;
  };
}

export function locationOf(manifest: Manifest, path: Path, message: string): RelatedLocation {
  return { origin: lazy(() => manifest.trace(path)), message };
}

export function adviceOf(rule: Rule, manifest: Manifest, bindings: Bindings, snippet?: string): string {
  const { applySettings } = manifest;
  const advice =
    rule.snippets[snippet ?? ""] ??
    adviceForRelease(rule, manifest) ??
    rule.adviceFor[applySettings.applier] ??
    rule.advice;
  return fill(
    advice.replace(/\$\{snippets\.(\w+)\}/g, (use, name: string) => rule.snippets[name]?.trim() ?? use),
    bindings,
  );
}

/** The rule's advice for a Helm release that a controller upgrades, if the object is in one. */
export function adviceForRelease(rule: Rule, manifest: Manifest): string | undefined {
  const release = managedReleaseOf(manifest);
  return release && rule.adviceFor[release.adviceKey];
}

export function messageVariables(manifest: Manifest, path: Path): Bindings {
  const { title, deploy } = applierOf(manifest);
  return {
    ...bindingsOf(manifest),
    field: code(formatPath(fieldOf(manifest, path))),
    pausing: pauseWordsOf(manifest),
    path: spellingsOf(path),
    applier: manifest.applySettings.title ?? title,
    deploy: deployerOf(manifest)?.deploy ?? deploy,
  };
}

/**
 * The forms of a field's path that commands in advice use. `open` and `close` wrap a JSON value in the path's keys, and
 * `managedFields` is its `fieldsV1` form.
 */
function spellingsOf(path: Path): Bindings {
  const steps = path.map((step) => String(step).replace(/[^\w.-]/g, "_"));
  return {
    name: steps.at(-1),
    dotted: `.${steps.join(".")}`,
    pointer: `/${steps.join("/")}`,
    quoted: steps.map((step) => `"${step}"`).join(" "),
    open: steps.map((step) => `"${step}":`).join("{"),
    managedFields: JSON.stringify(steps.reduceRight((inner, step) => ({ [`f:${step}`]: inner }), {})),
    close: "}".repeat(Math.max(0, steps.length - 1)),
  };
}

export interface Details extends Partial<Problem> {
  /** The key of the rule's message to use. The default is "default". */
  readonly says?: string;
  /** The key of a snippet of the rule to use in place of its advice. */
  readonly snippet?: string;
  readonly bindings?: Bindings;
}

/** Makes a problem from the rule's own message and advice. An empty path means the object as a whole. */
export function problemAt(
  rule: Rule,
  manifest: Manifest,
  path: Path,
  { says, snippet, bindings, ...details }: Details = {},
): Problem {
  const words = { ...messageVariables(manifest, path), ...bindings };
  return {
    rule,
    severity: rule.severity,
    evidence: "static",
    isNew: true,
    manifest,
    path,
    field: path.length > 0 ? formatPath(fieldOf(manifest, path)) : undefined,
    ...locationOf(
      manifest,
      path.length > 0 ? path : ["kind"],
      fill(rule.messages[says ?? "default"] ?? rule.summary, words).trimEnd(),
    ),
    help: adviceOf(rule, manifest, words, snippet),
    ...details,
  };
}

const GUESSED = "No deployer in this repository is seen to cover it, so the applier is a guess.";

/** Lowers an error to a warning, and says why, unless the object is certain to be deployed as it was rendered here. */
export function downgradeIfUncertain(problem: Problem, ownDoubt?: string): Problem {
  const { manifest, message, severity, holdsForAnyApplier } = problem;
  const doubt =
    ownDoubt ??
    manifest?.doubt ??
    manifest?.unit.doubt ??
    (manifest?.applySettings.isGuess && !holdsForAnyApplier ? GUESSED : undefined);
  if (!doubt && (!manifest?.unit.valuesOverride || manifest.unit.isDocumented)) return problem;
  return { ...problem, severity: atMost(severity, "warning"), message: doubt ? `${message} ${doubt}` : message };
}

export interface CheckContext extends ObjectIndex {
  readonly rules: RuleSet;
  readonly clusterVersion: ClusterVersion;
  /** The declarations of the same object for the same cluster, itself included. */
  readonly duplicatesOf: (manifest: Manifest) => readonly Manifest[];
}

/** Judges an object as it stands. */
export type ObjectCheck = (manifest: Manifest, context: CheckContext) => Problem[];

/** Judges the step from the base to the head. `before` is absent for an object that the change adds. */
export type ChangeCheck = (manifest: Manifest, before: Manifest | undefined, context: CheckContext) => Problem[];
