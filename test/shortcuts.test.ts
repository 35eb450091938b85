// The pipeline is loaded a second time with its shortcuts taken out, and both must give one report.
import { expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { dump } from "js-yaml";
import * as abridge from "../src/manifest/abridge.js";
import { documentsOf } from "../src/manifest/document.js";
import * as sniff from "../src/manifest/sniff.js";
import { SyntaxTree } from "../src/manifest/syntax-tree.js";
import { BUILT_IN_RULES } from "../src/rules/built-in.js";
import { SourceFile } from "../src/source/file.js";
import { lintIn } from "./support/cli.js";
import { CLEAN_ENV, createRepo } from "./support/repo.js";
import { documentText, pathsIn, SEEDED } from "./support/yaml-arbitrary.js";

jest.resetModules();
jest.unstable_mockModule("../src/manifest/sniff.js", () => ({
  ...sniff,
  writtenKind: () => undefined,
  mayBeManifest: () => true,
}));
jest.unstable_mockModule("../src/manifest/abridge.js", () => ({ ...abridge, withoutSchemas: (text) => text }));
jest.unstable_mockModule("../src/rules/built-in.js", () => ({
  BUILT_IN_RULES: BUILT_IN_RULES.map((rule) => ({
    ...rule,
    claims: rule.claims.map((claim) => ({ ...claim, mentions: undefined })),
  })),
}));
const plain = {
  ...(await import("../src/lint.js")),
  ...(await import("../src/deployment/unit.js")),
  ...(await import("../src/manifest/syntax-tree.js")),
};
plain.Unit.prototype.mentioning = plain.Unit.prototype.likely = function (kind) {
  return [...this.ofKind(kind)];
};
const { parseValue } = await import("../src/manifest/parse.js");

const EXAMPLES = BUILT_IN_RULES.flatMap(({ examples }) => [...examples.wrong, ...examples.right])
  .map(({ manifests }) => documentsOf(SourceFile.fromText("", manifests ?? "")).map(({ value }) => value))
  .filter((objects) => objects.length > 0 && objects.every((object) => object?.kind));

const STYLES = [
  (object) => dump(object),
  (object) => dump(object, { forceQuotes: true, sortKeys: true }),
  (object) => dump(object).replaceAll("\n", "\r\n"),
  (object) => dump(object, { flowLevel: 0 }),
  (object) => dump({ apiVersion: "v1", kind: "List", items: [object] }),
  ({ kind, ...rest }) => `${dump(rest)}<<: {kind: ${kind}}\n`,
];

/** The rules' examples, each object in a file and a style of its own. Some are committed, and the rest is the change. */
const repository = fc.array(
  fc
    .constantFrom(...EXAMPLES)
    .chain((objects) =>
      fc.tuple(
        ...objects.map((object) =>
          fc.record({ text: fc.constantFrom(...STYLES).map((style) => style(object)), isCommitted: fc.boolean() }),
        ),
      ),
    ),
  { minLength: 30, maxLength: 30 },
);

const contentOf = ({ findings, summary }) => ({
  summary,
  findings: findings.map(({ fix, ...finding }) => ({ ...finding, cut: fix?.cut })),
});

test.each(fc.sample(repository, { seed: 9, numRuns: 10 }).map((groups, index) => ({ groups, index })))(
  "repository $index gives the same report without the shortcuts",
  async ({ groups }) => {
    const files = groups.flatMap((group, folder) =>
      group.map((file, index) => ({ ...file, path: `app${folder}/${index}.yaml` })),
    );
    const treeOf = (chosen) => Object.fromEntries(chosen.map(({ path, text }) => [path, text]));
    const repo = createRepo(treeOf(files.filter(({ isCommitted }) => isCommitted))).write(treeOf(files));
    for (const base of [undefined, "HEAD"]) {
      const report = await lintIn(repo, { base });
      expect(report.findings).not.toHaveLength(0);
      expect(contentOf(report)).toEqual(
        contentOf(await plain.lint({ cwd: repo.root, env: CLEAN_ENV, paths: ["."], base })),
      );
    }
  },
);

test("a field stands in the same place whether or not a schema is skipped", () => {
  const indented = (text) => text.replace(/^(?=.)/gm, "        ").trimEnd();
  const definition = fc
    .tuple(documentText, fc.constantFrom("", "\n", "\n    # note", "\n    after: 1", "\nlast: 1"))
    .map(
      ([schema, rest]) => `spec:\n  - name: v1\n    openAPIV3Schema:\n      properties:\n${indented(schema)}${rest}\n`,
    );
  const texts = fc.sample(definition, SEEDED);
  expect(texts.filter((text) => abridge.withoutSchemas(text) !== text).length).toBeGreaterThan(100);
  for (const text of texts) {
    const [short, whole] = [new SyntaxTree(text), new plain.SyntaxTree(text)];
    const placesIn = (tree) =>
      pathsIn(parseValue(text)).map((path) => tree.walk(path).map(({ start, keyEnd, end }) => [start, keyEnd, end]));
    expect(placesIn(short)).toEqual(placesIn(whole));
  }
});
