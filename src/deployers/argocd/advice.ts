// How to tell Argo CD to leave a field alone, and how to drop a field without losing its live value.
import { groupOf } from "../../kubernetes/kinds.js";
import type { Path } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { pointerOf } from "../field-selectors.js";
import { scalar, snippet } from "../snippets.js";

export function ignoreDifferencesAdvice(
  { applySettings: { declaredBy }, groupKind, kind, name }: Manifest,
  path: Path,
): string {
  const pointer = scalar(pointerOf(path));
  const where = `${declaredBy?.isTemplate ? "the template of " : ""}${declaredBy?.title ?? "the Application"}`;
  return snippet(
    `Tell Argo CD to leave the field alone; your own later edits to it are then not synced either. Add this to ${where}, keeping the sync options that it has:`,
    [
      "spec:",
      "  ignoreDifferences:",
      `    - {group: ${scalar(groupOf(groupKind))}, kind: ${scalar(kind)}, name: ${scalar(name)}, jsonPointers: [${pointer}]}`,
      "  syncPolicy:",
      "    syncOptions: [RespectIgnoreDifferences=true]",
    ],
  );
}

/** Where automatic sync is set. An ApplicationSet would undo an edit to one of its Applications. */
export function syncPolicyOwnerOf({ applySettings: { declaredBy } }: Manifest): string {
  if (!declaredBy) return "the Application";
  const namespace = declaredBy.object?.namespace;
  return `${declaredBy.isTemplate ? "the template of " : ""}${declaredBy.title}${namespace ? ` (namespace ${code(namespace)})` : ""}`;
}

export function stepBeforeClientSideSync(manifest: Manifest, forgetCommand: string): string {
  return `A client-side sync would delete the live value too. So before you merge, pause automatic sync in ${syncPolicyOwnerOf(manifest)}, and take the field out of the record of the last apply, once in each cluster:\n${forgetCommand}\nThen merge, sync, and turn automatic sync back on.`;
}
