import { expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { awkwardMap, saved } from "../../support/shortcuts/awkward-lines.js";
import { resultsOf, samplesOf, spyOnExports, withReplaced } from "../../support/shortcuts/spies.js";
import { documentText, pathsIn } from "../../support/yaml-arbitrary.js";

const { withoutSchemas } = await spyOnExports("manifest/abridge", "withoutSchemas");
const { limitedCutFinder } = await import("../../../src/fix/remove-field.js");
const { Document } = await import("../../../src/manifest/document.js");
const { Excerpt } = await import("../../../src/manifest/excerpt.js");
const { originIn } = await import("../../../src/manifest/origin.js");
const { SourceFile } = await import("../../../src/source/file.js");
const around = jest.spyOn(Excerpt.prototype, "around");

/** Of each field, and of an absent one below it. */
function placesIn(text) {
  const document = new Document(SourceFile.fromText("", text), 0, text);
  return pathsIn(document.value)
    .flatMap((path) => [path, [...path, "absent"]])
    .map((path) => {
      const { start, keyEnd, end, field } = originIn(document, path);
      return `${path.join("/")} ${start} ${keyEnd} ${end} ${field !== undefined}`;
    });
}

const awkward = saved(
  awkwardMap({ nestings: ["spec:", "spec: # note", "name:\n", "'quoted':", "text: |", "list:\n-"] }),
);

/** A string repeats an entry, line for line. */
const ECHO = 'spec: 1\ntext: "open\nspec: 1\nname: closed"\n';

test("a field stands in the same place in its entry's lines as in the whole document", async () => {
  const texts = [ECHO, ...samplesOf(awkward, 600), ...samplesOf(documentText, 100)];
  const places = texts.map(placesIn);
  expect(new Set(resultsOf(around).map((found) => found?.excerpt)).size).toBeGreaterThan(1000);

  const plain = await withReplaced([[around, () => undefined]], () => texts.map(placesIn));
  for (const [index, text] of texts.entries()) expect([text, places[index]]).toEqual([text, plain[index]]);
});

test("so does an entry on one line, which is not parsed for its place", async () => {
  const values = [
    "web",
    "a:1/b@c=d",
    '"a # b"',
    "'it''s'",
    '"a\\"b"',
    "a b",
    "a#b",
    "web\n    more",
    "'a\n    b'",
    "1",
  ];
  const line = fc.tuple(
    fc.constantFrom(":", " :", ":  "),
    fc.constantFrom(...values),
    fc.constantFrom("", " ", " # c", "\r", "\n"),
  );
  const texts = samplesOf(line, 200).map(([colon, value, end]) => `spec:\n  a.io/b${colon} ${value}${end}\n  c: d\n`);
  expect(texts.map(placesIn)).toEqual(await withReplaced([[around, () => undefined]], () => texts.map(placesIn)));
});

const definition = fc
  .tuple(documentText, fc.constantFrom("", "\n", "\n    # note", "\n    after: 1", "\nlast: 1"))
  .map(([schema, rest]) => [schema.replace(/^(?=.)/gm, "        ").trimEnd(), rest])
  .map(([schema, rest]) => `spec:\n  - name: v1\n    openAPIV3Schema:\n      properties:\n${schema}${rest}\n`);

test("a field stands in the same place whether or not a schema is skipped", async () => {
  const texts = samplesOf(definition, 200);
  withoutSchemas.mockClear();
  const places = texts.map(placesIn);
  expect(resultsOf(withoutSchemas).filter((text) => text.includes("'xxx")).length).toBeGreaterThan(100);
  expect(places).toEqual(await withReplaced([[withoutSchemas, (text) => text]], () => texts.map(placesIn)));
});

test("a fix cuts the same text from an entry's lines as from the whole document", async () => {
  const cutsIn = (text) => {
    const document = new Document(SourceFile.fromText("", text), 0, text);
    return pathsIn(document.value).map((path) => [text, path, limitedCutFinder()(document, path)]);
  };
  const texts = [ECHO, ...samplesOf(awkward, 300), ...samplesOf(documentText, 100)];
  const wholeTree = jest.spyOn(Document.prototype, "tree");
  const cuts = texts.flatMap(cutsIn);
  expect(cuts.length - wholeTree.mock.calls.length).toBeGreaterThan(200);
  expect(cuts).toEqual(await withReplaced([[around, () => undefined]], () => texts.flatMap(cutsIn)));
});
