// Lists a kustomization's patches, and the kinds of object that each can change.
import { memoize } from "../../collections.js";
import { type Document, documentsOf } from "../../manifest/document.js";
import { textAt, type Value, valueAt } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import { isReadable } from "../files.js";
import { type KustomizationGraph, pathFrom } from "./graph.js";

export const PATCH_LISTS = ["patches", "patchesStrategicMerge", "patchesJson6902"];

export interface Patch {
  readonly document: Document;
  /** The only kind that it can select. Absent if it may select several. */
  readonly kind: string | undefined;
}

/** Many deployers give the same patch. */
const inlineFile = memoize((text: string) => SourceFile.fromText("", text));

/** The patches of one entry in one of the PATCH_LISTS of the kustomization in `folder`. */
export function patchesIn(entry: Value, folder: string, { revision }: KustomizationGraph): Patch[] {
  const written = textAt(entry) ?? textAt(entry, "path");
  const named = written === undefined ? undefined : revision.files.get(pathFrom(folder, written));
  const file = named ?? inlineFile(written ?? textAt(entry, "patch") ?? "");
  const target = valueAt(entry, ["target"]);
  return (isReadable(file) ? documentsOf(file) : []).filter(hasContent).map((document) => ({
    document,
    // A target's kind is a regular expression.
    kind: target ? /^\w+$/.exec(textAt(target, "kind") ?? "")?.[0] : document.kind,
  }));
}

export function hasContent({ text }: Document): boolean {
  return /^[ \t]*[^\s#]/m.test(text);
}
