// Decides whether a rejection is the manifest's fault. It is not if another tool edits the file before the deploy, or
// if the answer depends on how the cluster is configured.
import { shownField } from "../../check/secret-field.js";
import { isCustomKind } from "../../kubernetes/kinds.js";
import { isPlaceholder } from "../../manifest/placeholders.js";
import { childrenOf, stringsIn, type Value, valueAt } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { type Rejection, type Unverified, unverified } from "../observation.js";
import { shownReason } from "./shown-reason.js";
import { HOLDS_PLACEHOLDER } from "./special-cases.js";
import type { StatusCause } from "./status-causes.js";

/**
 * Rejections that depend on a cluster's configuration. From a throwaway cluster, they say nothing about the real one.
 */
const SETUP_DEPENDENT = /not in the valid range|not configured on this cluster|already allocated|feature.?gate/i;

/** Rejections for a missing object. The same change may add that object, but a dry run does not store it. */
const NEEDS_OTHER_OBJECT =
  /error looking up service account|no PriorityClass with name|RuntimeClass "[^"]*" not found|does not support dry run/;

export interface RejectionContext {
  readonly isThrowaway: boolean;
  /** The server accepted an earlier version of the object. */
  readonly wasAccepted: boolean;
}

export function classifyRejection(
  causes: readonly StatusCause[],
  manifest: Manifest,
  context: RejectionContext,
): (Rejection | Unverified)[] {
  const lacksField = causes.some(({ reason }) => reason.startsWith("Required value"));
  if (lacksField && !context.wasAccepted && looksLikePatch(manifest))
    return [unverified(manifest, "it is incomplete, and seems to be a patch for another object")];
  return causes.map((cause) => {
    const { path } = cause;
    const field = cause.field && shownField(manifest, path, cause.field);
    const reason = shownReason(cause.reason, manifest, field);
    if (isAboutPlaceholder(cause, manifest)) return unverified(manifest, HOLDS_PLACEHOLDER, path);
    const doubt = doubtAbout(cause, manifest, context);
    return !doubt && (context.isThrowaway ? SETUP_DEPENDENT : NEEDS_OTHER_OBJECT).test(cause.reason)
      ? unverified(manifest, `the answer, ${code(reason)}, depends on how a cluster is set up`, path)
      : { outcome: "rejected", manifest, path, field, reason, doubt };
  });
}

function doubtAbout(
  { reason }: StatusCause,
  manifest: Manifest,
  { isThrowaway }: RejectionContext,
): string | undefined {
  if (isThrowaway && reason.includes("port is not in the valid range"))
    return "A cluster that was given another range of node ports may accept it.";
  const mayBeGone =
    manifest.applySettings.isAssumed || valueAt(manifest.body, ["spec", "ttlSecondsAfterFinished"]) !== undefined;
  return manifest.groupKind === "Job.batch" && reason.endsWith("field is immutable") && mayBeGone
    ? "This holds only if the earlier Job still exists by then."
    : undefined;
}

function isAboutPlaceholder({ reason, value, path }: StatusCause, { groupKind }: Manifest): boolean {
  if (/immutable|not declared|unknown field|^Required|^Forbidden|duplicate|^Not found/i.test(reason)) return false;
  // `protocol: HTTP` is a mistake. But a word in capitals where a number or base64 belongs is a placeholder.
  const expectsOtherType = /^expected|cannot unmarshal|base64|quantit|must be of type/.test(reason);
  if (typeof value === "string") {
    const key = path.at(-1);
    const isQuotedKey = typeof key === "string" && reason.includes(`"${key}"`);
    return isQuotedKey ? isPlaceholder(key) : isPlaceholder(value) || (expectsOtherType && /^[A-Z]{3,}$/.test(value));
  }
  // Shell scripts in the object can look like placeholders too, so a nested one counts only if the server quotes it or,
  // in a custom resource, if it is the whole value.
  return stringsIn(value).some(
    (text) =>
      isPlaceholder(text) &&
      (reason.includes(JSON.stringify(text)) || (isCustomKind(groupKind) && /^(?:\$\{|\{\{).*\}$/.test(text))),
  );
}

/** Only a plain file can be a patch, because the output of Helm or Kustomize is deployed as it is. */
function looksLikePatch({ unit, file, kind, name, namespace, body }: Manifest): boolean {
  if (unit.type !== "plain") return false;
  const isNamedPatch = /(?:^|[^a-z])patch(?:es)?(?![a-z])/i.test(file);
  // A partial workload in kube-system usually patches an add-on, such as CoreDNS, that is not in the repository.
  const amendsAddOn =
    namespace === "kube-system" && "spec" in body && valueAt(body, ["spec", "selector"]) === undefined;
  const size = sizeOf(body.spec);
  return isNamedPatch || amendsAddOn || unit.named(kind, name).some((other) => sizeOf(other.body.spec) > 2 * size);
}

function sizeOf(value: Value | undefined): number {
  return childrenOf(value).reduce((sum, [, child]) => sum + 1 + sizeOf(child), 0);
}
