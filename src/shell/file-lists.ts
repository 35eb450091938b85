// Scripts list files with `find` or `ls`, and hand them to a loop, to `xargs` or to `-exec`.
import { posix } from "node:path";
import { type Command, programOf, type Surroundings } from "./command.js";
import { isKnown, type Words } from "./words.js";

/** A longer list counts as not known. */
const MAX_FILES = 200;

const KNOWN_TESTS = /^-(?:i?name|type|maxdepth|o|print0?)$/;

/** The files that a command prints. Nothing if it is no such list, or one that cannot be worked out. */
export function filesListedBy(command: Command | undefined, surroundings: Surroundings): Words | undefined {
  if (!command?.words.every(isKnown)) return undefined;
  const { words, folder, input } = command;
  const program = programOf(command);
  if (program === "sort") return filesListedBy(input[0], surroundings);
  const files =
    program === "ls"
      ? words.flatMap((word) => (word.includes("*") && surroundings.pathsMatching?.(word, folder)) || [])
      : program === "find"
        ? found(command, surroundings)
        : [];
  return files.length > 0 && files.length <= MAX_FILES ? files : undefined;
}

function found({ words, folder }: Command, { filesIn }: Surroundings): Words {
  const [, start = ".", ...tests] = words.includes("-exec") ? words.slice(0, words.indexOf("-exec")) : words;
  const valuesOf = (test: RegExp): string[] => tests.filter((_, index) => test.test(tests[index - 1] ?? ""));
  if (tests.some((word) => /^[-!]/.test(word) && !KNOWN_TESTS.test(word)) || valuesOf(/^-type$/).includes("d"))
    return [];
  const depth = Number(valuesOf(/^-maxdepth$/)[0] ?? Infinity);
  return (filesIn?.(start, folder, valuesOf(/^-i?name$/)) ?? [])
    .filter((path) => path.split("/").length <= depth)
    .map((path) => posix.join(start, path));
}

/** What `xargs` or `find -exec` runs, as one command for each file. One inside another would multiply, and is left out. */
export function commandsForEachFile(command: Command, surroundings: Surroundings): Words[] {
  return expanded(command, surroundings).filter((words) => !/^(?:find|xargs)$/.test(programOf({ words })));
}

function expanded(command: Command, surroundings: Surroundings): Words[] {
  const { words, input } = command;
  const program = programOf(command);
  if (program === "find" && words.includes("-exec")) {
    const template = words.slice(words.indexOf("-exec") + 1, -1);
    return (filesListedBy(command, surroundings) ?? []).map((file) => filledIn(template, "{}", file));
  }
  if (program !== "xargs") return [];
  const start = words.findIndex(
    (word, at) => at > 0 && !word.startsWith("-") && !/^-[ILnP]$/.test(words[at - 1] ?? ""),
  );
  const [marker] = /(?<=-I ?)\S+/.exec(words.slice(0, start).join(" ")) ?? [];
  return (filesListedBy(input[0], surroundings) ?? []).map((file) =>
    marker ? filledIn(words.slice(start), marker, file) : [...words.slice(start), file],
  );
}

function filledIn(template: Words, marker: string, file: string): Words {
  return template.map((word) => word.replaceAll(marker, () => file));
}
