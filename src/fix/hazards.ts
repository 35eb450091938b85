// Detects what makes it unsafe to delete a field from a file: SOPS encryption, YAML anchors and named templates.
import { isAlias, isMap, isScalar } from "yaml";
import { memoizeWeakly } from "../collections.js";
import { type Document, documentsOf } from "../manifest/document.js";
import { hasAliases } from "../manifest/parse.js";
import { isMapping, type Path, valueAt } from "../manifest/value.js";
import type { SourceFile } from "../source/file.js";

/**
 * Whether SOPS encrypts any document of the file. Its checksum (MAC) covers all documents, including the values that
 * are not encrypted, so any edit breaks decryption.
 */
export const isEncrypted = memoizeWeakly(
  (file: SourceFile): boolean =>
    file.text.includes("sops") &&
    documentsOf(file).some(
      (document) => document.text.includes("sops") && isMapping(valueAt(document.value, ["sops"])),
    ),
);

/** Whether an anchor, an alias or a merge key ties the field to another place in its document. */
export function isAliased(document: Document, path: Path): boolean {
  if (!hasAliases(document.text)) return false;
  const members = document.tree().walk(path);
  const last = members.at(-1);
  const isShared = members.some(
    ({ parent, value }) =>
      parent.anchor !== undefined ||
      isAlias(value) ||
      (isMap(parent) && parent.items.some(({ key }) => isScalar(key) && key.value === "<<")),
  );
  return isShared || /[\s[{,]&\S/.test(document.text.slice(last?.start, last?.end));
}

/**
 * Whether a Helm template has an anchor or a `define`, through which one line can be used in several places. A template
 * is not valid YAML, so only rendering it shows where.
 */
export const mayShareLines = memoizeWeakly(({ text }: SourceFile): boolean => /\s&[\w{]|\{\{-?\s*define\b/.test(text));
