import { lazy, memoizeWeakly } from "../collections.js";
import { LIMITS } from "../limits.js";
import type { SourceFile } from "../source/file.js";
import { ParseError, parseValue } from "./parse.js";
import { excessOfDocument, excessOfFile } from "./size.js";
import { SyntaxTree } from "./syntax-tree.js";
import { isMapping, listAt, type Mapping, type Path, textAt, type Value } from "./value.js";

/** A Kubernetes object as written, and where it lies in its document: at the root, or in a List. */
export interface WrittenObject {
  readonly body: Mapping;
  readonly path: Path;
}

/** Files that look like objects but configure a tool, and never reach a cluster. */
const TOOL_API =
  /^(?:builtin$|skaffold\/|(?:kustomize\.config\.k8s\.io|backstage\.io|kpt\.dev|kind\.x-k8s\.io|eksctl\.io|k3d\.io|deploy\.cloud\.google\.com)\/)/;

/** One YAML document or JSON value in a file. Nothing is parsed until it is asked for. */
export class Document {
  readonly tree = lazy(() => new SyntaxTree(this.error?.isOverLimit ? "" : this.text));

  private readonly parsed = lazy((): { value: Value; error?: ParseError } => {
    try {
      return { value: this.parse(this.text) };
    } catch (error) {
      if (error instanceof ParseError) return { value: null, error };
      throw error;
    }
  });

  readonly objects = lazy(() => objectsIn(this.value, []));

  constructor(
    readonly file: SourceFile,
    readonly start: number,
    readonly text: string,
    private readonly parse: (text: string) => Value = parseValue,
  ) {}

  get value(): Value {
    return this.parsed().value;
  }

  get error(): ParseError | undefined {
    return this.parsed().error;
  }

  /** Errs towards yes: it decides whether the text may be quoted. */
  get mayHoldSecrets(): boolean {
    return this.sharesLine || this.mentionsSecrets();
  }

  /** In a stream of JSON objects, the neighbour on its line may be a Secret. */
  private get sharesLine(): boolean {
    const { file, start, text } = this;
    const isMidLine = (offset: number): boolean =>
      file.text[offset] === "{" && offset > 0 && file.text[offset - 1] !== "\n";
    return isMidLine(start) || isMidLine(start + text.length);
  }

  private readonly mentionsSecrets = lazy(() =>
    /\bSecret(?:List)?\b|\bstringData\b|\bsecretGenerator\b/.test(this.text),
  );
}

/** Splits before parsing, as kubectl does, so that a broken document hides no other. */
export const documentsOf = memoizeWeakly(splitWithinLimits);

/** For the user's own exports, which may be far larger than any manifest. */
export function documentsOfAnySize(file: SourceFile): Document[] {
  return rangesOf(file.text).map(([start, end]) => new Document(file, start, file.text.slice(start, end)));
}

/** A file past a limit is one document, whose error says so. */
function splitWithinLimits(file: SourceFile): Document[] {
  const ranges = rangesWithinLimits(file.text);
  if (typeof ranges === "string") return [new Document(file, 0, file.text, () => refuse(ranges))];
  const withAnchors = lazy(() => ranges.filter(([start, end]) => ANCHOR.test(file.text.slice(start, end))).length);
  const parse = (text: string): Value => {
    const reason = excessOfDocument(text);
    return reason ? refuse(reason) : parseValue(text, ANCHOR.test(text) ? withAnchors() : 1);
  };
  return ranges.map(([start, end]) => new Document(file, start, file.text.slice(start, end), parse));
}

/** Why the text, or one of its documents, is too large to be parsed. */
export function excessIn(text: string): string | undefined {
  const ranges = rangesWithinLimits(text);
  return typeof ranges === "string"
    ? ranges
    : ranges.map((range) => excessOfDocument(text.slice(...range))).find(Boolean);
}

function rangesWithinLimits(text: string): Range[] | string {
  const ranges = excessOfFile(text) ?? rangesOf(text);
  return Array.isArray(ranges) && ranges.length > LIMITS.documents
    ? `has more documents than the limit of ${LIMITS.documents}`
    : ranges;
}

const ANCHOR = /&[^\s&]/;

function refuse(reason: string): never {
  throw new ParseError(reason, 0, true);
}

function rangesOf(text: string): Range[] {
  return yamlRanges(text).flatMap((range) => jsonRanges(text, range));
}

type Range = readonly [start: number, end: number];

function yamlRanges(text: string): Range[] {
  const ranges: Range[] = [];
  let start = 0;
  // kubectl takes any line that starts with three dashes for a separator, and drops what follows "...".
  for (const separator of text.matchAll(/(?:^|\n)(?:-{3,}|\.\.\.(?!\S))/g)) {
    ranges.push([start, Math.max(start, separator.index + Number(separator[0].startsWith("\n")))]);
    start = separator.index + separator[0].length;
  }
  ranges.push([start, text.length]);
  return ranges.filter(([from, to]) => to - from > 1);
}

/** kubectl also reads JSON objects one after another, as `jq` prints them. */
function jsonRanges(text: string, [from, to]: Range): Range[] {
  const part = text.slice(from, to);
  if (!/^\s*\{\s*"/.test(part) || !/\}\s*\{/.test(part)) return [[from, to]];
  const ranges: Range[] = [];
  let [start, depth] = [from, 0];
  for (const token of part.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\{|\}\s*/g)) {
    const end = from + token.index + token[0].length;
    if (token[0] === "{") depth++;
    else if (token[0].startsWith("}") && --depth === 0 && end < to && text[end] === "{") {
      ranges.push([start, end]);
      start = end;
    }
  }
  return [...ranges, [start, to]];
}

function objectsIn(value: Value, path: Path): WrittenObject[] {
  const [apiVersion, kind] = [textAt(value, "apiVersion"), textAt(value, "kind")];
  if (!isMapping(value) || !apiVersion || !kind || TOOL_API.test(apiVersion)) return [];
  if (kind.endsWith("List") && Array.isArray(value.items)) {
    const implied = { apiVersion, kind: kind.slice(0, -"List".length) };
    return listAt(value, "items").flatMap((item, index) =>
      isMapping(item) ? objectsIn({ ...implied, ...item }, [...path, "items", index]) : [],
    );
  }
  const isNamed = isMapping(value.metadata) && (value.metadata.name ?? value.metadata.generateName) != null;
  const localConfig = textAt(value, "metadata", "annotations", "config.kubernetes.io/local-config") ?? "false";
  return isNamed && localConfig === "false" ? [{ body: value, path }] : [];
}
