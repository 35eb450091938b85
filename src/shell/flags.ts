// Splits a command's arguments into flags and operands, as kubectl and other programs that are built on Cobra do.
import type { Words } from "./words.js";

export interface Arguments {
  readonly operands: Words;
  /** The last value of each flag, by its long name. A flag without a value has "true". */
  readonly flags: ReadonlyMap<string, string>;
  /** Every flag in its order, for those that can be repeated. */
  readonly all: readonly (readonly [name: string, value: string])[];
}

/** `valued` names the flags that take a value, each with its letter if it has one. */
export function argumentsOf(words: Words, valued: Readonly<Record<string, string>>): Arguments {
  const operands: string[] = [];
  const all: [string, string][] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    const [, long, longValue, letter, letterValue] = /^--([\w-]+)(?:=(.*))?$|^-(\w)(?:=?(.+))?$/s.exec(word) ?? [];
    const name = long ?? (letter && (Object.keys(valued).find((key) => valued[key] === letter) ?? letter));
    if (!name) operands.push(word);
    else all.push([name, longValue ?? letterValue ?? (Object.hasOwn(valued, name) ? (words[++index] ?? "") : "true")]);
  }
  return { operands, flags: new Map(all), all };
}

export function valuesOf({ all }: Arguments, flag: string): string[] {
  return all.flatMap(([name, value]) => (name === flag ? value : []));
}

/** Whether a flag that switches something on is given, and not as `--flag=false`. */
export function isOn({ flags }: Pick<Arguments, "flags">, flag: string): boolean {
  return !/^(?:false|none|0)$/i.test(flags.get(flag) ?? "false");
}

/** The table for `argumentsOf`, from names such as `f,filename context`. */
export function valuedFlags(names: string): Record<string, string> {
  return Object.fromEntries(
    names.split(/\s+/).map((each) => (each[1] === "," ? [each.slice(2), each.slice(0, 1)] : [each, ""])),
  );
}
