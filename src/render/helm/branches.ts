// Parses a template into a tree of branches: the parts that `if`, `else`, `with`, `range` and `define` enclose.
import { memoizeWeakly } from "../../collections.js";
import type { SourceFile } from "../../source/file.js";
import { type Action, actionsIn, isControl } from "./templates.js";

/** A part of a template that runs as a whole or not at all. */
export interface Branch {
  readonly file: SourceFile;
  /** An `else if` is an `if` with `earlier` branches. */
  readonly keyword: "file" | "define" | "block" | "if" | "with" | "range" | "else";
  /** What follows the keyword. For a `define`, that is its name in quotes. */
  readonly expression: string;
  /** A file and a `define` have none. */
  readonly parent?: Branch;
  /** The branches before it in the same `if`, `with` or `range`. It runs only if none of them does. */
  readonly earlier: readonly Branch[];
  readonly opener?: Action;
  /** The `else` or `end` after it. */
  closer?: Action;
  /** Its own actions, without those of the branches inside it. */
  readonly actions: Action[];
  /** The lines on which its own text and actions print something other than a comment. */
  readonly printedLines: Set<number>;
}

const OPENER = /^(else\b)?\s*(?:(if|with|range|define|block|end)\b)?([^]*)/;

/** The branches of a template in the order in which they open. The first one is the whole file. */
export const branchesIn = memoizeWeakly((file: SourceFile): readonly Branch[] => {
  const branchOf = (parts: Pick<Branch, "keyword" | "expression" | "parent" | "earlier" | "opener">): Branch => ({
    ...parts,
    file,
    actions: [],
    printedLines: new Set(),
  });
  const root = branchOf({ keyword: "file", expression: "", earlier: [] });
  const [branches, open] = [[root], [] as Branch[]];
  let offset = 0;
  for (const action of actionsIn(file)) {
    const current = open.at(-1) ?? root;
    addText(current, offset, action.start);
    offset = action.end;
    const [, isElse, keyword, rest = ""] = OPENER.exec(action.text) ?? [];
    if (!isElse && !keyword) {
      addAction(current, action);
      continue;
    }
    const closed = isElse || keyword === "end" ? open.pop() : undefined;
    if (closed) closed.closer = action;
    if (keyword === "end") continue;
    const branch = branchOf({
      keyword: (keyword ?? "else") as Branch["keyword"],
      expression: rest.trim(),
      parent: keyword === "define" ? undefined : (open.at(-1) ?? root),
      earlier: closed ? [...closed.earlier, closed] : [],
      opener: action,
    });
    branches.push(branch);
    open.push(branch);
  }
  addText(open.at(-1) ?? root, offset, file.text.length);
  return branches;
});

function addText({ file, printedLines }: Branch, start: number, end: number): void {
  const { line } = file.positionAt(start);
  for (const [index, text] of file.text.slice(start, end).split("\n").entries())
    if (!/^\s*(?:#|---\s*$|$)/.test(text)) printedLines.add(line + index);
}

function addAction(branch: Branch, action: Action): void {
  if (action.text === "") return;
  branch.actions.push(action);
  if (isControl(action) || /^(?:break|continue)$/.test(action.text)) return;
  for (const line of linesOf(branch.file, action)) branch.printedLines.add(line);
}

export function linesOf(file: SourceFile, { start, end }: Action): number[] {
  const [first, last] = [file.positionAt(start).line, file.positionAt(end).line];
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** The branch and those around it, outermost first. The first is a file or a `define`. */
export function chainOf(branch: Branch): Branch[] {
  const chain: Branch[] = [];
  for (let link: Branch | undefined = branch; link; link = link.parent) chain.push(link);
  return chain.reverse();
}

/** The innermost branch around an offset. A branch's condition belongs to the branch around it. */
export function branchAt(file: SourceFile, offset: number): Branch | undefined {
  return branchesIn(file).findLast(
    ({ opener, closer }) => (opener?.end ?? 0) <= offset && offset <= (closer?.start ?? Infinity),
  );
}

/** Whether the branch stops the render with `fail`, so that nothing in it is ever deployed. */
export function isRefusal({ actions }: Branch): boolean {
  return actions.some(({ text }) => /^(?:\$\w+ *:?= *)?\(?fail\b|\|\s*fail$|^required "[^"]*" (?:""|nil)$/.test(text));
}
