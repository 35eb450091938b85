// Splits a command's arguments into flags and operands, as kubectl and other programs that are built on Cobra do.
import type { Words } from "./commands.js";

export interface Arguments {
  readonly operands: Words;
  /** The last value of each flag, by its long name. A flag without a value has "true". */
  readonly flags: ReadonlyMap<string, string>;
}

/** `valued` names the flags that take a value, each with its letter if it has one. */
export function argumentsOf(words: Words, valued: Readonly<Record<string, string>>): Arguments {
  const operands: string[] = [];
  const flags = new Map<string, string>();
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    const [, long, longValue, letter, letterValue] = /^--([\w-]+)(?:=(.*))?$|^-(\w)(?:=?(.+))?$/s.exec(word) ?? [];
    const name = long ?? (letter && (Object.keys(valued).find((key) => valued[key] === letter) ?? letter));
    if (!name) operands.push(word);
    else flags.set(name, longValue ?? letterValue ?? (Object.hasOwn(valued, name) ? (words[++index] ?? "") : "true"));
  }
  return { operands, flags };
}
