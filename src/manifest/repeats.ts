// A repository repeats itself: each cluster has a copy of a manifest, and each CRD that holds a Pod has the Pod's schema.
// Equal text is parsed once. Its value is then shared, so no value is ever changed in place.
import { hasAliases, parseValue } from "./parse.js";
import { parseInParts } from "./parts.js";
import type { Value } from "./value.js";

/** V8 hashes a longer string by its length alone, and would compare it with every other of that length. */
const LONGEST_KEY = 16_000;

const documents = new Map<string, { text: string; value: Value }>();

/** As `parseValue`. */
export function parseOnce(text: string, sharers: () => number): Value {
  const key = text.length > LONGEST_KEY ? `${text.length} ${text.slice(0, LONGEST_KEY)}` : text;
  const known = documents.get(key);
  if (known?.text === text) return known.value;
  const inParts = parseInParts(text);
  // What aliases may add depends on the rest of the file.
  if (inParts === undefined && hasAliases(text)) return parseValue(text, sharers());
  const value = inParts ?? parseValue(text);
  documents.set(key, { text, value });
  return value;
}
