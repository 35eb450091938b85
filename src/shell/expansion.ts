// Fills in the variables and the command substitutions of a word.
import type { ParameterExpansionPart, ParsedScript, Word, WordPart } from "unbash";
import { isKnown, UNKNOWN, unknown, type Words } from "./words.js";

/** A script can double a variable without end. */
const MAX_LENGTH = 20_000;

export interface Expander {
  /** A variable that is no array has one word. `@` is the script's arguments. */
  readonly valueOf: (name: string) => Words | undefined;
  readonly outputOf: (script: ParsedScript) => string;
  /** Whether `${NAME:-default}` gives the default when the variable is not known. */
  readonly takesDefaults: boolean;
}

/** An array, or a variable without quotes, can hold several words. */
export function wordsOf(word: Word, expander: Expander): Words {
  const { parts } = word;
  // Without quotes, `${NAME:-}` stands for optional flags.
  const optional = /^\$\{(\w+):?-\}$/.exec(word.text)?.[1];
  if (optional && expander.takesDefaults && !expander.valueOf(optional)) return [];
  const [first] = parts?.length === 1 && parts[0]?.type === "DoubleQuoted" ? parts[0].parts : (parts ?? []);
  const list = first && word.text.replaceAll('"', "").length <= first.text.length ? listOf(first, expander) : undefined;
  if (list) return list;
  const braces =
    parts?.findIndex(({ type, text }) => type === "BraceExpansion" && /^\{[\w./-]*(?:,[\w./-]*)+\}$/.test(text)) ?? -1;
  if (parts && braces >= 0) {
    const [before, after] = [joined(parts.slice(0, braces), expander), joined(parts.slice(braces + 1), expander)];
    return (parts[braces]?.text ?? "")
      .slice(1, -1)
      .split(",")
      .map((item) => before + item + after);
  }
  const isBare = parts?.some(({ type }) => type.endsWith("Expansion")) && !/["'\\]/.test(textOutsideExpansions(parts));
  const text = textOf(word, expander);
  return isBare ? text.split(/\s+/).filter(Boolean) : [text];
}

export function textOf({ parts, value }: Word, expander: Expander): string {
  return parts ? joined(parts, expander) : value;
}

function textOutsideExpansions(parts: readonly WordPart[]): string {
  return parts.flatMap(({ type, text }) => (type.endsWith("Expansion") ? [] : text)).join("");
}

function listOf(part: WordPart, { valueOf }: Expander): Words | undefined {
  if (part.type === "SimpleExpansion" && part.text === "$@") return valueOf("@") ?? [unknown("arguments")];
  if (part.type !== "ParameterExpansion" || part.prefix) return undefined;
  const { parameter, index, operation } = part;
  if (parameter !== "@" && index?.text !== "@") return undefined;
  const list = valueOf(parameter);
  // `${list[@]+"${list[@]}"}` is how a script spells an array that may be empty.
  if (operation?.type === "Default") return list ?? [];
  return list && !operation ? list : [unknown(parameter)];
}

function joined(parts: readonly WordPart[], expander: Expander): string {
  const texts = parts.map((part) => textOfPart(part, expander));
  return texts.reduce((sum, { length }) => sum + length, 0) > MAX_LENGTH ? UNKNOWN : texts.join("");
}

function textOfPart(part: WordPart, expander: Expander): string {
  switch (part.type) {
    case "DoubleQuoted":
      return joined(part.parts, expander);
    case "SimpleExpansion":
      return expander.valueOf(part.text.slice(1))?.join(" ") ?? unknown(part.text.slice(1));
    case "ParameterExpansion":
      return textOfParameter(part, expander);
    case "CommandExpansion":
      return part.script ? expander.outputOf(part.script) : UNKNOWN;
    default:
      return "value" in part ? part.value : UNKNOWN;
  }
}

function textOfParameter({ parameter, prefix, index, operation }: ParameterExpansionPart, expander: Expander): string {
  const words = expander.valueOf(parameter);
  const value = index && /^\d+$/.test(index.text) ? words?.[Number(index.text)] : words?.join(" ");
  if (prefix || (index && !/^(?:\d+|[@*])$/.test(index.text))) return UNKNOWN;
  if (!operation) return value ?? unknown(parameter);
  if (operation.type === "Default") {
    const isSet = value !== undefined && (value !== "" || !operation.operator.startsWith(":"));
    // An empty default only keeps `set -u` quiet, and the script expects the variable to be given.
    const hasDefault = expander.takesDefaults && operation.operand.value !== "";
    if (operation.operator.endsWith("?") || (value === undefined && !hasDefault)) return value ?? unknown(parameter);
    if (operation.operator.endsWith("+")) return isSet ? textOf(operation.operand, expander) : "";
    return isSet ? value : textOf(operation.operand, expander);
  }
  if (operation.type !== "Remove" || value === undefined || !isKnown(value)) return UNKNOWN;
  return withoutAffix(value, operation.operator, textOf(operation.operand, expander));
}

/** Knows the patterns that have a star at their far end or none, as in `${0%/*}`, `${path##*\/}` and `${file%.yaml}`. */
function withoutAffix(value: string, operator: string, pattern: string): string {
  const isSuffix = operator.startsWith("%");
  const literal = pattern.replace(isSuffix ? /\*$/ : /^\*/, "");
  if (/[*?[]/.test(literal) || !isKnown(literal)) return UNKNOWN;
  if (literal === pattern) {
    if (isSuffix) return value.endsWith(literal) ? value.slice(0, value.length - literal.length) : value;
    return value.startsWith(literal) ? value.slice(literal.length) : value;
  }
  const at = isSuffix === (operator.length === 1) ? value.lastIndexOf(literal) : value.indexOf(literal);
  if (at < 0) return value;
  return isSuffix ? value.slice(0, at) : value.slice(at + literal.length);
}
