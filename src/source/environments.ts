const ALIASES = new Map(
  ["prod production prd", "staging stage stg", "dev development", "preprod", "qa", "uat", "sandbox"].flatMap((names) =>
    names.split(" ").map((name) => [name, names] as const),
  ),
);

/** The environment that a path names, if any: its last such word. */
export function environmentOf(path: string): string | undefined {
  return ALIASES.get(
    path
      .toLowerCase()
      .split(/[^a-z]+/)
      .findLast((word) => ALIASES.has(word)) ?? "",
  );
}
