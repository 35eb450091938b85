// Helpers for writing messages: plurals, lists, quoting and "Did you mean".
import { closest, distance } from "fastest-levenshtein";
import { SetupError } from "./errors.js";

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Joins items as in "a, b and 3 more". */
export function listOf(items: readonly string[], most = 3, conjunction = "and"): string {
  const shown = items.length > most + 1 ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} ${conjunction} ${shown.at(-1) ?? ""}`;
}

/** Escapes control characters, which could otherwise start a new log line or send commands to a terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    character === "\n" ? "\\n" : `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Formats text from the repository as inline code in a message. */
export function code(text: string): string {
  return `\`${printable(shorten(text, 300)).replaceAll("`", "'") || '""'}\``;
}

export function codeBlock(language: string, text: string): string {
  return `\`\`\`${language}\n${text.trimEnd()}\n\`\`\``;
}

export function shellWord(text: string): string {
  return /^[\w./:=@+-]+$/.test(text) ? text : `'${printable(text).replaceAll("'", "'\\''")}'`;
}

export function unknownChoice(what: string, given: string, choices: readonly string[]): string {
  return `unknown ${what} "${printable(given)}". Did you mean "${likeliest(given, choices)}"?`;
}

/**
 * Prefers a choice that is one typo away, then one that the text abbreviates. Edit distance alone ranks abbreviations
 * too low.
 */
function likeliest(given: string, choices: readonly string[]): string {
  const typed = given.toLowerCase();
  const preferences: ((choice: string) => boolean)[] = [
    (choice) => distance(typed, choice) <= 1,
    (choice) => choice.startsWith(typed),
    (choice) => choice.includes(typed),
  ];
  const fitting = preferences.map((fits) => choices.filter((choice) => fits(choice.toLowerCase())));
  return closest(given, fitting.find(({ length }) => length > 0) ?? choices);
}

export function oneOf<Choice extends string>(what: string, given: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((candidate) => candidate === given);
  if (choice === undefined) throw new SetupError(unknownChoice(what, given, choices));
  return choice;
}

export function optionalOneOf<Choice extends string>(
  what: string,
  given: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  return given === undefined ? undefined : oneOf(what, given, choices);
}

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}
