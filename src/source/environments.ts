import { memoize } from "../collections.js";

const ALIASES = new Map(
  ["prod production prd", "staging stage stg", "dev development", "preprod", "qa", "uat", "sandbox"].flatMap((names) =>
    names.split(" ").map((name) => [name, names] as const),
  ),
);

const LAST_NAME = new RegExp(`^.*(?<![a-z])(${[...ALIASES.keys()].join("|")})(?![a-z])`, "s");

/** Guesses the deployment environment from a path, as "prod" in `overlays/prod`. The last such word wins. */
export const environmentOf = memoize((path: string): string | undefined =>
  ALIASES.get(LAST_NAME.exec(path.toLowerCase())?.[1] ?? ""),
);
