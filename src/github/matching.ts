// Pairs earlier comments with today's findings.
import { groupBy } from "../collections.js";
import { textAt } from "../manifest/value.js";
import { candidatesIn } from "../render/files.js";
import type { CheckedScope, Finding } from "../report/finding.js";
import { fingerprintOf } from "../report/fingerprint.js";
import type { OwnComment } from "./own-comments.js";

/** A finding in the file that its comment names is itself. Else it may have moved, but a copy is not a move. */
export function matchComments(
  comments: readonly OwnComment[],
  findings: readonly Finding[],
  reach: CheckedScope,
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
  const open = comments.filter(({ marker }) => marker.state === "open");
  for (const comment of new Set([...open, ...comments]))
    pair(comment, (candidates, file) => candidates.find((finding) => finding.file === file));
  for (const comment of comments.filter((comment) => !pairs.has(comment) && comment.marker.state !== "fixed"))
    pair(comment, (candidates, file) =>
      mostAlike(
        file,
        candidates.filter((finding) => hasMoved(finding, file, comment, reach)),
      ),
    );
  // A rendered object takes its name from one of its overlays or releases, and those come and go.
  for (const comment of open.filter((comment) => !pairs.has(comment))) {
    const taken = new Set(pairs.values());
    const finding = findings.find((finding) => !taken.has(finding) && hasSameSource(finding, comment, reach));
    if (finding) pairs.set(comment, finding);
  }
  return pairs;
}

function hasSameSource(
  { isRendered, rule, file, line }: Finding,
  { marker, anchor }: OwnComment,
  reach: CheckedScope,
): boolean {
  if (!isRendered || !marker.isIndirect || rule !== marker.rule || file !== marker.files[0]) return false;
  if (anchor?.path === file) return anchor.first <= line && line <= anchor.last;
  const source = reach.fileAt(file);
  return source !== undefined && candidatesIn(source).length === 1;
}

function hasMoved(finding: Finding, from: string, { marker }: OwnComment, reach: CheckedScope): boolean {
  // A copy that the base has too was in its place all along.
  if (!finding.isNew && marker.state === "open") return false;
  const file = reach.fileAt(from);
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

/** A renamed file keeps its folders, and a renamed folder its other steps. */
function mostAlike(path: string, candidates: readonly Finding[]): Finding | undefined {
  const steps = new Set(path.split("/"));
  const likeness = ({ file }: Finding): number => file.split("/").filter((step) => steps.has(step)).length;
  return candidates.toSorted((a, b) => likeness(b) - likeness(a))[0];
}
