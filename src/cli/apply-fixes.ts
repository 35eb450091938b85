// Writes the fixes of `--fix` and `--unsafe-fixes` to disk.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../collections.js";
import { messageOf, SetupError } from "../errors.js";
import { cutAll, editFor } from "../fix/edit-file.js";
import type { Cut } from "../fix/remove-field.js";
import type { Finding } from "../report/finding.js";
import { SourceFile, UnreadableFile } from "../source/file.js";
import { ChangedFile, replaceFile } from "../source/replace-file.js";

export interface FixResult {
  readonly fixed: readonly Finding[];
  /** The files that were left alone, because someone saved or deleted them during the run. */
  readonly changed: readonly string[];
  /** One message for each file that could not be written. */
  readonly failures: readonly string[];
}

/** A file that cannot be edited is left unchanged, and the other files are still edited. */
export function applyFixes(findings: readonly Finding[], root: string, allowUnsafe: boolean): FixResult {
  const fixable = findings.flatMap((finding) =>
    finding.fix && (finding.fix.isSafe || allowUnsafe) ? { finding, ...finding.fix } : [],
  );
  const result = { fixed: new Array<Finding>(), changed: new Array<string>(), failures: new Array<string>() };
  for (const [file, fixes] of groupBy(fixable, ({ document }) => document.file)) {
    try {
      const { cuts, skipped } = editFor(fixes);
      cutOnDisk(file, cuts, root);
      for (const fix of fixes) if (!skipped.has(fix)) result.fixed.push(fix.finding);
    } catch (error) {
      if (error instanceof ChangedFile || error instanceof UnreadableFile) result.changed.push(file.path);
      else result.failures.push(`could not write ${file.path}, which is unchanged: ${messageOf(error)}`);
    }
  }
  return result;
}

function cutOnDisk(file: SourceFile, cuts: readonly Cut[], root: string): void {
  const bytes = file.readBytes();
  // A file that can be read but is not on disk came from git.
  if (!existsSync(join(root, file.path)))
    throw new SetupError("it is outside the sparse checkout. Add its folder with `git sparse-checkout add`.");
  // The cuts are offsets into the text that was checked, so they are wrong if the file has changed since.
  if (new SourceFile(file.path, () => bytes).text !== file.text) throw new ChangedFile();
  replaceFile(join(root, file.path), cutAll(file.path, bytes, cuts), bytes);
}
