// Parses HCL, the language of Terraform, into plain nodes.
import type { Node } from "web-tree-sitter";
import { lazy } from "../../collections.js";
import { LIMITS } from "../../limits.js";
import type { SourceFile } from "../../source/file.js";
import { hclGrammarPath, loadTreeSitter } from "../../tree-sitter.js";

export interface Syntax {
  readonly type: string;
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
  readonly children: readonly Syntax[];
}

export interface Body {
  readonly attributes: ReadonlyMap<string, Syntax>;
  readonly blocks: readonly Block[];
}

export interface Block extends Body {
  /** Its type and its labels, as in `resource`, `helm_release` and `web`. */
  readonly names: readonly string[];
  readonly syntax: Syntax;
}

export type Parse = (file: SourceFile) => Body;

export const loadParser = lazy(async (): Promise<Parse> => {
  const { Language, Parser } = loadTreeSitter();
  await Parser.init();
  const parser = new Parser().setLanguage(await Language.load(hclGrammarPath()));
  return (file) => {
    const tree = parser.parse(file.text);
    // The tree lives in WebAssembly's memory, which nothing collects.
    const root = tree && plain(tree.rootNode, file, 0);
    tree?.delete();
    return bodyOf(root ?? undefined);
  };
});

function plain(node: Node, file: SourceFile, depth: number): Syntax {
  const children = depth > LIMITS.nesting ? [] : node.namedChildren.filter(({ type }) => type !== "comment");
  return {
    type: node.type,
    file,
    start: node.startIndex,
    end: node.endIndex,
    children: children.map((child) => plain(child, file, depth + 1)),
  };
}

export function sourceOf(syntax: Syntax | undefined): string {
  return syntax?.file.text.slice(syntax.start, syntax.end) ?? "";
}

function bodyOf(parent: Syntax | undefined): Body {
  const members = parent?.children.find(({ type }) => type === "body")?.children ?? [];
  const blockOf = (syntax: Syntax): Block => {
    const names = syntax.children.filter(({ type }) => type === "identifier" || type === "string_lit");
    return { ...bodyOf(syntax), syntax, names: names.map((name) => sourceOf(name).replaceAll('"', "")) };
  };
  return {
    attributes: new Map(
      members.flatMap(({ type, children: [name, value] }) =>
        type === "attribute" && value ? [[sourceOf(name), value]] : [],
      ),
    ),
    blocks: members.filter(({ type }) => type === "block").map(blockOf),
  };
}
