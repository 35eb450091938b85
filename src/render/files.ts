// Reads the Kubernetes objects in a YAML or JSON file, and reports the parts that cannot be read.
import { memoizeWeakly } from "../collections.js";
import { type Document, documentsOf } from "../manifest/document.js";
import { originAt, originIn } from "../manifest/origin.js";
import { kubectlSyntaxErrorIn } from "../manifest/kubectl-syntax.js";
import { fileSizeError } from "../manifest/size.js";
import { holdsTemplateSyntax, looksLikeManifest, mayBeManifest } from "../manifest/sniff.js";
import { type SourceFile, UnreadableFile } from "../source/file.js";
import type { ApplySettings } from "../units/apply-settings.js";
import { type NotChecked, RenderError } from "../units/not-checked.js";
import { type LazyDocument, type Manifest, manifestOf, type ObjectSource } from "../units/unit.js";
import { malformedIn } from "./malformed.js";

export function hasManifestExtension(path: string): boolean {
  return /\.(?:ya?ml|json)$/i.test(path);
}

/** The documents that may hold objects. An unreadable file has none, and `notCheckedIn` reports it. */
export const candidatesIn = memoizeWeakly((file: SourceFile): readonly Document[] => {
  try {
    return !file.isData && mayBeManifest(file) ? documentsOf(file).filter(mayBeManifest) : [];
  } catch (error) {
    if (error instanceof UnreadableFile) return [];
    throw error;
  }
});

export function holdsObjects(file: SourceFile | undefined): boolean {
  return file !== undefined && candidatesIn(file).some((document) => document.objects().length > 0);
}

/** Empty for a file that is missing or cannot be read. */
export function textOf(file: SourceFile | undefined): string {
  try {
    return file?.text ?? "";
  } catch (error) {
    if (error instanceof UnreadableFile) return "";
    throw error;
  }
}

/** Like `textOf`, but empty for a data file too, which a search for objects then does not read again. */
export function manifestTextOf(file: SourceFile): string {
  try {
    return file.isData ? "" : file.text;
  } catch (error) {
    if (error instanceof UnreadableFile) return "";
    throw error;
  }
}

export function mentions(file: SourceFile, pattern: RegExp): boolean {
  return candidatesIn(file).some(({ text }) => pattern.test(text));
}

interface DocumentContext extends Omit<ObjectSource, "trace" | "file" | "text"> {
  /** The namespace of objects that name none, if it is not their unit's. */
  readonly namespace?: string;
}

/** The objects of a file that is deployed as it is written. */
export function lazyDocumentsIn(file: SourceFile, context: DocumentContext): LazyDocument[] {
  return candidatesIn(file).map((document) => new WrittenDocument(document, context));
}

/** Parses its document only on demand, because a repository has thousands and a run needs few of them. */
class WrittenDocument implements LazyDocument {
  readonly kind: string | undefined;
  readonly text: string;
  readonly sourceRoot: string;
  readonly applySettings: ApplySettings;
  readonly isInScope: boolean;
  #manifests: Manifest[] | undefined;

  constructor(
    private readonly document: Document,
    private readonly context: DocumentContext,
  ) {
    ({ kind: this.kind, text: this.text } = document);
    ({ sourceRoot: this.sourceRoot, applySettings: this.applySettings, isInScope: this.isInScope } = context);
  }

  get isOpen(): boolean {
    return this.isInScope || this.document.isParsed;
  }

  manifests(): Manifest[] {
    const { document, context, text } = this;
    return (this.#manifests ??= document.objects().map(({ body, path }) =>
      manifestOf(
        body,
        {
          unit: context.unit,
          sourceRoot: context.sourceRoot,
          applySettings: context.applySettings,
          isInScope: context.isInScope,
          isChartCrd: context.isChartCrd,
          doubt: context.doubt,
          text,
          file: document.file.path,
          copyOf: /^# Source: (\S+\/templates\/\S+)/m.exec(text.slice(0, 500))?.[1],
          trace: (field) => originIn(document, [...path, ...field]),
        },
        context.namespace,
      ),
    ));
  }
}

