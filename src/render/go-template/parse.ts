// Parses a Go template into the blocks that `run.ts` evaluates.
import { LIMITS } from "../../limits.js";
import { isTooDeep, parsePipeline, type Term, TOO_DEEP } from "./pipeline.js";

export type Delimiters = readonly [left: string, right: string];

interface Pipeline {
  readonly term: Term;
  /** The variables that get the result, and whether `:=` declares them. */
  readonly variables: readonly string[];
  readonly declares: boolean;
}

export interface Block extends Pipeline {
  readonly type: "if" | "with" | "range";
  readonly body: Node[];
  readonly otherwise: Node[];
}

/** `start` is its offset in the template. */
export type Node = { readonly start: number } & (
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "break" | "continue" }
  | ({ readonly type: "action" } & Pipeline)
  | Block
);

/** `isFault` if Go fails on it too. Otherwise it is only more than can be worked out here. */
export class TemplateError extends Error {
  constructor(
    message: string,
    readonly isFault = false,
    public offset?: number,
  ) {
    super(message);
  }
}

const ASSIGNMENT = /^(\$\w*)(?:\s*,\s*(\$\w*))?\s*(:?)=/;
const STRING = /"(?:[^"\\\n]|\\.)*"|`[^`]*`|\/\*[^]*?\*\//y;

export function parseTemplate(text: string, [left, right]: Delimiters): Node[] {
  const root: Node[] = [];
  // An `else if` opens a block that the `end` of the first `if` closes too.
  const open: { block: Block; nodes: Node[]; isChained: boolean }[] = [];
  const add = (node: Node): unknown => (open.at(-1)?.nodes ?? root).push(node);

  function addAction(action: string, start: number): void {
    const [, isElse, keyword, rest = ""] =
      /^(else\b)?\s*(?:(if|with|range|end|break|continue|define|block|template)\b)?\s*([^]*)/.exec(action) ?? [];
    if (isTooDeep(rest)) throw new TemplateError(TOO_DEEP, false, start);
    const innermost = open.at(-1);
    if (!innermost && (isElse ?? keyword === "end"))
      throw new TemplateError(`unexpected ${isElse ?? "end"}`, true, start);
    if (isElse && innermost) innermost.nodes = innermost.block.otherwise;
    if (keyword === "if" || keyword === "with" || keyword === "range") {
      const block: Block = { type: keyword, ...pipelineOf(rest), body: [], otherwise: [] };
      add({ ...block, start });
      if (open.push({ block, nodes: block.body, isChained: isElse !== undefined }) > LIMITS.nesting)
        throw new TemplateError("its blocks are nested too deeply", false, start);
    } else if (keyword === "end") while (open.pop()?.isChained);
    else if (keyword === "break" || keyword === "continue") add({ type: keyword, start });
    else if (keyword) throw new TemplateError("named templates are not evaluated", false, start);
    else if (!isElse && !rest.startsWith("/*")) add({ type: "action", ...pipelineOf(rest), start });
  }

  for (let position = 0; position < text.length;) {
    const found = text.indexOf(left, position);
    const start = found < 0 ? text.length : found;
    const trimsBefore = /^-\s/.test(text.slice(start + left.length, start + left.length + 2));
    const plain = text.slice(position, start);
    add({ type: "text", text: trimsBefore ? plain.trimEnd() : plain, start: position });
    if (found < 0) break;
    const close = closeOf(text, start + left.length, right);
    if (close < 0) throw new TemplateError("unclosed action", true, start);
    const trimsAfter = /^\s-$/.test(text.slice(close - 2, close));
    addAction(text.slice(start + left.length + Number(trimsBefore), close - Number(trimsAfter)).trim(), start);
    position = close + right.length;
    while (trimsAfter && /\s/.test(text.charAt(position))) position++;
  }
  if (open.length > 0) throw new TemplateError("a block has no end", true, text.lastIndexOf(left));
  return root;
}

/** A delimiter inside a string or a comment does not end the action. */
function closeOf(text: string, from: number, right: string): number {
  for (let at = from; at < text.length; at++) {
    if (text.startsWith(right, at)) return at;
    STRING.lastIndex = at;
    if (STRING.test(text)) at = STRING.lastIndex - 1;
    else if (/^(?:["`]|\/\*)/.test(text.slice(at, at + 2))) break;
  }
  return -1;
}

function pipelineOf(text: string): Pipeline {
  const [assignment = "", first, second, colon] = ASSIGNMENT.exec(text) ?? [];
  const variables = [first, second].filter((name) => name !== undefined);
  return { term: parsePipeline(text.slice(assignment.length)), variables, declares: colon === ":" };
}
