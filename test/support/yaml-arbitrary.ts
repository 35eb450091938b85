import fc from "fast-check";
import { Document, isCollection, visit } from "yaml";
import { childrenOf, type Path, type Value } from "../../src/manifest/value.js";

export const SEEDED = { seed: 20_240_131, numRuns: 200 };

const AWKWARD = [
  "",
  "a b",
  "a: b",
  "# c",
  "a #b",
  "- d",
  "x,y",
  "[e]",
  "{f}",
  "it's",
  '"g"',
  "é😀",
  "yes",
  "010",
  "*h",
];

const key = fc.constantFrom("name", "spec", "rules", "replicas", "a.b/c", ...AWKWARD);
const scalar = fc.constantFrom(null, true, 0, 42, "text", "two\nlines\n", "word ".repeat(12).trim(), ...AWKWARD);

const { mapping } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, tie("list"), tie("mapping")),
  list: fc.array(tie("value"), { maxLength: 3 }),
  mapping: fc.dictionary(key, tie("value"), { minKeys: 1, maxKeys: 4, noNullPrototype: true }),
}));

const layout = fc.record({
  indent: fc.constantFrom(2, 4),
  indentSeq: fc.boolean(),
  lineWidth: fc.constantFrom(30, 0),
  flowFromDepth: fc.constantFrom(Infinity, 0, 2, 4),
  hasComments: fc.boolean(),
});

const asYaml = fc.tuple(mapping, layout).map(([value, { flowFromDepth, hasComments, ...options }]) => {
  const document = new Document(value, { version: "1.1" });
  visit(document, {
    Node(role, node, ancestors) {
      if (isCollection(node)) node.flow = ancestors.length > flowFromDepth || node.items.length === 0;
      else if (hasComments && role === "key") node.commentBefore = " above";
      else if (hasComments) node.comment = " beside";
    },
  });
  return document.toString({ ...options, directives: false });
});

const asJson = fc
  .tuple(mapping, fc.constantFrom("", "  ", "\t"))
  .map(([value, gap]) => JSON.stringify(value, null, gap));

/** The text of one document, in block style, flow style or JSON, with either line ending. */
export const documentText = fc
  .tuple(fc.oneof(asYaml, asYaml, asJson), fc.constantFrom("\n", "\r\n"))
  .map(([text, lineBreak]) => text.replaceAll("\n", lineBreak));

export function pathsIn(value: Value): Path[] {
  return childrenOf(value).flatMap(([step, child]) => [[step], ...pathsIn(child).map((rest) => [step, ...rest])]);
}
