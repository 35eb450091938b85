import type { SourceFile } from "./file.js";
import { isOutside } from "./folders.js";
import type { Git } from "./git.js";

/**
 * Matches a "DO NOT EDIT" or "@generated" notice. The lookahead and backreference consider only the first "generated"
 * on a line, which keeps the search linear.
 */
const GENERATED_MARK =
  /^(?:[ \t]*"|[^#\n]*#)(?:.*(?:\bDO NOT EDIT\b|@generated\b)|(?=(.*?[Gg]enerated\b))\1.*\b[Dd]o not edit\b)/m;

/** Returns the files that are marked as generated. A fix to one would be lost the next time that its generator runs. */
export function generatedAmong(files: readonly SourceFile[], git: Git | undefined): Set<SourceFile> {
  const paths = files.map(({ path }) => path).filter((path) => !isOutside(path));
  const answers =
    git && paths.length > 0 ? git.records(["check-attr", "-z", "--stdin", "linguist-generated"], paths.join("\0")) : [];
  const marked = new Set(
    answers.filter((_, index) => index % 3 === 0 && ["set", "true"].includes(answers[index + 2] ?? "")),
  );
  return new Set(files.filter((file) => marked.has(file.path) || saysItIsGenerated(file)));
}

function saysItIsGenerated({ text }: SourceFile): boolean {
  return ["DO NOT EDIT", "@generated", "not edit"].some((words) => text.includes(words)) && GENERATED_MARK.test(text);
}