export function notCheckedIn(file: SourceFile): NotChecked[] {
  try {
    if (file.isData) return [];
    if (!mayBeManifest(file) && file.text.includes("a\0p\0i\0V\0e\0r\0s\0i\0o\0n")) {
      throw new UnreadableFile("is UTF-32, or UTF-16 without a byte order mark, which kubectl cannot read either");
    }
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    return [unreadable(file, error.message)];
  }
  const notChecked = candidatesIn(file).flatMap((document) => notCheckedOf(document) ?? []);
  if (notChecked.length === 0) return [...kubectlErrorsIn(file), ...malformedIn(file)];
  const excess = fileSizeError(file.text);
  if (excess) return [unreadable(file, excess)];
  // Report only once that a file is a template, and not for each of its documents.
  const firstTemplate = notChecked.find(({ type }) => type === "template");
  if (!firstTemplate) return [...notChecked, ...malformedIn(file)];
  return notChecked.filter((entry) => entry.type !== "template" || entry === firstTemplate);
}

function unreadable(file: SourceFile, reason: string): NotChecked {
  return { type: "unreadable", origin: { ...originAt(file, 0, true), isUnreadable: true }, reason };
}

function kubectlErrorsIn(file: SourceFile): NotChecked[] {
  const refusal = mayBeManifest(file) ? kubectlSyntaxErrorIn(file) : undefined;
  if (!refusal || !holdsObjects(file)) return [];
  const isSensitive = documentsOf(file).some((document) => document.mayHoldSecrets);
  return [{ type: "syntax", origin: originAt(file, refusal.offset, isSensitive), reason: refusal.message }];
}

/** Matches any of git's three conflict markers, because a conflict may span several documents. */
const CONFLICT_MARKER = /^(?:<{7} |={7}$|>{7} )/m;

function notCheckedOf(document: Document): NotChecked | undefined {
  const { error, file, start, text } = document;
  if (error?.isOverLimit && error.offset === 0)
    return {
      type: "unreadable",
      origin: { ...originAt(file, start, true), isUnreadable: start === 0 },
      reason: error.message,
    };
  if (!error || !looksLikeManifest(document)) return undefined;
  const conflictMarker = text.search(CONFLICT_MARKER);
  // An error at the very end of a document is reported on its last line, and not on the next document's first.
  const offset = conflictMarker >= 0 ? conflictMarker : Math.max(0, Math.min(error.offset, text.trimEnd().length - 1));
  const origin = originAt(file, start + offset, document.mayHoldSecrets);
  if (error.isOverLimit) return { type: "unreadable", origin, reason: error.message };
  if (conflictMarker >= 0) return { type: "syntax", origin, reason: "it holds an unresolved merge conflict" };
  return { type: holdsTemplateSyntax(document, offset) ? "template" : "syntax", origin, reason: error.message };
}

/**
 * Throws if the file does not parse. Helm and Kustomize get values and kustomizations as parsed here, so they would
 * otherwise treat a broken file as an empty one.
 */
export function requireParsable(file: SourceFile): SourceFile {
  try {
    for (const { error, start, text } of documentsOf(file)) {
      if (!error) continue;
      const offset = start + Math.max(0, Math.min(error.offset, text.trimEnd().length - 1));
      throw new RenderError(`it does not parse: ${error.message}`, "failed", originAt(file, offset, true));
    }
    return file;
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    throw new RenderError(`this file ${error.message}`, "failed", { ...originAt(file, 0, true), isUnreadable: true });
  }
}

export function isReadable(file: SourceFile): boolean {
  try {
    return typeof file.text === "string";
  } catch (error) {
    if (error instanceof UnreadableFile) return false;
    throw error;
  }
}
