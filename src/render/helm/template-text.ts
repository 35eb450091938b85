// Searches the YAML text between a template's actions. No YAML parser can read a template.
import { textAt, type Value } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import type { TemplateKey } from "./markers.js";
import { type Action, actionsIn, isControl } from "./templates.js";

export function actionsBetween(file: SourceFile, from: number, to: number): Action[] {
  return actionsIn(file).filter((action) => action.start >= from && action.start < to && !isControl(action));
}

/** The offset at which a key's value ends: the next line of plain text that is not indented further. */
export function blockEnd({ file, start }: TemplateKey): number {
  const { line, column } = file.positionAt(start);
  for (let next = line + 1; next <= file.lineCount; next++) {
    const [, indent = "", first] = /^( *)(\S)?/.exec(file.lineText(next)) ?? [];
    const isInside =
      !first ||
      "{#".includes(first) ||
      indent.length >= column ||
      (indent.length === column - 1 && /^ *- /.test(file.lineText(next)));
    if (!isInside) return file.offsetOfLine(next);
  }
  return file.text.length;
}

/** Whether this part of a template can print anything. A key that is empty with these values may not be with others. */
export function mayPrint(file: SourceFile, from: number, to: number): boolean {
  const text = file.text.slice(from, to).replace(/\{\{[^]*?\}\}|#.*/g, "");
  return text.trim() !== "" || actionsBetween(file, from, to).length > 0;
}

export function usesLookup(file: SourceFile, { text }: Action): boolean {
  const variables = text.match(/\$\w+/g) ?? [];
  const sets = (action: Action): boolean => variables.some((name) => action.text.startsWith(`${name} `));
  return /\blookup\b/.test(text) || actionsIn(file).some((action) => sets(action) && /\blookup\b/.test(action.text));
}

/** Whether the key is the `else` of an `if` that tests the result of `lookup` and prints the same key from it. */
export function isLookupFallback({ file, start, key }: TemplateKey): boolean {
  const [condition, printed, otherwise] = actionsIn(file)
    .filter(({ end }) => end <= start)
    .slice(-3);
  if (!condition || !printed || otherwise?.text !== "else") return false;
  return (
    /^if (?:\$\w+|\(?lookup .*)$/.test(condition.text) &&
    [condition, printed].every((action) => usesLookup(file, action)) &&
    file.text.slice(condition.end, printed.start).trim() === `${key}:` &&
    file.text.slice(otherwise.end, start).trim() === ""
  );
}

export function keyIn(file: SourceFile, key: string, from: number, to: number): number[] {
  const spellings = [`${key}:`, `${key}":`];
  const found: number[] = [];
  for (let at = file.text.indexOf(key, from); at >= 0 && at < to; at = file.text.indexOf(key, at + 1)) {
    if (
      /[\s{},"]/.test(file.text.charAt(at - 1) || " ") &&
      spellings.some((spelling) => file.text.startsWith(spelling, at))
    )
      found.push(at);
  }
  return found;
}

/**
 * The offsets of the list items that can print this scalar: those that spell it out, or else those whose text before
 * `{{` matches the longest prefix of it.
 */
export function itemsPrinting(value: Value | undefined, file: SourceFile, from: number, to: number): number[] {
  const wanted = textAt(value) ?? JSON.stringify(value ?? null);
  const fits = [...file.text.slice(from, to).matchAll(/^( *)- +["']?(.*)/gm)].flatMap(
    ({ 1: indent = "", 2: item = "", index }) => {
      const [lead = "", action] = item.replace(/["']?(?: #.*)?\s*$/, "").split("{{");
      const isFit = action === undefined ? lead === wanted : wanted.startsWith(lead);
      return isFit ? { start: from + index + indent.length, score: lead.length + Number(action === undefined) } : [];
    },
  );
  const best = Math.max(1, ...fits.map(({ score }) => score));
  return fits.filter(({ score }) => score === best).map(({ start }) => start);
}
