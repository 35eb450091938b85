// Caches parsed documents by their text, because repositories often hold a copy of a manifest for each cluster. The
// copies share one value, so a parsed value must never be changed in place.
import { hasAliases, parseValue } from "./parse.js";
import { parseInParts } from "./parts.js";
import type { Value } from "./value.js";

/** V8 hashes longer strings by their length alone, which makes map lookups slow. Keys are cut to this length. */
const LONGEST_KEY = 16_000;

const documents = new Map<string, { text: string; value: Value }>();

/** Like `parseValue`, but reuses the result for text that was parsed before. */
export function parseOnce(text: string, documentsWithAliases: () => number): Value {
  const key = text.length > LONGEST_KEY ? `${text.length} ${text.slice(0, LONGEST_KEY)}` : text;
  const known = documents.get(key);
  if (known?.text === text) return known.value;
  const inParts = parseInParts(text);
  // A document with aliases is not cached, because its limit on alias expansion depends on the rest of its file.
  if (inParts === undefined && hasAliases(text)) return parseValue(text, documentsWithAliases());
  const value = inParts ?? parseValue(text);
  documents.set(key, { text, value });
  return value;
}
