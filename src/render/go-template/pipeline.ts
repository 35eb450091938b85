// Parses the pipeline in an action of a Go template.
import { LIMITS } from "../../limits.js";

/** A single token, or a function call with its arguments. */
export type Term = string | readonly Term[];

/** A string, a bracket with the fields that follow it, a pipe, or a word. */
export const TOKEN = /"(?:[^"\\]|\\.)*"|`[^`]*`|\)(?:\.\w+)*|[(|]|[^\s()|]+/g;

export const TOO_DEEP = `an action has more than ${LIMITS.nesting} calls inside each other`;

/** Each open bracket and each pipe is one more level for whatever walks the result. */
export function isTooDeep(expression: string): boolean {
  const outer: number[] = [];
  let depth = 0;
  return (expression.match(TOKEN) ?? []).some((token) => {
    if (token === "(") outer.push(depth);
    if (token === "(" || token === "|") depth++;
    else if (token.startsWith(")")) depth = outer.pop() ?? depth;
    return depth > LIMITS.nesting;
  });
}

/** `a | f b` becomes `(f b a)`. */
export function parsePipeline(expression: string): Term {
  const tokens = expression.match(TOKEN) ?? [];
  let position = 0;
  function pipeline(depth: number): Term {
    let command: Term[] = [];
    let piped: Term | undefined;
    const finish = (): Term => {
      const whole = piped === undefined ? command : [...command, piped];
      return whole.length === 1 ? (whole[0] as Term) : whole;
    };
    for (let token; (token = tokens[position++]) !== undefined && depth < 50;) {
      if (token.startsWith(")")) {
        const [, ...keys] = token.split(".");
        return keys.length > 0 ? ["get", finish(), ...keys.map((key) => `"${key}"`)] : finish();
      }
      if (token === "|") [piped, command] = [finish(), []];
      else command.push(token === "(" ? pipeline(depth + 1) : token);
    }
    return finish();
  }
  return pipeline(0);
}
