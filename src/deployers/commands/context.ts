import { type Origin, originAt } from "../../manifest/origin.js";
import type { Command } from "../../shell/command.js";
import { SourceFile } from "../../source/file.js";
import type { Revision } from "../../source/revision.js";

/** What is known when a command runs. */
export interface CommandContext {
  readonly revision: Revision;
  /** The commands that ran before it. */
  readonly earlier: readonly Command[];
  /** The address of each name that a `helm repo add` gives, anywhere in the repository. */
  readonly chartRepositories: ReadonlyMap<string, string>;
}

/** The command's first line or, of those that continue it, the one that has this text. */
export function originOf({ path, line }: Command, { files }: Revision, text?: string): Origin {
  const file = files.get(path) ?? SourceFile.fromText(path, "");
  const indentOf = (number: number): number => file.lineText(number).search(/\S/);
  // A folded YAML string goes on for as long as it is indented.
  const isFolded = />[-+]?\s*$/.test(file.lineText(line));
  for (let number = line; text !== undefined && number <= file.lineCount; number++) {
    const column = `${file.lineText(number)} `.search(new RegExp(`${text.replace(/\W/g, "\\$&")}(?![\\w-])`));
    if (column >= 0) return originOnLine(file, number, column, text.length);
    if (!(isFolded ? indentOf(number + 1) > indentOf(line) : file.lineText(number).endsWith("\\"))) break;
  }
  return originOnLine(file, line, Math.max(0, indentOf(line)), 0);
}

/** Any value of a `--set` may be a secret. */
function originOnLine(file: SourceFile, line: number, column: number, width: number): Origin {
  const origin = originAt(file, file.offsetOfLine(line) + column, file.lineText(line).includes("--set"));
  return { ...origin, keyEnd: origin.start + width, end: origin.start + width };
}
