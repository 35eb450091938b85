import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { parseValue } from "../../../src/manifest/parse.js";
import { parseInParts } from "../../../src/manifest/parts.js";
import { childrenOf } from "../../../src/manifest/value.js";
import { awkwardMap, saved } from "../../support/shortcuts/awkward-lines.js";
import { samplesOf } from "../../support/shortcuts/spies.js";

/** Long enough to make a part, which some other parts begin with too. */
const description = fc.nat(99).map((number) => [`description: ${number}${" word".repeat(80)}`]);
const REAL = ["properties:", "properties:", "items:\n  properties:", "allOf:\n- type: object\n  properties:"];
const FALSE = ["example: |\n  properties:", "properties: # note", "properties: |"];

const schemas = samplesOf(awkwardMap({ nestings: [...REAL, ...REAL, ...FALSE], first: description, maxDepth: 2 }), 200);

/** Made of few schemas, so that a part comes again, alone or with more lines after it. */
const definition = saved(
  fc
    .tuple(
      fc.constantFrom(...schemas),
      fc.constantFrom("", "\n    more: 1", "\n\n    more: 1", "\n  required: [a]", "\n   odd"),
    )
    .map(([schema, rest]) => `openAPIV3Schema:\n  properties:\n${schema.replace(/^(?=.)/gm, "    ")}${rest}`),
);

const mapsIn = (value) =>
  childrenOf(value).flatMap(([, child]) => (child?.description ? [child, ...mapsIn(child)] : mapsIn(child)));

test("a CRD that is parsed in parts has the value that it has when parsed whole", () => {
  const parsed = samplesOf(definition, 2000)
    .map((text) => ({ text, value: parseInParts(text) }))
    .filter(({ value }) => value !== undefined);
  // As JSON, the order of keys counts too.
  for (const { text, value } of parsed)
    expect([text, JSON.stringify(value)]).toEqual([text, JSON.stringify(parseValue(text))]);

  const parts = parsed.flatMap(({ value }) => mapsIn(value));
  expect(parsed.length).toBeGreaterThan(1000);
  expect(parts.length - new Set(parts).size).toBeGreaterThan(500);
});

test("nesting that only the parts together take past the limit is left to the parser", () => {
  const levels = Array.from({ length: 5 }, (_, level) => " ".repeat(level + 1));
  const deep = `${"[".repeat(198)}${"]".repeat(198)}`;
  const text = `openAPIV3Schema:\n${levels.map((indent) => `${indent}properties:\n`).join("")}      a: ${deep}\n`;
  expect(() => parseValue(text)).toThrow("nested deeper");
  expect(parseInParts(text)).toBeUndefined();
});

test("an anchor that a part defines anew counts for an alias after it", () => {
  const text = `a: &x 1\nopenAPIV3Schema:\n  properties:\n    b: &x ${"word ".repeat(90)}\nc: *x\n`;
  expect(parseInParts(text) ?? parseValue(text)).toEqual(parseValue(text));
});
