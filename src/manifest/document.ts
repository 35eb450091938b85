import { lazy, memoizeWeakly } from "../collections.js";
import { LIMITS } from "../limits.js";
import { reserveMemory } from "../memory.js";
import type { SourceFile } from "../source/file.js";
import { Excerpt } from "./excerpt.js";
import { hasAliases, ParseError, parseValue } from "./parse.js";
import { parseOnce } from "./parse-cache.js";
import { documentSizeErrors } from "./size.js";
import { writtenKind } from "./sniff.js";
import { rangesOf } from "./split.js";
import { SyntaxTree } from "./syntax-tree.js";
import { isMapping, listAt, type Mapping, type Path, textAt, type Value } from "./value.js";

/** A Kubernetes object, and its path in the document: empty at the root, or the position of an item in a List. */
export interface WrittenObject {
  readonly body: Mapping;
  readonly path: Path;
}

/** Files that look like objects but configure a tool, and never reach a cluster. */
const TOOL_API =
  /^(?:builtin$|skaffold\/|(?:kustomize\.config\.k8s\.io|backstage\.io|kpt\.dev|kind\.x-k8s\.io|eksctl\.io|k3d\.io|tanka\.dev|deploy\.cloud\.google\.com)\/)/;

/** Matches a Secret, even with a misspelt kind, and a generator or a patch for one. */
const SECRET_WORDS =
  /\bSecret(?:List|Generator)?\b|\b(?:stringData|secretGenerator|literals)\b|path"?: *["']?\/data\b|\bkind"?: *"?[Ss]ecrets?\b/;

/** Matches the settings that pass values to a chart, or variables to a Flux Kustomization. */
const VALUES_WORDS = /\b(?:valuesInline|valuesObject|substitute|helm)"?:|\bkind"?: *"?HelmRelease\b/;

/** One YAML document or JSON value in a file. Nothing is parsed until it is asked for. */
export class Document {
  #kind: string | undefined;
  #parsed: { value: Value; error?: ParseError } | undefined;
  #objects: WrittenObject[] | undefined;
  #excerpt: Excerpt | undefined;
  #tree: SyntaxTree | undefined;
  #mentionsSecrets: boolean | undefined;
  #mentionsValues: boolean | undefined;

  constructor(
    readonly file: SourceFile,
    readonly start: number,
    readonly text: string,
    private readonly parse: (text: string) => Value = parseValue,
  ) {}

  /** The kind, if it can be read from the text without parsing. */
  get kind(): string | undefined {
    return (this.#kind ??= writtenKind(this) ?? "") || undefined;
  }

  get value(): Value {
    return this.parsed.value;
  }

  get isParsed(): boolean {
    return this.#parsed !== undefined;
  }

  get error(): ParseError | undefined {
    return this.parsed.error;
  }

  objects(): WrittenObject[] {
    return (this.#objects ??= objectsIn(this.value, []));
  }

  excerpt(): Excerpt {
    return (this.#excerpt ??= Excerpt.ofDocument(this.text, this.value));
  }

  tree(): SyntaxTree {
    return (this.#tree ??= new SyntaxTree(this.error?.isOverLimit ? "" : this.text));
  }

  /**
   * Whether the document may be a Secret or hold Helm values. It errs towards yes, because it decides what a report may
   * quote.
   */
  get mayHoldSecrets(): boolean {
    return this.mayBeSecret || (this.#mentionsValues ??= VALUES_WORDS.test(this.text));
  }

  /** If this is true, a report may quote no line of the document. */
  get mayBeSecret(): boolean {
    return this.sharesLine || (this.#mentionsSecrets ??= SECRET_WORDS.test(this.text));
  }

  /** Whether another JSON object shares a line with this one. That object could be a Secret. */
  private get sharesLine(): boolean {
    const { file, start, text } = this;
    const isMidLine = (offset: number): boolean =>
      file.text[offset] === "{" && /[^\n\ufeff]/.test(file.text[offset - 1] ?? "");
    return isMidLine(start) || isMidLine(start + text.length);
  }

  private get parsed(): { value: Value; error?: ParseError } {
    try {
      return (this.#parsed ??= { value: this.parse(this.text) });
    } catch (error) {
      if (error instanceof ParseError) return (this.#parsed = { value: null, error });
      throw error;
    }
  }
}

/** A document, with the records that a run keeps of its object. */
const BYTES_PER_DOCUMENT = 1000;

const TOO_MANY_DOCUMENTS = `has more documents than the limit of ${LIMITS.documents}`;

/** Splits a file into documents. If the file exceeds a size limit, each document's `error` says so. */
export const documentsOf = memoizeWeakly((file: SourceFile): Document[] => {
  const text = file.keepText();
  const ranges = rangesOf(text, LIMITS.documents);
  reserveMemory(ranges.length * BYTES_PER_DOCUMENT);
  if (ranges.length > LIMITS.documents) return [new Document(file, 0, text, () => refuse(TOO_MANY_DOCUMENTS))];
  // Counting entries takes a pass over the text, so it waits until a document is parsed.
  const sizeErrors = lazy(() => documentSizeErrors(text));
  const withAliases = lazy(() => documents.filter((document) => hasAliases(document.text)).length);
  const parse = (part: string): Value => {
    const reason = sizeErrors()(part);
    return reason ? refuse(reason) : parseOnce(part, withAliases);
  };
  const documents = ranges.map(([start, end]) => new Document(file, start, text.slice(start, end), parse));
  return documents;
});

/**
 * Skips the size limits. It is for cluster exports that the user supplies, which can be far larger than any manifest.
 */
export function documentsOfAnySize(file: SourceFile): Document[] {
  return rangesOf(file.keepText()).map(([start, end]) => new Document(file, start, file.text.slice(start, end)));
}

/** Returns the reason why the text, or one of its documents, is too large to parse. */
export function sizeErrorIn(text: string): string | undefined {
  const ranges = rangesOf(text, LIMITS.documents);
  if (ranges.length > LIMITS.documents) return TOO_MANY_DOCUMENTS;
  return ranges
    .map((range) => text.slice(...range))
    .map(documentSizeErrors(text))
    .find(Boolean);
}

function refuse(reason: string): never {
  throw new ParseError(reason, 0, true);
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
  return hasName(value) && !configuresTool(value) ? [{ body: value, path }] : [];
}

export function hasName({ metadata }: Mapping): boolean {
  return isMapping(metadata) && (metadata.name ?? metadata.generateName) != null;
}

export function configuresTool(value: Mapping): boolean {
  const localConfig = textAt(value, "metadata", "annotations", "config.kubernetes.io/local-config") ?? "false";
  return localConfig !== "false" || TOOL_API.test(textAt(value, "apiVersion") ?? "");
}
