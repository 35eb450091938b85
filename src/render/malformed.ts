// Finds documents that are meant to be Kubernetes objects, but give none, as when `apiVersion` is misspelt.
import { isBuiltInKindName } from "../kubernetes/kinds.js";
import { configuresTool, type Document, documentsOf, hasName } from "../manifest/document.js";
import { originIn } from "../manifest/origin.js";
import { isMapping, listAt, type Mapping, type Path, textAt, type Value } from "../manifest/value.js";
import type { SourceFile } from "../source/file.js";
import type { NotChecked } from "../units/not-checked.js";

/** `reason` completes "This object ...". */
interface Flaw {
  readonly path: Path;
  readonly reason: string;
}

export function malformedIn(file: SourceFile): NotChecked[] {
  return (mayHoldFlaw(file) ? documentsOf(file) : []).flatMap((document): NotChecked | [] => {
    const flaw = flawIn(document);
    return flaw ? { type: "malformed", origin: originIn(document, flaw.path), reason: flaw.reason } : [];
  });
}

function mayHoldFlaw({ text }: { text: string }): boolean {
  const words = ["apiVersion", "kind", "metadata"].filter((word) => text.includes(word));
  return words.length >= 2;
}

/** Matches the usual start of a complete object, which then need not be parsed. */
const COMPLETE = /^apiVersion: *\w.*\nkind: *\w+(?<!List)\nmetadata:\n {2}name: *["']?(?!null\b)\w/m;

export function flawIn(document: Document): Flaw | undefined {
  if (!mayHoldFlaw(document)) return undefined;
  // The search reads all of a long document, so it comes last if the value is at hand.
  if (document.isParsed && !flawOfDocument(document.value)) return undefined;
  return COMPLETE.test(document.text) ? undefined : flawOfDocument(document.value);
}

function flawOfDocument(value: Value): Flaw | undefined {
  if (!Array.isArray(value)) return flawOf(value, [], {});
  const isObject = (item: Value): boolean =>
    isMapping(item) && Boolean(item.apiVersion && item.kind) && hasName(item) && !configuresTool(item);
  return value.length > 0 && value.every(isObject)
    ? { path: [0, "kind"], reason: "is an item of a bare list, and not a document of its own" }
    : undefined;
}

/** Many tools have settings with some of these keys, so the rest of the document must show that it is an object. */
function flawOf(written: Value, path: Path, implied: Mapping): Flaw | undefined {
  if (!isMapping(written)) return undefined;
  const value = { ...implied, ...written };
  if (configuresTool(value)) return undefined;
  const [apiVersion = "", kind = ""] = [textAt(value, "apiVersion"), textAt(value, "kind")];
  const lacks = (field: string, beside: string): Flaw => ({ path: [...path, beside], reason: `has no \`${field}\`` });
  if (kind.endsWith("List") && Array.isArray(value.items)) {
    if (!apiVersion) return kind === "List" ? lacks("apiVersion", "kind") : undefined;
    const ofItems = { apiVersion, kind: kind.slice(0, -"List".length) };
    return listAt(value, "items")
      .map((item, index) => flawOf(item, [...path, "items", index], ofItems))
      .find(Boolean);
  }
  if (!hasName(value)) {
    const isCustomResource = /\.[a-z]+\/v\d/.test(apiVersion) && isMapping(value.spec);
    return apiVersion && kind && (isBuiltInKindName(kind) || isCustomResource)
      ? lacks("metadata.name", "kind")
      : undefined;
  }
  if (!apiVersion) return /^[A-Z]/.test(kind) ? lacks("apiVersion", "kind") : undefined;
  return !kind && /^v1$|\/v\d/.test(apiVersion) ? lacks("kind", "apiVersion") : undefined;
}
