import { childrenOf, isMapping, type Path, type Value, valueAt } from "./value.js";

export const EVERY = Symbol("every entry");

/** A path in which a step may stand for every item of a list, or every key of a map. */
export type FieldPattern = readonly (string | typeof EVERY)[];

const STEP = /\.([\w$-]+)|\["([^"]+)"\]|\[\*\]/y;

/** Reads `.webhooks[*].clientConfig` or `.data["tls.crt"]`. */
export function parsePattern(text: string): FieldPattern | undefined {
  const steps: (string | typeof EVERY)[] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const step = STEP.exec(text);
    if (!step) return undefined;
    steps.push(step[1] ?? step[2] ?? EVERY);
  }
  return steps.length > 0 ? steps : undefined;
}

export interface PatternMatch {
  readonly path: Path;
  /** The entry that the last wildcard stood for. */
  readonly item: Value;
  readonly key: string;
}

/** Wildcards range over what exists. The named steps need not exist, since an absent field can be claimed too. */
export function expandPattern(root: Value, pattern: FieldPattern): PatternMatch[] {
  return pattern.reduce<PatternMatch[]>(
    (matches, step) =>
      matches.flatMap((match) => {
        const parent = valueAt(root, match.path);
        if (step !== EVERY)
          return parent == null || isMapping(parent) ? [{ ...match, path: [...match.path, step] }] : [];
        return childrenOf(parent).map(([key, item]) => ({ path: [...match.path, key], item, key: String(key) }));
      }),
    [{ path: [], item: null, key: "" }],
  );
}
