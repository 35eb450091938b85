// Decides the tests of `if`, `while` and `case`, where their words are known.
import { isKnown, soleUnknownIn, type Words } from "./words.js";

/** An open test may still compare one unknown variable with a text. It then says which answer means that they are equal. */
export type Answer = boolean | Comparison | undefined;

export interface Comparison {
  readonly name: string;
  readonly text: string;
  readonly isEqualIf: boolean;
}

export function negated(answer: Answer): Answer {
  return typeof answer === "object"
    ? { ...answer, isEqualIf: !answer.isEqualIf }
    : answer === undefined
      ? answer
      : !answer;
}

/** `words` are the arguments of `test`. A file that `exists` does not know may still be written before the test runs. */
export function answerTo(words: Words, exists?: (path: string) => boolean | undefined): Answer {
  const [first = "", second = "", third = ""] = words;
  if (first === "!") return negated(answerTo(words.slice(1), exists));
  if (words.length === 1) return isKnown(first) ? first !== "" : undefined;
  if (words.length === 2 && /^-[nz]$/.test(first))
    return isKnown(second) ? (second === "") === (first === "-z") : undefined;
  if (words.length === 2 && /^-[defr]$/.test(first) && exists?.(second)) return true;
  if (words.length !== 3) return undefined;
  if (/^(?:==?|-eq)$/.test(second)) return matches(first, third);
  if (/^(?:!=|-ne)$/.test(second)) return negated(matches(first, third));
  const difference = Number(first) - Number(third);
  if (Number.isNaN(difference)) return undefined;
  return { "-gt": difference > 0, "-ge": difference >= 0, "-lt": difference < 0, "-le": difference <= 0 }[second];
}

/** Knows the patterns that have no wildcard but a star at the end. */
export function matches(word: string, pattern: string): Answer {
  if (pattern === "*") return true;
  const text = pattern.replace(/\*$/, "");
  if (!isKnown(text) || /[*?[]/.test(text)) return undefined;
  if (isKnown(word)) return text === pattern ? word === text : word.startsWith(text);
  const name = soleUnknownIn(word);
  return name && text === pattern ? { name, text, isEqualIf: true } : undefined;
}
