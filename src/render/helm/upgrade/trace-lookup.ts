// Finds the template line that prints a live object. No marker can, because the object's keys are not in the template.
import { type Origin, originAt } from "../../../manifest/origin.js";
import { isSamePath, type Mapping, type Path, valueAt } from "../../../manifest/value.js";
import type { SourceFile } from "../../../source/file.js";
import { actionsBetween, usesLookup } from "../template-text.js";

/** Undefined unless the path is that of `managedFields`, and the body has none because `lookup` found nothing. */
export function traceLiveObject(file: SourceFile, body: Mapping, path: Path): Origin | undefined {
  if (!isSamePath(path, ["metadata", "managedFields"]) || valueAt(body, path) !== undefined) return undefined;
  const printers = actionsBetween(file, 0, file.text.length);
  const serializers = printers.filter(({ text }) =>
    /\b(?:to|mustTo)(?:Yaml|YamlPretty|Json|PrettyJson|RawJson)\b/.test(text),
  );
  // A whole object is printed at the start of a line, and its metadata alone has that word in the action.
  const isWhole = ({ start, text }: { start: number; text: string }): boolean =>
    /\.metadata\b(?!\.)/.test(text) ||
    (!/\bn?indent\b/.test(text) &&
      file.text.slice(file.offsetOfLine(file.positionAt(start).line), start).trim() === "");
  const candidates = [
    serializers.filter((action) => isWhole(action) && usesLookup(file, action)),
    serializers.filter(isWhole),
    serializers.filter((action) => usesLookup(file, action)),
    printers.filter(isWhole),
  ].find(({ length }) => length > 0);
  const [action, another] = candidates ?? [];
  return (
    action && { ...originAt(file, action.start), keyEnd: action.end, end: action.end, isGuess: another !== undefined }
  );
}
