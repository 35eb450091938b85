// A CRD is nearly all schema, and a finding is nearly always outside it.

export const SCHEMA_KEY = "openAPIV3Schema";

const OPENING = new RegExp(`\\n( +)${SCHEMA_KEY}:\\r?\\n\\1 +(?=\\w)`, "g");

/** The text with each schema turned into one string of the same length, so that no offset moves. */
export function withoutSchemas(text: string): string {
  let [abridged, done] = ["", 0];
  for (const opening of text.matchAll(OPENING)) {
    const start = opening.index + opening[0].length;
    if (start < done) continue;
    const length = text.slice(start).search(new RegExp(`\\n {0,${opening[1]?.length ?? 0}}[^ \\r\\n]|$`));
    const schema = text.slice(start, start + length).trimEnd();
    // Only a parser knows whether this is a comment, and so where the schema ends.
    if (schema.length < 2 || schema.includes("#", schema.lastIndexOf("\n"))) continue;
    abridged += text.slice(done, start) + `'${"x".repeat(schema.length - 2)}'`;
    done = start + schema.length;
  }
  return abridged + text.slice(done);
}
