/** The longest label or annotation key that the server takes. Names are shorter. */
const LONGEST_TEXT = 317;
/** Each repeat multiplies the steps of a failing match by the text's length, and each choice by a few. */
const MOST_STEPS = 1e8;

/** For a regular expression from the repository. One that could backtrack badly, or only Go can read, is taken to match. */
export function mayMatch(pattern: string, text: string): boolean {
  if (Math.max(pattern.length, text.length) > LONGEST_TEXT || stepsOf(pattern, text) > MOST_STEPS) return true;
  try {
    return new RegExp(pattern).test(text);
  } catch {
    return true;
  }
}

function stepsOf(pattern: string, text: string): number {
  if (/\)[*+{]/.test(pattern)) return Infinity;
  const count = (marks: RegExp): number => pattern.match(marks)?.length ?? 0;
  const choices = pattern.split("(").reduce((product, part) => product * part.split("|").length, 2 ** count(/\?/g));
  return choices * (text.length + 1) ** (count(/[*+{]/g) + 1);
}
