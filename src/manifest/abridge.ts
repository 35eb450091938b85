// Speeds up finding a line in a CRD. Most of a CRD is its schema, and findings are nearly always outside it.

export const SCHEMA_KEY = "openAPIV3Schema";

const OPENING = new RegExp(`\\n( +)${SCHEMA_KEY}:\\r?\\n\\1 +(?=\\w)`, "g");

/** Replaces each schema with a string of the same length, which parses quickly and keeps all offsets the same. */
export function withoutSchemas(text: string): string {
  let [abridged, done] = ["", 0];
  for (const opening of text.matchAll(OPENING)) {
    const start = opening.index + opening[0].length;
    if (start < done) continue;
    const length = text.slice(start).search(new RegExp(`\\n {0,${opening[1]?.length ?? 0}}[^ \\r\\n]|$`));
    const schema = text.slice(start, start + length).trimEnd();
    // The last line may be a comment. Only a parser can tell where such a schema ends, so it is left as it is.
    if (schema.length < 2 || schema.includes("#", schema.lastIndexOf("\n"))) continue;
    abridged += text.slice(done, start) + `'${"x".repeat(schema.length - 2)}'`;
    done = start + schema.length;
  }
  return abridged + text.slice(done);
}
