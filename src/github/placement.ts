// Chooses the lines of the diff on which a finding's comment goes.
import { isDeepStrictEqual } from "node:util";
import { mayShowCredential } from "../credentials.js";
import { documentsOf } from "../manifest/document.js";
import type { CheckedScope, Finding, Location } from "../report/finding.js";
import { UnreadableFile } from "../source/file.js";
import { likeliestCause } from "./cause.js";
import { type Diff, type Lines, nearestChange, showsDeletedFile, textsAt } from "./diff.js";
import { type Suggestion, suggestionOf } from "./suggestion.js";

export interface Anchor extends Lines {
  readonly path: string;
  /** The lines are those of the base, in a file that the change deletes. */
  readonly isDeleted?: true;
}

export interface Placement {
  readonly anchor: Anchor;
  /** Present if it replaces exactly the anchor's lines. */
  readonly suggestion?: Suggestion;
}

export function place(finding: Finding, diff: Diff, scope: CheckedScope): Placement | undefined {
  const suggestion = applicableSuggestion(finding, diff);
  if (!suggestion) return placeOnOneLine(finding, diff, scope);
  return { anchor: { path: finding.file, first: suggestion.first, last: suggestion.last }, suggestion };
}

/**
 * The fix as a suggested change, if GitHub's diff shows the same lines. An earlier step may have edited the checkout.
 */
export function applicableSuggestion({ file, fix, excerpt }: Finding, diff: Diff): Suggestion | undefined {
  const suggestion = fix && suggestionOf(fix);
  // A suggestion quotes what remains of the line, so offer none if that may be secret. A finding has no excerpt if its
  // line may hold a secret value.
  if (suggestion?.after.some((line) => !excerpt || mayShowCredential(line))) return undefined;
  return suggestion && isDeepStrictEqual(textsAt(diff, file, suggestion), suggestion.before) ? suggestion : undefined;
}

/**
 * Uses the finding's own line if the diff shows it. Otherwise it looks for a changed line in this order: in the deleted
 * file that declared the object, in the field or a related location, in the object around either, and in a
 * kustomization or values file that renders them.
 */
export function placeOnOneLine(finding: Finding, diff: Diff, scope: CheckedScope): Placement | undefined {
  const on = (path: string, line: number): Placement => ({ anchor: { path, first: line, last: line } });
  const onDeleted = ({ file, line }: Pick<Location, "file" | "line">): Placement => ({
    anchor: { ...on(file, line).anchor, isDeleted: true },
  });
  if (finding.deletedFrom && showsDeletedFile(diff, finding.file)) return onDeleted(finding);
  if (textsAt(diff, finding.file, { first: finding.line, last: finding.line })) return on(finding.file, finding.line);
  if (finding.deletedAt && showsDeletedFile(diff, finding.deletedAt.file)) return onDeleted(finding.deletedAt);
  const fieldOf = ({ line, endLine }: Location): Lines => ({ first: line, last: endLine });
  const objectOf = (location: Location): Lines => documentAround(location, scope) ?? fieldOf(location);
  const candidates = [
    ...[finding, ...finding.related].map((location) => ({ location, linesOf: fieldOf })),
    ...[...finding.related, finding].map((location) => ({ location, linesOf: objectOf })),
  ];
  for (const { location, linesOf } of candidates.filter(({ location }) => diff.has(location.file))) {
    const line = nearestChange(diff, location.file, linesOf(location), location.line);
    if (line !== undefined) return on(location.file, line);
  }
  const cause = likeliestCause(finding, diff, scope);
  return cause && on(cause.path, cause.line);
}

function documentAround({ file: path, line, column }: Location, scope: CheckedScope): Lines | undefined {
  const file = scope.fileAt(path);
  if (!file) return undefined;
  try {
    const offset = file.offsetOfLine(line) + column - 1;
    const document = documentsOf(file).findLast(({ start }) => start <= offset);
    if (!document) return undefined;
    // A document's text starts on the line of its `---`, so skip the leading white space.
    const { start, text } = document;
    const first = file.positionAt(start + text.length - text.trimStart().length).line;
    return { first, last: file.positionAt(start + text.trimEnd().length).line };
  } catch (error) {
    if (error instanceof UnreadableFile) return undefined;
    throw error;
  }
}
