// Reads the examples that a values file gives in comments.
import { memoizeWeakly } from "../../../collections.js";
import { documentsOf } from "../../../manifest/document.js";
import { type Path, type Value, valueAt } from "../../../manifest/value.js";
import { SourceFile } from "../../../source/file.js";
import { textOf } from "../../files.js";

export interface Example {
  readonly path: Path;
  /** Parses the comment. Undefined if it is no YAML. */
  readonly value: () => Value | undefined;
}

const KEY = /^( *)["']?([\w./-]+)["']?:(?: +|$)(.*)/;

/**
 * An example either repeats its key, as in `# tolerations:` with lines below it, or directly follows a key that is
 * empty. A repeated key is taken to be a sibling of the key before or after the comment.
 */
export const examplesIn = memoizeWeakly((file: SourceFile): Example[] => {
  const examples: Example[] = [];
  let open: { indent: number; key: string }[] = [];
  let [comment, repeats, followsEmptyKey] = [[] as string[], [] as { key: string; lines: string[] }[], false];
  const pathHere = (): Path => open.map(({ key }) => key);
  const addRepeats = (parent: Path): void => {
    for (const { key, lines } of repeats)
      examples.push({ path: [...parent, key], value: () => valueAt(parsed(lines), [key]) });
  };
  const endComment = (): void => {
    const start = comment.findIndex((line) => /^ *- /.test(line) || KEY.test(line));
    const [lines, path] = [comment.slice(Math.max(start, 0)), pathHere()];
    const repeatsKey = KEY.exec(lines[0] ?? "")?.[2] === path.at(-1);
    const isNear = start === 0 || (start > 0 && indentOf(lines[0] ?? "") > (open.at(-1)?.indent ?? 0));
    if (followsEmptyKey && isNear && !repeatsKey) examples.push({ path, value: () => parsed(blockAt(lines, true)) });
    for (const [index, line] of comment.entries()) {
      const key = KEY.exec(line)?.[2];
      if (key) repeats.push({ key, lines: blockAt(comment.slice(index, index + MAX_LINES), false) });
    }
    [comment, followsEmptyKey] = [[], false];
  };
  for (const line of [...textOf(file).split(/\r?\n/), "end:"]) {
    if (/^ *#/.test(line)) {
      comment.push(line.replace(/#+ ?/, ""));
      continue;
    }
    const [, indent, key, rest = ""] = KEY.exec(line) ?? [];
    if (comment.length > 0) endComment();
    if (indent === undefined || key === undefined) continue;
    addRepeats(pathHere().slice(0, -1));
    open = [...open.filter((outer) => outer.indent < indent.length), { indent: indent.length, key }];
    addRepeats(pathHere().slice(0, -1));
    [repeats, followsEmptyKey] = [[], /^(?:\[\]|\{\}|null|~)? *(?:#|$)/.test(rest)];
  }
  return examples;
});

const MAX_LINES = 60;

function indentOf(line: string): number {
  return line.search(/\S/);
}

/** The first line with those that belong to it, and with its siblings if `hasSiblings`. */
function blockAt(lines: readonly string[], hasSiblings: boolean): string[] {
  const [first = ""] = lines;
  const belongs = (line: string): boolean =>
    indentOf(line) > indentOf(first) ||
    (indentOf(line) === indentOf(first) && (/^ *- /.test(line) || (hasSiblings && KEY.test(first) && KEY.test(line))));
  const end = lines.findIndex((line, index) => index > 0 && !belongs(line));
  return lines.slice(0, end < 0 ? undefined : end).map((line) => line.slice(indentOf(first)));
}

function parsed(lines: readonly string[]): Value | undefined {
  const [document] = documentsOf(SourceFile.fromText("", `${lines.join("\n")}\n`));
  return document?.error ? undefined : document?.value;
}
