// Before version 1, every helmfile was a template. Since then only a `.gotmpl` file is, and in any other file a
// template is text, except in some settings of a release. Nothing names the version, so the file has to show it.
import { Document } from "../../manifest/document.js";
import { rangesOf } from "../../manifest/split.js";
import { childrenOf, type Path, type Value } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { parseState } from "./yaml.js";

/** An escaped template, or a block that only a comment hides from YAML. */
const ONLY_IN_TEMPLATE = /\{\{-?\s*[`"]\s*\{\{|^\s*#.*\{\{-?\s*(?:if|range|with)\b/m;

/** The settings in which helmfile renders templates in any file. */
const RENDERED =
  /^hooks\/|^(?:releases|templates)\/[^/]*\/(?:(?:name|namespace|chart|version|labels|needs|hooks|postRendererArgs|\w+Template)\b|(?:values|secrets)\/\d+$)/;

/** A chart's values may hold templates for the chart or for an alert, but those do not use these. */
const OF_HELMFILE = /\{\{[^}]*(?:\b(?:env|requiredEnv|exec|readFile)\s|\.(?:Environment|StateValues)\b)/;

export function isOldTemplate(file: SourceFile): boolean {
  const { text } = file;
  if (!text.includes("{{")) return false;
  const documents = rangesOf(text).map((range) => new Document(file, 0, text.slice(...range), parseState));
  if (ONLY_IN_TEMPLATE.test(text.replace(/^\s*#.*\{\{-?\s*[`"].*/gm, "")) || documents.some(({ error }) => error))
    return true;
  // `.Values` may be the chart's. If it is, and is taken for helmfile's, the result is a gap and no false finding.
  const mayUseValues = !text.includes(".Release.");
  const isOld = (value: Value, path: Path): boolean =>
    typeof value === "string"
      ? !RENDERED.test(path.join("/")) &&
        (OF_HELMFILE.test(value) || (mayUseValues && /\{\{[^}]*\.Values\b/.test(value)))
      : childrenOf(value).some(([key, child]) => isOld(child, [...path, key]));
  return documents.some(({ value }) => isOld(value, []));
}
