// A repository repeats itself: each cluster has a copy of a manifest, and each CRD that holds a Pod has the Pod's schema.
// Equal text is parsed once. Its value is then shared, so no value is ever changed in place.
import { hasAliases, parseValue } from "./parse.js";
import { parseInParts } from "./parts.js";
import type { Value } from "./value.js";

const documents = new Map<string, Value>();

/** As `parseValue`. */
export function parseOnce(text: string, sharers: () => number): Value {
  const known = documents.get(text);
  if (known !== undefined) return known;
  const inParts = parseInParts(text);
  // What aliases may add depends on the rest of the file.
  if (inParts === undefined && hasAliases(text)) return parseValue(text, sharers());
  const value = inParts ?? parseValue(text);
  documents.set(text, value);
  return value;
}
