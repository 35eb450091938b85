// Pairs the comments of earlier runs with the findings of this run.
import { groupBy } from "../collections.js";
import { textAt } from "../manifest/value.js";
import { candidatesIn } from "../render/files.js";
import type { CheckedScope, Finding } from "../report/finding.js";
import { fingerprintOf } from "../report/fingerprint.js";
import { isCurrent } from "./marker.js";
import type { OwnComment } from "./own-comments.js";

/**
 * First pairs by fingerprint within the same file, and then with findings whose object moved to another file. An object
 * that was copied and is still in the old file has not moved.
 */
export function matchComments(
  comments: readonly OwnComment[],
  findings: readonly Finding[],
  scope: CheckedScope,
): Map<OwnComment, Finding> {
  const pairs = new Map<OwnComment, Finding>();
  if (comments.length === 0) return pairs;
  const unpaired = groupBy(findings, fingerprintOf);
  const pair = (comment: OwnComment, choose: (candidates: Finding[], file: string) => Finding | undefined): void => {
    const candidates: Finding[] = unpaired.get(comment.marker.fingerprint) ?? [];
    const finding = choose(candidates, comment.marker.files[0] ?? "");
    if (!finding) return;
    pairs.set(comment, finding);
    candidates.splice(candidates.indexOf(finding), 1);
  };
  const open = comments.filter(({ marker }) => isCurrent(marker));
  for (const comment of new Set([...open, ...comments]))
    pair(comment, (candidates, file) => candidates.find((finding) => finding.file === file));
  for (const comment of comments.filter((comment) => !pairs.has(comment) && comment.marker.state !== "fixed"))
    pair(comment, (candidates, file) =>
      mostAlike(
        file,
        candidates.filter((finding) => hasMoved(finding, file, comment, scope)),
      ),
    );
  // A rendered object's name, and so its fingerprint, comes from one of its overlays or releases, which can be added or
  // removed. Pair the remaining comments by rule and source line.
  for (const comment of open.filter((comment) => !pairs.has(comment))) {
    const taken = new Set(pairs.values());
    const finding = findings.find((finding) => !taken.has(finding) && hasSameSource(finding, comment, scope));
    if (finding) pairs.set(comment, finding);
  }
  return pairs;
}

function hasSameSource(
  { isRendered, rule, file, line }: Finding,
  { marker, anchor }: OwnComment,
  scope: CheckedScope,
): boolean {
  if (!isRendered || !marker.isIndirect || rule !== marker.rule || file !== marker.files[0]) return false;
  if (anchor?.path === file) return anchor.first <= line && line <= anchor.last;
  const source = scope.fileAt(file);
  return source !== undefined && candidatesIn(source).length === 1;
}

function hasMoved(finding: Finding, from: string, { marker }: OwnComment, scope: CheckedScope): boolean {
  // A finding that the base has too is in a copy that was always there, so it did not move in this pull request.
  if (!finding.isNew && isCurrent(marker)) return false;
  const file = scope.fileAt(from);
  if (!file) return true;
  const { object, isRendered } = finding;
  if (!object || isRendered) return false;
  return !candidatesIn(file).some(
    (document) =>
      document.error ??
      document
        .objects()
        .some(({ body }) => body.kind === object.kind && textAt(body, "metadata", "name") === object.name),
  );
}

/**
 * The candidate whose path shares the most segments with `path`. Renaming a file or a folder keeps the other segments.
 */
function mostAlike(path: string, candidates: readonly Finding[]): Finding | undefined {
  const steps = new Set(path.split("/"));
  const likeness = ({ file }: Finding): number => file.split("/").filter((step) => steps.has(step)).length;
  return candidates.toSorted((a, b) => likeness(b) - likeness(a))[0];
}
