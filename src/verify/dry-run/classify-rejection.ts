// Not every refusal is the manifest's fault: the file may not be what reaches the cluster, or the cluster may differ.
import { isCustomKind } from "../../kubernetes/kinds.js";
import { shownSecretField } from "../../kubernetes/secrets.js";
import { isPlaceholder } from "../../manifest/placeholders.js";
import { childrenOf, type Value, valueAt } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { type Rejection, type Unverified, unverified } from "../observation.js";
import { shownReason } from "./shown-reason.js";
import { HOLDS_PLACEHOLDER } from "./special-cases.js";
import type { StatusCause } from "./status-causes.js";

/** These come from how a cluster is set up, and so say nothing when the cluster is a throwaway. */
const SETUP_DEPENDENT = /not in the valid range|not configured on this cluster|already allocated|feature.?gate/i;

/** On the user's cluster, what the same change adds is not there yet. */
const NEEDS_OTHER_OBJECT =
  /error looking up service account|no PriorityClass with name|RuntimeClass "[^"]*" not found|does not support dry run/;

export interface Circumstances {
  readonly isThrowaway: boolean;
  /** The server holds an earlier version of the object. */
  readonly wasAccepted: boolean;
}

export function classifyRejection(
  faults: readonly StatusCause[],
  manifest: Manifest,
  circumstances: Circumstances,
): (Rejection | Unverified)[] {
  const lacksField = faults.some(({ reason }) => reason.startsWith("Required value"));
  if (lacksField && !circumstances.wasAccepted && looksLikePatch(manifest))
    return [unverified(manifest, "it is incomplete, and seems to be a patch for another object")];
  return faults.map((fault) => {
    const { path } = fault;
    const field = manifest.kind === "Secret" && fault.field ? shownSecretField(fault.field) : fault.field;
    const reason = shownReason(fault.reason, manifest, field);
    if (isAboutPlaceholder(fault, manifest)) return unverified(manifest, HOLDS_PLACEHOLDER, path);
    const doubt = doubtAbout(fault, manifest, circumstances);
    return !doubt && (circumstances.isThrowaway ? SETUP_DEPENDENT : NEEDS_OTHER_OBJECT).test(fault.reason)
      ? unverified(manifest, `the answer, ${code(reason)}, depends on how a cluster is set up`, path)
      : { outcome: "rejected", manifest, path, field, reason, doubt };
  });
}

function doubtAbout({ reason }: StatusCause, manifest: Manifest, { isThrowaway }: Circumstances): string | undefined {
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
  // `protocol: HTTP` is a mistake, but a word in capitals where no word belongs is meant to be replaced.
  const wantsNoWord = /^expected|cannot unmarshal|base64|quantit|must be of type/.test(reason);
  if (typeof value === "string") {
    const key = path.at(-1);
    const isQuotedKey = typeof key === "string" && reason.includes(`"${key}"`);
    return isQuotedKey ? isPlaceholder(key) : isPlaceholder(value) || (wantsNoWord && /^[A-Z]{3,}$/.test(value));
  }
  // Variables' names and shell scripts look like placeholders too, so one further down must be the one that is meant.
  return textsIn(value).some(
    (text) =>
      isPlaceholder(text) &&
      (reason.includes(JSON.stringify(text)) || (isCustomKind(groupKind) && /^(?:\$\{|\{\{).*\}$/.test(text))),
  );
}

/** Only a loose file can be one: what a renderer puts out is deployed as it is. */
function looksLikePatch({ unit, file, kind, name, namespace, body }: Manifest): boolean {
  if (unit.type !== "plain") return false;
  const isNamedSo = /(?:^|[^a-z])patch(?:es)?(?![a-z])/i.test(file);
  // The cluster's own workloads are not in the repository.
  const amendsAddOn =
    namespace === "kube-system" && "spec" in body && valueAt(body, ["spec", "selector"]) === undefined;
  const size = sizeOf(body.spec);
  return isNamedSo || amendsAddOn || unit.named(kind, name).some((other) => sizeOf(other.body.spec) > 2 * size);
}

function sizeOf(value: Value | undefined): number {
  return childrenOf(value).reduce((sum, [, child]) => sum + 1 + sizeOf(child), 0);
}

function textsIn(value: Value | undefined): string[] {
  return typeof value === "string" ? [value] : childrenOf(value).flatMap(([, child]) => textsIn(child));
}
