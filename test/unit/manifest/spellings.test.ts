// The whole pipeline, on the same objects as different people and editors save them.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { Document, isCollection, parse, parseAllDocuments, visit } from "yaml";
import { applyFixes } from "../../../src/cli/apply-fixes.js";
import { without } from "../../../src/manifest/value.js";
import { lintIn } from "../../support/cli.js";
import { aggregatedRole, autoscaler, deployment } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";
import { SEEDED } from "../../support/yaml-arbitrary.js";

const [WORKLOAD, AUTOSCALER, BYSTANDER, ROLE] = [
  deployment({ replicas: 3 }),
  autoscaler(),
  deployment({ name: "other", replicas: 2, image: "é😀 # a" }),
  aggregatedRole({ rules: [] }),
].map((text) => parse(text));

const ENCODINGS = {
  "utf-8": (text) => Buffer.from(text),
  "utf-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "utf-16le": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "utf-16be": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
};

const habits = fc.record({
  objects: fc.shuffledSubarray([WORKLOAD, AUTOSCALER, BYSTANDER, ROLE], { minLength: 4 }),
  name: fc.constantFrom("a.yaml", "a.yml", "A.YAML", "a.Yml"),
  encoding: fc.constantFrom(...Object.keys(ENCODINGS)),
  lineBreak: fc.constantFrom("\n", "\r\n", "\r"),
  ending: fc.constantFrom("", "\n", "\n\n", "\n---\n"),
  separator: fc.constantFrom("---\n", "--- # next\n", "\n---\n\n", "---\n\ufeff", "--- # next\n\ufeff"),
  flowFromDepth: fc.constantFrom(Infinity, 0, 2, 4),
  hasComments: fc.boolean(),
  style: fc.record({
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    sortMapEntries: fc.boolean(),
    defaultKeyType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE"),
    defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE"),
  }),
});

function save({ objects, name, encoding, lineBreak, ending, separator, flowFromDepth, hasComments, style }) {
  const documents = objects.map((object) => {
    const document = new Document(object, style);
    visit(document, {
      Node(role, node, ancestors) {
        if (isCollection(node)) node.flow = ancestors.length > flowFromDepth || node.items.length === 0;
        else if (hasComments && role === "key") node.commentBefore = " above";
        else if (hasComments) node.comment = " beside";
      },
    });
    return document.toString(style);
  });
  const text = (documents.join(separator).trimEnd() + ending).replaceAll("\n", lineBreak);
  return createFolder({ [name]: ENCODINGS[encoding](text) });
}

const forAllHabits = (check) => fc.assert(fc.asyncProperty(habits, check), { ...SEEDED, numRuns: 60 });

test("every YAML style gives the same findings, each on its key", () =>
  forAllHabits(async (habit) => {
    const { findings } = await lintIn(save(habit));
    const keyOf = ({ excerpt, column }) => /\w+/.exec(excerpt.text.slice(column - 1))[0];
    expect(findings.map((finding) => `${finding.severity} ${finding.rule} ${keyOf(finding)}`).sort()).toEqual([
      "error aggregated-clusterrole-rules rules",
      "error autoscaled-replicas replicas",
    ]);
  }));

test("fixing removes the reported fields and nothing else, and leaves nothing to fix", () =>
  forAllHabits(async (habit) => {
    const folder = save(habit);
    const fix = async () => applyFixes((await lintIn(folder)).findings, folder.root, true).fixed;
    expect(await fix()).toHaveLength(2);

    const bytes = folder.readBytes(habit.name);
    const text = new TextDecoder(habit.encoding.split(" ")[0]).decode(bytes).replaceAll(habit.lineBreak, "\n");
    const documents = parseAllDocuments(text.replaceAll("\ufeff", ""));
    const fixed = new Map([
      [WORKLOAD, without(WORKLOAD, ["spec", "replicas"])],
      [ROLE, without(ROLE, ["rules"])],
    ]);
    expect(documents.flatMap(({ errors }) => errors)).toEqual([]);
    expect(documents.flatMap((document) => document.toJS() ?? [])).toEqual(
      habit.objects.map((object) => fixed.get(object) ?? object),
    );

    expect(await fix()).toEqual([]);
    expect(folder.readBytes(habit.name)).toEqual(bytes);
  }));
