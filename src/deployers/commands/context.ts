import { mayShowCredential } from "../../credentials.js";
import { type Origin, originAt } from "../../manifest/origin.js";
import type { Command, Place } from "../../shell/command.js";
import { SourceFile } from "../../source/file.js";
import type { Revision } from "../../source/revision.js";

/** What is known when a command runs. */
export interface CommandContext {
  readonly revision: Revision;
  /** The commands that ran before it. */
  readonly earlier: readonly Command[];
  /** The earlier commands whose output has been followed. Each is followed once, as many may rewrite one file. */
  readonly followed: Set<Command>;
  /** The address of each name that a `helm repo add` gives, anywhere in the repository. */
  readonly chartRepositories: ReadonlyMap<string, string>;
}

/** The command's first line or, of those that continue it, the one that has this text. */
export function originOf({ path, line }: Place, { files }: Revision, text?: string): Origin {
  const file = files.get(path) ?? SourceFile.fromText(path, "");
  const indentOf = (number: number): number => file.lineText(number).search(/\S/);
  // A YAML string goes on for as long as it is indented. Outside a folded one, only a line of flags is taken for that.
  const isFolded = />[-+]?\s*$/.test(file.lineText(line));
  const continues = (number: number): boolean =>
    file.lineText(number - 1).endsWith("\\") ||
    (indentOf(number) > indentOf(line) && (isFolded || /^\s*--?\w/.test(file.lineText(number))));
  for (let number = line; text !== undefined && number <= file.lineCount; number++) {
    const column = `${file.lineText(number)} `.search(new RegExp(`${text.replace(/\W/g, "\\$&")}(?![\\w-])`));
    if (column >= 0) return originOnLine(file, number, column, text.length);
    if (number === file.lineCount || !continues(number + 1)) break;
  }
  return originOnLine(file, line, Math.max(0, indentOf(line)), 0);
}

/** Any value of a `--set` or of a variable may be a secret, and then the line is never quoted. */
function originOnLine(file: SourceFile, line: number, column: number, width: number): Origin {
  const text = file.lineText(line);
  const maySetSecret = /--set|(?:^|\s)["']?\w[^\s=]*=/.test(text) || mayShowCredential(text);
  const origin = originAt(file, file.offsetOfLine(line) + column, maySetSecret);
  return { ...origin, keyEnd: origin.start + width, end: origin.start + width };
}
