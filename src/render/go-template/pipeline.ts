// Parses the pipeline in an action of a Go template.

/** A single token, or a function call with its arguments. */
export type Term = string | readonly Term[];

/** A string, a bracket with the fields that follow it, a pipe, or a word. */
export const TOKEN = /"(?:[^"\\]|\\.)*"|`[^`]*`|\)(?:\.\w+)*|[(|]|[^\s()|]+/g;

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
      if (token.startsWith(")"))
        return token.length > 1
          ? [
              "get",
              finish(),
              ...token
                .slice(2)
                .split(".")
                .map((key) => `"${key}"`),
            ]
          : finish();
      if (token === "|") [piped, command] = [finish(), []];
      else command.push(token === "(" ? pipeline(depth + 1) : token);
    }
    return finish();
  }
  return pipeline(0);
}
