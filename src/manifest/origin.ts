import { mayShowCredential, namesCredential } from "../credentials.js";
import type { SourceFile } from "../source/file.js";
import type { Document } from "./document.js";
import { type Path, textAt } from "./value.js";

/** The text that a person wrote to set a field, by offsets into its file. */
export interface Origin {
  readonly file: SourceFile;
  readonly start: number;
  readonly keyEnd: number;
  readonly end: number;
  /** The line must not be quoted. */
  readonly isSensitive: boolean;
  /** The file has no text to point into. */
  readonly isUnreadable?: boolean;
  /** Present when deleting this field of this document removes the field from the object, and does nothing else. */
  readonly field?: { readonly document: Document; readonly path: Path };
  readonly isGuess?: boolean;
  /** The field is set in a remote base or chart. This is only the line that brings that in. */
  readonly isThirdParty?: boolean;
  /** It overrides a value from lower down in a Kustomize build. */
  readonly coversAnother?: boolean;
  /** The name by which the root kustomization's patches know the object. */
  readonly nameInBuild?: string;
  /** The template takes the value from the cluster, with `lookup`. */
  readonly readsLiveValue?: boolean;
  /** The template prints another value each time. */
  readonly isRandom?: boolean;
  /** Where a template got the value. */
  readonly via?: { readonly origin: Origin; readonly message: string };
  /** The units that may get the field from this line. */
  readonly usedBy?: () => readonly UnitRef[];
}

/** Names a unit, or the job that renders it. */
export interface UnitRef {
  /** It is the same at the base and the head. It is only compared, and never taken apart. */
  readonly id: string;
  /** The folder that a deployer in the repository deploys. Unlike the id, it outlasts a change to that deployer's settings. */
  readonly deployedFrom?: string;
}

/** A field that is absent is placed at the nearest key that is present. */
export function originIn(document: Document, path: Path): Origin {
  const { excerpt, rest } = document.excerpt().around(path) ?? { excerpt: undefined, rest: path };
  const members = (excerpt ?? document).tree().walk(rest);
  const firstContent = members.length > 0 ? 0 : Math.max(0, document.text.search(/^[ \t]*[^\s#]/m));
  const { start, keyEnd, end } = members.at(-1) ?? { start: firstContent, keyEnd: firstContent, end: firstContent };
  const isPresent = members.length === rest.length;
  const offset = document.start + (excerpt?.start ?? 0);
  return {
    file: document.file,
    start: offset + start,
    keyEnd: offset + keyEnd,
    end: offset + (isPresent ? end : keyEnd),
    isSensitive: mayShowSecret(document, path, lineAround(document.file, offset + start)),
    field: isPresent ? { document, path } : undefined,
  };
}

export function originAt(file: SourceFile, offset: number, isSensitive = false): Origin {
  // A caller that knows the line to be sensitive may pass a file that cannot be read.
  const isWithheld = isSensitive || mayShowCredential(lineAround(file, offset));
  return { file, start: offset, keyEnd: offset, end: offset, isSensitive: isWithheld };
}

const FLOW_STYLE = /[{[][^\]}]/;
const VALUES_KEY = /^(?:values|valuesObject|valuesInline|parameters)$/;
const VALUES_ON_LINE = /\b(?:values|valuesObject|valuesInline|parameters|substitute)"?: *[^\s|>]/;

function mayShowSecret(document: Document, path: Path, line: string): boolean {
  if (document.mayBeSecret || mayShowCredential(line) || namesCredential(itemNameAt(document, path))) return true;
  const sharesLineWithValues = path.some((step) => VALUES_KEY.test(String(step))) && FLOW_STYLE.test(line);
  return (sharesLineWithValues || path.includes("substitute") || VALUES_ON_LINE.test(line)) && document.mayHoldSecrets;
}

/** For a place among a chart's values. In flow style the line has other values too, and any of them may be secret. */
export function asValue(origin: Origin): Origin {
  const isShared = origin.isSensitive || FLOW_STYLE.test(lineAround(origin.file, origin.start));
  return { ...origin, isSensitive: isShared };
}

/** A report quotes less than this of a line, and a minified file has only one. */
const QUOTED_CHARACTERS = 500;

function lineAround(file: SourceFile, offset: number): string {
  const { line, column } = file.positionAt(offset);
  return file.lineText(line).slice(Math.max(0, column - QUOTED_CHARACTERS), column + QUOTED_CHARACTERS);
}

/** An environment variable has its name on another line than its `value`. */
function itemNameAt({ value }: Document, path: Path): string {
  const item = path.at(-1) === "value" ? path.slice(0, -1) : path;
  return (typeof item.at(-1) === "number" ? textAt(value, ...item, "name") : undefined) ?? "";
}
