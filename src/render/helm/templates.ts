// Parses just enough of Go's template syntax to tell which conditions enclose a position.
import { memoizeWeakly } from "../../collections.js";
import type { SourceFile } from "../../source/file.js";
import { isReadable } from "../files.js";
import { type Chart, withSubcharts } from "./chart.js";

export interface Action {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** An enclosing `if`, `with`, `range` or `define`. `holds` is false inside its `else` branch. */
export interface Guard {
  readonly keyword: string;
  readonly expression: string;
  readonly holds: boolean;
  readonly start: number;
}

export interface Template {
  readonly file: SourceFile;
  /** The path of its chart's values in the top chart's values. */
  readonly prefix: readonly string[];
}

/** The files in `templates/`, and those elsewhere that may be passed to `tpl`. */
export function isTemplate(path: string, file: SourceFile): boolean {
  if (!/^(?:templates\/|(?!crds\/|ci\/|charts\/|values[^/]*$).*\.(?:ya?ml|tpl)$)/.test(path)) return false;
  return isReadable(file) && (path.startsWith("templates/") || file.text.includes("{{"));
}

export const templatesOf = memoizeWeakly((top: Chart): Template[] =>
  withSubcharts(top).flatMap(({ chart, prefix }) =>
    [...chart.files].flatMap(([path, file]) => (isTemplate(path, file) ? { file, prefix } : [])),
  ),
);

export const actionsIn = memoizeWeakly(({ text }: SourceFile): Action[] => {
  const actions: Action[] = [];
  for (let start = text.indexOf("{{"); start >= 0;) {
    const isComment = /^-?\s*\/\*/.test(text.slice(start + 2, start + 12));
    const close = isComment ? text.indexOf("}}", Math.max(start, text.indexOf("*/", start))) : closeOf(text, start);
    if (close < 0) break;
    actions.push({
      start,
      end: close + 2,
      text: isComment
        ? ""
        : text
            .slice(start + 2, close)
            .replace(/^-\s|\s-$/g, "")
            .trim(),
    });
    start = text.indexOf("{{", close + 2);
  }
  return actions;
});

/** The offset of the `}}` that ends an action, or -1. One inside a string, as in `{{ "{{ $labels.job }}" }}`, does not. */
function closeOf(text: string, start: number): number {
  const next = /\}\}|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|`[^`]*`?|'\\?.'/g;
  next.lastIndex = start;
  for (let match; (match = next.exec(text));) if (match[0] === "}}") return match.index;
  return -1;
}

/** The blocks that enclose an offset, outermost first. In an `else`, the earlier branches have `holds: false`. */
export function guardsAt(file: SourceFile, offset: number): Guard[] {
  const blocks: Guard[][] = [];
  for (const { start, end, text } of actionsIn(file)) {
    if (end > offset) break;
    const [, isElse, keyword, expression = ""] =
      /^(else\b)?\s*(?:(if|with|range|define|block|end)\b)?([^]*)/.exec(text) ?? [];
    const own = keyword ? [{ keyword, expression: expression.trim(), holds: true, start }] : [];
    if (keyword === "end") blocks.pop();
    else if (isElse) blocks.push([...(blocks.pop() ?? []).map((guard) => ({ ...guard, holds: false })), ...own]);
    else if (keyword) blocks.push(own);
  }
  return blocks.flat();
}

export function isControl({ text }: Action): boolean {
  return /^(?:$|(?:if|else|with|range|define|end)\b|\$\w*\s*:?=)/.test(text);
}
