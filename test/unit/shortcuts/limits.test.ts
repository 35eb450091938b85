// The limits are made tiny, so that short texts lie on both sides of each.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { LIMITS } from "../../../src/limits.js";
import { documentSizeErrors } from "../../../src/manifest/size.js";
import { rangesOf } from "../../../src/manifest/split.js";
import { samplesOf } from "../../support/shortcuts/spies.js";

Object.assign(LIMITS, { fileEntries: 20, documentEntries: 6, documentBytes: 60 });

const PIECES = [
  "\n---\n",
  "\n...\n",
  "\n--- ",
  '{"a": 1}',
  '{"}{": [1,2]}\n',
  "- a\n",
  "-\t",
  "? ",
  "?\t",
  "a-b",
  "long: text, ",
];
const texts = samplesOf(fc.array(fc.constantFrom(...PIECES), { maxLength: 25, size: "max" }), 2000).map((pieces) =>
  pieces.join(""),
);

function plainExcess(file, document) {
  const entriesIn = (text) => text.match(/[\n,[{]|[-?][ \t]/g)?.length ?? 0;
  if (entriesIn(file) > LIMITS.fileEntries) return "has more lines";
  if (document.length > LIMITS.documentBytes) return "has a document larger";
  return entriesIn(document) > LIMITS.documentEntries ? "has a document with" : "none";
}

test("one count for a small file gives what a count for each document gives", () => {
  const reasons = new Set();
  for (const file of texts) {
    for (const document of rangesOf(file).map((range) => file.slice(...range))) {
      const reason = plainExcess(file, document);
      expect(documentSizeErrors(file)(document) ?? "none").toContain(reason);
      reasons.add(reason);
    }
  }
  expect(reasons.size).toBe(4);
});

test("splitting stops early only where there are too many documents", () => {
  const most = 3;
  const splits = texts.map((text) => ({ early: rangesOf(text, most), all: rangesOf(text) }));
  for (const { early, all } of splits) {
    if (all.length > most) expect(early.length).toBeGreaterThan(most);
    else expect(early).toEqual(all);
  }
  expect(splits.filter(({ early, all }) => early.length < all.length).length).toBeGreaterThan(100);
});
