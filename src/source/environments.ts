import { memoize } from "../collections.js";

const ALIASES = new Map(
  ["prod production prd", "staging stage stg", "dev development", "preprod", "qa", "uat", "sandbox"].flatMap((names) =>
    names.split(" ").map((name) => [name, names] as const),
  ),
);

/** The environment that a path names, if any: its last such word. */
export const environmentOf = memoize((path: string): string | undefined =>
  ALIASES.get(
    path
      .toLowerCase()
      .split(/[^a-z]+/)
      .findLast((word) => ALIASES.has(word)) ?? "",
  ),
);
