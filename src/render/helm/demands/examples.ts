// Makes up one value, from its name, its schema and the way in which the templates use it.
import { createHash } from "node:crypto";
import { isTruthy, listAt, type Path, textAt, type Value, valueAt } from "../../../manifest/value.js";
import { MADE_UP_WORD } from "../../../units/made-up-values.js";

/** Only such a value is ever made up. One that someone wrote down stays as it is. */

/** Each path has a number of its own, the same in every run, so that two made-up names or ports never clash. */
function numberOf(path: Path): number {
  return createHash("sha256").update(path.join(".")).digest().readUInt16BE() % 2000;
}

export function wordFor(path: Path): string {
  return `${MADE_UP_WORD}-${numberOf(path)}`;
}

export function countFor(path: Path): number {
  return /port$/i.test(String(path.at(-1))) ? 30_000 + numberOf(path) : 3;
}

export function scalarFor(path: Path): Value {
  const name = String(path.at(-1));
  if (/^(?:enabled?|create)$|^(?:accept|agree)/i.test(name)) return true;
  if (/(?:^p|P|_p)ort$|(?:^c|C|_c)ount$|[rR]eplicas$/.test(name)) return countFor(path);
  return textFor(path);
}

export function textFor(path: Path, format = ""): string {
  const name = `${String(path.at(-1))} ${format}`;
  const word = wordFor(path);
  if (/ur[li]\b|endpoint\b/i.test(name)) return `https://${word}.example.com`;
  if (/e-?mail\b/i.test(name)) return `${word}@example.com`;
  if (/host(?:name)?\b|domain\b|fqdn\b/i.test(name)) return `${word}.example.com`;
  // Charts often demand a least length for these.
  return /password\b|secret\b|key\b|token\b/i.test(name) ? word.padEnd(32, "x") : word;
}

/** The words that a schema offers for a value, if it offers any. */
export function choicesIn(schema: Value | undefined): Value[] {
  const single = ["const", "default"].map((key) => valueAt(schema, [key]) ?? null);
  return [...single, ...listAt(schema, "enum"), ...listAt(schema, "examples")].filter(isTruthy);
}

export function typeIn(schema: Value | undefined): string | undefined {
  const types = [textAt(schema, "type"), ...listAt(schema, "type").map((type) => textAt(type))];
  return types.find((type) => type !== undefined && type !== "null");
}

/** One piece of a regular expression: an escape, a class or a character, and how often it must occur. */
const PIECE = /(\\.|\[(?:\\.|[^\]])*\]|[^])(?:([?*])|\+|\{(\d+)(?:,\d*)?\})?\??/g;
const FOR_ESCAPE: Record<string, string> = { "\\d": "1", "\\w": "a", "\\S": "a", "\\s": " ", "\\b": "", ".": "a" };
const LONGEST_TEXT = 256;

/** A short text for a regular expression of the usual kind. The expression is never run here: Helm judges the result. */
export function textMatching(pattern: string): string {
  const firstOf = (alternatives: string): string => alternatives.split("|").find((each) => /[^$^]/.test(each)) ?? "";
  let flat = pattern.slice(0, 1000);
  const group = /(?<!\\)\((?:\?:)?((?:\\.|[^()\\])*)\)(?:([?*])|\+|\{(\d+)(?:,\d*)?\})?/;
  for (let round = 0; round < 50 && group.test(flat) && flat.length < 5000; round++)
    flat = flat.replace(group, (_, inner: string, optional?: string, times?: string) =>
      optional ? "" : firstOf(inner).repeat(Math.min(Number(times ?? 1), 16)),
    );
  const pieces = Array.from(firstOf(flat).matchAll(PIECE), ([, piece = "", optional, times]) => {
    if (optional === "?" || piece === "^" || piece === "$") return "";
    const first = piece.startsWith("[^") ? "a" : (/^\[(\\.|.)/.exec(piece)?.[1] ?? piece);
    return (FOR_ESCAPE[first] ?? first.slice(-1)).repeat(Math.min(Number(times ?? 1), LONGEST_TEXT));
  });
  return pieces.join("").slice(0, LONGEST_TEXT);
}
