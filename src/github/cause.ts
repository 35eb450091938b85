// Finds the changed line in a kustomization or a values file that caused a finding in an unchanged file. For example,
// `autoscaling.enabled: true` causes a finding on the `replicas` line of a template.
import { posix } from "node:path";
import { textOf } from "../render/files.js";
import type { CheckedScope, Finding } from "../report/finding.js";
import { type Diff, textsAt } from "./diff.js";

const LISTING_KEYS = ["resources", "components", "bases"];

export function possibleCausesOf({ isRendered, newIn = [] }: Finding, scope: CheckedScope): string[] {
  return isRendered ? [...new Set([...new Set(newIn)].flatMap(scope.settingsOf))].filter(scope.isTouched) : [];
}

/**
 * The changed line that has the most words in common with the finding. In a tie, an added line wins over a line next to
 * a deletion.
 */
export function likeliestCause(
  finding: Finding,
  diff: Diff,
  scope: CheckedScope,
): { path: string; line: number } | undefined {
  const paths = possibleCausesOf(finding, scope);
  if (paths.length === 0) return undefined;
  const keywords = new Set(
    [finding, ...finding.related].flatMap(({ file }) => keywordsFor(file, scope)).concat(LISTING_KEYS),
  );
  const candidates = paths.flatMap((path) => {
    const lines = textOf(scope.fileAt(path)).split("\n");
    const scored = (line: number, bonus: number): { path: string; line: number; score: number } => {
      const shared = new Set(wordsOf(withParents(lines, line)).filter((word) => keywords.has(word)));
      return { path, line, score: 2 * shared.size + bonus };
    };
    return (diff.get(path) ?? []).flatMap(({ added, besideDeletion }) => [
      ...added.map((line) => scored(line, 1)),
      ...besideDeletion
        .filter((line) => textsAt(diff, path, { first: line, last: line }))
        .map((line) => scored(line, 0)),
    ]);
  });
  return candidates.sort((a, b) => b.score - a.score)[0];
}

/** Words that a line which enables this file would contain: those of its path, and the values in its conditions. */
function keywordsFor(path: string, scope: CheckedScope): string[] {
  const { dir, name } = posix.parse(path);
  const conditions = textOf(scope.fileAt(path)).match(/\{\{-?\s*(?:if|with)\s[^{}]*/g) ?? [];
  return wordsOf([dir, name, ...(conditions.join(" ").match(/(?<=\.Values\.)[\w.]+/g) ?? [])].join(" "));
}

/** A YAML line with its parent keys, because `enabled: true` alone does not say what is enabled. */
function withParents(lines: readonly string[], line: number): string {
  const chain: string[] = [];
  for (let [index, least] = [line - 1, Infinity]; index >= 0 && least > 0; index--) {
    const text = (lines[index] ?? "").replace(/#.*/, "");
    const indent = text.search(/[^\s-]/);
    if (indent < 0 && index === line - 1) break;
    if (indent < 0 || indent >= least) continue;
    chain.push(text);
    least = indent;
  }
  return chain.join(" ");
}

function wordsOf(text: string): string[] {
  return text.match(/\w+/g) ?? [];
}
