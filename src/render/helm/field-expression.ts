import type { Origin } from "../../manifest/origin.js";

/** A key and its value on one line. The value may mix text and template actions. */
const ENTRY = /^"?\w+"?: +((?:\{\{.*?\}\}|[^\s,{}#])+) *(?:[,}#]|\r?$)/;
const NOT_A_VALUE = /^(?:if|else|end|with|range|block|\/\*)(?!\w)|:=/;

/**
 * What a template prints for a field, as one argument of a template function: `name: {{ .Release.Name }}-web` gives
 * `(printf "%v-web" (.Release.Name))`. Undefined if the value has no action, or has control flow such as `if`.
 */
export function expressionAt({ file, start, isGuess }: Origin): string | undefined {
  const [line = ""] = file.text.slice(start).split("\n", 1);
  const value = isGuess ? undefined : ENTRY.exec(line)?.[1]?.replace(/^(["'])(.*)\1$/, "$2");
  const parts = value?.split(/\{\{-?\s*(.*?)\s*-?\}\}/) ?? [];
  const texts = parts.filter((_, index) => index % 2 === 0);
  const actions = parts.filter((_, index) => index % 2 === 1);
  if (actions.length === 0 || actions.some((action) => NOT_A_VALUE.test(action))) return undefined;
  const values = actions.map((action) => {
    // `template` prints its result, where `include` returns it. Quotes belong to the YAML and not to the value.
    const pipeline = action.replace(/^template\b/, "include").replace(/^s?quote\s+|\s*\|\s*s?quote$/, "");
    return `(${pipeline})`;
  });
  const format = texts.join("%v");
  return format === "%v" ? values[0] : `(printf ${JSON.stringify(format)} ${values.join(" ")})`;
}
