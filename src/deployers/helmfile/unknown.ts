// A value that only a run of helmfile knows is replaced by a placeholder, whose text says what kind of value it is.
import { createHash } from "node:crypto";
import { asValue, type Origin } from "../../manifest/origin.js";
import { childrenOf, isMapping, type Path, type Value } from "../../manifest/value.js";
import { MADE_UP_WORD } from "../../units/made-up-values.js";
import { type RenderError, UnresolvedLine } from "../../units/not-checked.js";
import { code } from "../../words.js";

export const CAUSES = {
  env: "comes from an environment variable",
  /** It is read with `env`, and so may be unset. */
  option: "comes from an environment variable",
  exec: "comes from a command, which is never run",
  secret: "comes from a secret, which is never read",
  file: "comes from a file that cannot be read in this repository",
  unset: "depends on a key that the environment does not set",
  flag: "comes from helmfile's `--namespace`",
  argument: "is known only when the `helmfile` command runs",
  random: "differs each time that helmfile runs",
  branch: "depends on a condition that is known only when helmfile runs",
} as const;

export type Cause = keyof typeof CAUSES;

/** Go and JavaScript read this pattern alike. */
export const PLACEHOLDER = `${MADE_UP_WORD}-(${Object.keys(CAUSES).join("|")})-[0-9a-f]{4}`;

const ANYWHERE = new RegExp(PLACEHOLDER);
const WHOLE = new RegExp(`^${PLACEHOLDER}$`);

/** `key` keeps two unknown values apart, and one the same at the base and the head. */
export function placeholder(cause: Cause, key: string): string {
  return `${MADE_UP_WORD}-${cause}-${createHash("sha256").update(key).digest("hex").slice(0, 4)}`;
}

/** What a template sees as the namespace if the helmfile names none. */
export const GIVEN_NAMESPACE = placeholder("flag", "namespace");

/** Completes the sentence "This value ...", if the text has a placeholder. */
export function causeIn(text: string): string | undefined {
  const cause = ANYWHERE.exec(text)?.[1] as Cause | undefined;
  return cause && CAUSES[cause];
}

/** Whether nothing at all is known of the text, not even that it is one. */
export function isPlaceholder(text: string): boolean {
  return WHOLE.test(text);
}

/** Each key and value that has a placeholder. */
export function unknownsIn(value: Value, path: Path = []): { path: Path; cause: string }[] {
  const cause = causeIn(`${path.at(-1) ?? ""} ${typeof value === "string" ? value : ""}`);
  return cause ? [{ path, cause }] : childrenOf(value).flatMap(([key, child]) => unknownsIn(child, [...path, key]));
}

export function mapScalars(value: Value, replace: (scalar: Value, path: Path) => Value, path: Path = []): Value {
  if (Array.isArray(value)) return value.map((item, index) => mapScalars(item, replace, [...path, index]));
  if (!isMapping(value)) return replace(value, path);
  return Object.fromEntries(
    Object.entries(value).map(([key, child]) => [key, mapScalars(child, replace, [...path, key])]),
  );
}

/** The error for a part of a helmfile that cannot be worked out. `reason` follows "Part of this could not be checked". */
export function unresolvedAt(origin: Origin, reason: string): RenderError {
  return new UnresolvedLine(reason, "unresolved", asValue(origin));
}

export class MissingFile extends UnresolvedLine {
  declare readonly origin: Origin;

  constructor(
    readonly path: string,
    origin: Origin,
  ) {
    super(`${code(path)} is not in this repository`, "unresolved", asValue(origin));
  }
}
