import { mayShowCredential, namesCredential } from "../credentials.js";
import type { SourceFile } from "../source/file.js";
import type { Document } from "./document.js";
import { type Path, textAt } from "./value.js";

/** The place in a source file that sets a field, as offsets into the file's text. */
export interface Origin {
  readonly file: SourceFile;
  readonly start: number;
  readonly keyEnd: number;
  readonly end: number;
  /** The line may hold a secret, so a report must not quote it. */
  readonly isSensitive: boolean;
  /** The file cannot be read, so the offsets point at nothing. */
  readonly isUnreadable?: boolean;
  /** Present when deleting this field of this document removes the field from the object, and does nothing else. */
  readonly field?: { readonly document: Document; readonly path: Path };
  readonly isGuess?: boolean;
  /** The field is set in a remote base or chart, and this is only the line that includes it. */
  readonly isThirdParty?: boolean;
  /** The line overrides a value that a Kustomize base or an earlier patch sets. */
  readonly overridesAnother?: boolean;
  /** The name that a patch in the root kustomization must use to target the object. */
  readonly nameInBuild?: string;
  /** The template takes the value from the cluster, with `lookup`. */
  readonly readsLiveValue?: boolean;
  /** The template produces a different value on each render. */
  readonly isRandom?: boolean;
  /** The template may have chosen this `apiVersion` from Helm's own list of APIs, which has removed ones too. */
  readonly mayFollowHelmsApis?: boolean;
  /** The place from which a template took the value, such as a line in values.yaml. */
  readonly via?: { readonly origin: Origin; readonly message: string };
  /** The units that may get the field from this line. */
  readonly usedBy?: () => readonly UnitRef[];
}

/** As in `apps/web.yaml:7`. */
export function placeOf({ file, start }: Origin): string {
  return `${file.path}:${file.positionAt(start).line}`;
}

/** Identifies a unit, or the job that renders it. */
export interface UnitRef {
  /** The id is the same at the base and the head. Compare it, but never parse it. */
  readonly id: string;
  /**
   * The folder that a deployer in the repository deploys. Unlike the id, it stays the same when the deployer's settings
   * change.
   */
  readonly deployedFrom?: string;
}

/** Locates a field in a document. An absent field is located at its nearest ancestor that is present. */
export function originIn(document: Document, path: Path): Origin {
  const { excerpt, rest } = document.excerpt().around(path) ?? { excerpt: undefined, rest: path };
  const members = excerpt ? excerpt.placesAlong(rest) : document.tree().walk(rest);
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
  // `isSensitive` is tested first, because a caller that sets it may pass a file that cannot be read.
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

/**
 * Marks a line of a chart's values as sensitive if it is in flow style, because other values on that line may be
 * secret.
 */
export function asValue(origin: Origin): Origin {
  const isShared = origin.isSensitive || FLOW_STYLE.test(lineAround(origin.file, origin.start));
  return { ...origin, isSensitive: isShared };
}

/** Only this much of a line is searched for credentials. Reports quote less, and a minified file is one long line. */
const QUOTED_CHARACTERS = 500;

function lineAround(file: SourceFile, offset: number): string {
  const { line, column } = file.positionAt(offset);
  return file.lineText(line).slice(Math.max(0, column - QUOTED_CHARACTERS), column + QUOTED_CHARACTERS);
}

/**
 * Returns the `name` of the list item at `path`. In `env`, the name that reveals a credential is on another line than
 * its value.
 */
function itemNameAt({ value }: Document, path: Path): string {
  const item = path.at(-1) === "value" ? path.slice(0, -1) : path;
  return (typeof item.at(-1) === "number" ? textAt(value, ...item, "name") : undefined) ?? "";
}
