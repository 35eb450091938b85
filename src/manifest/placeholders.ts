// Recognizes placeholders that another tool, such as envsubst, fills in before the manifest is applied.
import { childrenOf, isMapping, isSameValue, type Value } from "./value.js";

/** `${VAR}`, `$VAR`, `$(VAR)`, `{{ var }}`, `<var>`, `%VAR%`, `@VAR@`, `__VAR__`, `#{var}`, SOPS, and `LIKE_THIS`. */
const PLACEHOLDER =
  /\$[{(A-Za-z_]|\{[{%]|#\{|<[\w .:/#-]+>|%\{?\w+\}?%|@\w+@|__\w+__|^ENC\[|(?:^|[^\w])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+(?!\w)/;

export function isPlaceholder(value: Value | undefined): boolean {
  return typeof value === "string" && PLACEHOLDER.test(value);
}

const NOTHING_ELSE = /^(?:\$[{(].*[})]|\$\w+|\{[{%].*\}|#\{.*\}|<.*>|%.*%|@\w+@|__\w+__|ENC\[.*\]|[A-Z][A-Z\d_]{2,})$/s;

/**
 * Whether a value of the wrong type is a placeholder for one of the right type. `command: echo $HOME` is not, because
 * it can never become a list.
 */
export function standsFor(value: Value, type: string): boolean {
  const isScalar = type !== "array" && type !== "object";
  // YAML reads Python's `{name}` as a map.
  if (isMapping(value)) return isScalar && isSameValue(Object.values(value), [null]);
  return typeof value === "string" && (NOTHING_ELSE.test(value.trim()) || (isScalar && isPlaceholder(value)));
}

/**
 * Unlike `PLACEHOLDER`, this omits words like `LOG_LEVEL`, which in a changed value are usually real variable names.
 * It has the placeholders that stand for what only a run of helmfile knows.
 */
const FILLED_IN =
  /\$\{[^}]*\}|\$\([^)]*\)|\$\w+|\{[{%].*?[%}]\}|#\{[^}]*\}|<[^>]+>|%\{?\w+\}?%|@\w+@|__\w+__|made-up-[a-z]+-[\da-f]{4}|^ENC\[.*/s;

/**
 * Whether two values could be equal once their placeholders are filled in, judged by the text before and after those.
 */
export function mayBecomeEqual(a: Value | undefined, b: Value | undefined): boolean {
  if (![a, b].some((side) => typeof side === "string" && FILLED_IN.test(side))) return false;
  if (typeof a !== "string" || typeof b !== "string") return a != null && b != null;
  const [left, right] = [a.split(FILLED_IN), b.split(FILLED_IN)];
  const [start, otherStart, end, otherEnd] = [left[0] ?? "", right[0] ?? "", left.at(-1) ?? "", right.at(-1) ?? ""];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) && (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}

export function holdsPlaceholder(value: Value | undefined): boolean {
  return isPlaceholder(value) || childrenOf(value).some(([, child]) => holdsPlaceholder(child));
}
