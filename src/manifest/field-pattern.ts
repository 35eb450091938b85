import { childrenOf, isMapping, type Path, type Value } from "./value.js";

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
  /** The list item or map entry that the last wildcard matched. */
  readonly item: Value;
  readonly key: string;
}

/**
 * A wildcard matches the entries that exist. A named step need not exist, because a controller can write an absent
 * field.
 */
export function expandPattern(root: Value, pattern: FieldPattern, onlyIfSet = false): PatternMatch[] {
  const matches: PatternMatch[] = [];
  const path: (string | number)[] = [];
  const descend = (value: Value | undefined, item: Value, key: string): void => {
    if (onlyIfSet && value === undefined) return;
    const step = pattern[path.length];
    if (step === undefined) matches.push({ path: path.slice(), item, key });
    else if (step === EVERY) {
      for (const [position, child] of childrenOf(value)) {
        path.push(position);
        descend(child, child, String(position));
        path.pop();
      }
    } else if (value == null || isMapping(value)) {
      path.push(step);
      descend(value && Object.hasOwn(value, step) ? value[step] : undefined, item, key);
      path.pop();
    }
  };
  descend(root, null, "");
  return matches;
}
