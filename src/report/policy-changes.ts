// Finds the suppressions that a change adds and the configuration that it edits. Reviewers are told of them, because a
// change can pass by silencing its own findings.
import { suppressionsIn } from "../check/suppressions.js";
import { groupBy } from "../collections.js";
import { type SourceFile, UnreadableFile } from "../source/file.js";
import type { PathMatcher } from "../source/globs.js";
import type { Revision } from "../source/revision.js";
import type { Workspace } from "../source/workspace.js";

export interface AddedSuppression {
  readonly file: string;
  readonly line: number;
  readonly rule: string;
}

export interface PolicyChanges {
  /** Configuration files that were added, changed or removed. */
  readonly configFiles: readonly string[];
  readonly suppressions: readonly AddedSuppression[];
}

export function policyChangesOf(
  { head, change }: Workspace,
  configPaths: readonly string[],
  reports: PathMatcher,
): PolicyChanges {
  if (!change) return { configFiles: [], suppressions: [] };
  const paths = [...change.paths].filter((path) => /\.(?:ya?ml|tpl)$/i.test(path) && reports(path)).sort();
  const within = (revision: Revision): Written[] => paths.flatMap((path) => writtenIn(revision.files.get(path)));
  const now = within(head);
  // A suppression in a deleted file may have moved to any other file, so it is matched without its path.
  const earlier = groupBy(now.length > 0 ? within(change.base) : [], ({ file, text }) =>
    head.files.has(file) ? `${file}\n${text}` : text,
  );
  return {
    configFiles: configPaths.filter((path) => change.paths.has(path)),
    suppressions: now
      .filter(({ file, text }) => !(earlier.get(`${file}\n${text}`)?.pop() ?? earlier.get(text)?.pop()))
      .map(({ file, line, rule }) => ({ file, line, rule })),
  };
}

interface Written extends AddedSuppression {
  /** The rule and the YAML key that it is suppressed on. Neither changes when the line moves or gets another value. */
  readonly text: string;
}

function writtenIn(file: SourceFile | undefined): Written[] {
  if (!file) return [];
  try {
    return suppressionsIn(file).map(({ rule, line, target }) => {
      const key = file.lineText(target).trim().split(":", 1).join("");
      return { file: file.path, line, rule, text: `${rule} ${key}` };
    });
  } catch (error) {
    if (error instanceof UnreadableFile) return [];
    throw error;
  }
}
