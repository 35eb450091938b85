import { memoize } from "../collections.js";

const ALIASES = new Map(
  ["prod production prd", "staging stage stg", "dev development", "preprod", "qa", "uat", "sandbox"].flatMap((names) =>
    names.split(" ").map((name) => [name, names] as const),
  ),
);

const LAST_NAME = new RegExp(`^.*(?<![a-z])(${[...ALIASES.keys()].join("|")})(?![a-z])`, "s");

/** The environment that a path names, if any: its last such word. */
export const environmentOf = memoize((path: string): string | undefined =>
  ALIASES.get(LAST_NAME.exec(path.toLowerCase())?.[1] ?? ""),
);
