// What reading a script gives, and what it needs.
import { posix } from "node:path";
import { CHECKOUT, isKnown, UNKNOWN, type Words } from "./words.js";

/** Where a script's text is written. */
export interface Place {
  readonly path: string;
  readonly line: number;
}

export interface Script extends Place {
  readonly text: string;
  /** It is not written line by line, as a folded YAML string is not, so all of it counts as its first line. */
  readonly isFolded?: boolean;
}

export interface State {
  /** A variable that is no array has one word. `@` has the arguments of the script or the function. */
  readonly variables: ReadonlyMap<string, Words>;
  /** The working directory, as an absolute path below CHECKOUT. */
  readonly folder: string;
}

export interface Command extends State, Place {
  readonly words: Words;
  /** The commands whose output it reads. `< FILE` counts as `cat FILE`, and a here-document as the program `<<`. */
  readonly input: readonly Command[];
  /** The absolute path of the file that gets its output. */
  readonly output?: string;
  /** The values that an unknown variable cannot have here, each as `NAME=value`, because another branch has them. */
  readonly ruledOut: readonly string[];
  /** The undecided branches that it lies in: each `if`, `case` or the like, with the body that was entered. */
  readonly branches: ReadonlyMap<object, object>;
}

export interface Surroundings {
  /** How many more parts of scripts may be read, if several readings share a limit. */
  readonly budget?: { steps: number };
  /** Another script, if it is in sight. */
  readonly scriptAt?: (path: string, folder: string, isSourced: boolean) => Script | undefined;
  /** The paths that a word with a wildcard stands for. */
  readonly pathsMatching?: (pattern: string, folder: string) => Words;
  readonly exists?: (path: string, folder: string) => boolean;
  /** The files in a folder and below it, relative to that folder. If there are `names`, one of these globs must fit. */
  readonly filesIn?: (path: string, folder: string, names: Words) => Words;
  /**
   * The script's environment may set any variable, so no default is taken and no test is decided. All branches are
   * read once, one after the other.
   */
  readonly hasUnknownEnvironment?: boolean;
}

export function programOf({ words }: Pick<Command, "words">): string {
  return posix.basename(words[0] ?? "");
}

/** A path that starts with an unknown part may be absolute, so it is left as it is. */
export function resolvePath(folder: string, path: string): string {
  if (path.startsWith(UNKNOWN) && path.includes("/")) return path;
  const joined = path.startsWith("/") ? posix.normalize(path) : posix.join(folder, path);
  return joined.length > 1 ? joined.replace(/\/$/, "") : joined;
}

/** `$(cd folder && pwd)` prints only what its last command does. */
export function outputOfAll(printing: readonly Command[]): string {
  const last = printing.at(-1);
  return last && printing.slice(0, -1).every((command) => programOf(command) === "cd") ? outputOf(last) : UNKNOWN;
}

/** What the commands print that scripts use to find their own files and programs. */
function outputOf({ words, folder }: Command): string {
  const operands = words.slice(1).filter((word) => !word.startsWith("-"));
  const [first = ""] = operands;
  switch (programOf({ words })) {
    case "pwd":
      return folder;
    case "dirname":
      return isKnown(posix.basename(first)) ? posix.dirname(first) : UNKNOWN;
    case "basename":
      return posix.basename(first, operands[1]);
    case "realpath":
    case "readlink":
      return resolvePath(folder, first);
    case "echo":
      return operands.join(" ");
    case "command":
    case "which":
      return first;
    case "git":
      return words.includes("--show-toplevel") ? CHECKOUT : UNKNOWN;
    default:
      return UNKNOWN;
  }
}

/** These run the command that follows their own options. */
const WRAPPER = /^(?:command|env|exec|nice|nohup|retry|sudo|time|timeout)$/;

/** These fetch credentials or tools, and then run the command that follows `--`. */
const RUNNER = /^(?:aws-vault|chamber|devbox|doppler|dotenvx?|infisical|mise|op|teller)$/;

export function withoutWrappers(words: Words): Words {
  const program = programOf({ words });
  if (RUNNER.test(program) && words.includes("--")) return withoutWrappers(words.slice(words.indexOf("--") + 1));
  if (!WRAPPER.test(program) || words[1] === "-v") return words;
  const start = words.findIndex((word) => !WRAPPER.test(posix.basename(word)) && !/^(?:-|\d|\w+=)/.test(word));
  return start < 0 ? words : words.slice(start);
}
