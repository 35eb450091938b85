// Equal text gives one value, and what is worked out from a value is kept with it. Without the shortcut, every text
// is parsed again, which leaves nothing to share.
import { expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { dump } from "js-yaml";
import { APPLIER_NAMES, isServerSide } from "../../../src/appliers/appliers.js";
import { parseValue } from "../../../src/manifest/parse.js";
import { createFolder } from "../../support/repo.js";
import { changeOf, EXAMPLES, layOut } from "../../support/shortcuts/repositories.js";
import {
  contentOf,
  freezeParsedValues,
  resultsOf,
  samplesOf,
  spyOnExports,
  withReplaced,
} from "../../support/shortcuts/spies.js";

const parseOnce = await freezeParsedValues();
const { generate } = await spyOnExports("deployers/argocd/generators", "generate");
const { Schema } = await import("../../../src/kubernetes/schema.js");
const { applicationSet, REPOSITORY, SCALED } = await import("../../support/deployers.js");
const { lintIn } = await import("../../support/cli.js");

/** Gives the report, and how many calls of `spy` the sharing saved. */
async function compare(folder, request, spy) {
  const lint = async () => {
    jest.clearAllMocks();
    return { report: contentOf(await lintIn(folder, request)), calls: spy?.mock.calls.length };
  };
  const plain = await withReplaced([[parseOnce, (text, sharers) => parseValue(text, sharers())]], lint);
  const short = await lint();
  expect(short.report).toEqual(plain.report);
  return { report: short.report, saved: plain.calls - short.calls };
}

test.each(samplesOf(changeOf(EXAMPLES, 40), 6))(
  "repository %# gives the same report with shared values",
  async (change) => {
    await compare(layOut(change), { base: "HEAD" });
    const values = resultsOf(parseOnce);
    expect(values.length - new Set(values).size).toBeGreaterThan(1);
  },
);

test("the limit on aliases is applied to each file, even if another has the same text", async () => {
  const row = (item) => `[${Array(100).fill(item).join(", ")}]`;
  const text = `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: web}\na: &a ${row(1)}\nb: &b ${row("*a")}\nc: [*b, *b]\n`;
  const { report } = await compare(
    createFolder({ "a/alone.yaml": text, "b/many.yaml": `${text}${"---\n[&a 1, *a]\n".repeat(99)}` }),
  );
  expect(report.findings).toMatchObject([{ file: "b/many.yaml", message: expect.stringContaining("aliases") }]);
});

const property = fc.constantFrom(
  { type: "string" },
  { type: "string" },
  { type: 1 },
  { tpye: "string" },
  { novelty: 1 },
  { required: [null] },
  { novelty: null },
);
const properties = fc.record({ note: fc.constant({ description: "word ".repeat(90) }), size: property });

function definitionOf(index, inner, depth) {
  const schema = Array.from({ length: depth }).reduce((spec) => ({ properties: { spec } }), { properties: inner });
  const versions = [{ name: "v1", schema: { openAPIV3Schema: schema } }];
  const spec = { group: "example.com", names: { kind: `Kind${index}` }, versions };
  return dump({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `kind${index}` },
    spec,
  });
}

test("what fits its schema in one place, for one applier, is still checked in another", async () => {
  const child = jest.spyOn(Schema.prototype, "child");
  const texts = samplesOf(fc.tuple(fc.nat(9), properties, fc.nat(1)), 60).map((choice) => definitionOf(...choice));
  const folder = createFolder(Object.fromEntries(texts.map((text, index) => [`${index}/crd.yaml`, text])));
  // The lenient appliers come first, as only what fits is remembered.
  for (const applier of APPLIER_NAMES.toSorted((a, b) => isServerSide(a) - isServerSide(b))) {
    const { report, saved } = await compare(folder, { applier }, child);
    expect(report.findings).not.toHaveLength(0);
    expect(saved).toBeGreaterThan(50);
  }
  child.mockRestore();
});

const GIT = { git: { repoURL: REPOSITORY, directories: [{ path: "apps/*" }] } };
const LIST = { list: { elements: [{ path: "apps/old" }, { path: "apps/new" }] } };
const CLUSTERS = { clusters: {} };

test.each([
  ["a list", LIST, "{{path}}", true],
  ["an unknown parameter", CLUSTERS, "apps/{{name}}", true],
  ["a git generator", GIT, "{{path}}", false],
  ["a git generator in a matrix", { matrix: { generators: [CLUSTERS, GIT] } }, "{{path}}", false],
])("an ApplicationSet with %s deploys what each revision has", async (_, generator, path, isShared) => {
  const set = applicationSet([generator], { source: { path } });
  // An edit beside the set makes the base search for deployers of its own.
  const head = {
    "set.yaml": `${set}---\n# edited\n`,
    "apps/old": null,
    "apps/new/web.yaml": SCALED.replaceAll("web", "api"),
  };
  const repo = layOut({
    base: { "set.yaml": set, "apps/old/web.yaml": SCALED },
    head: { ...head, "apps/new/old.yaml": SCALED },
  });
  const { report, saved } = await compare(repo, { base: "HEAD" }, generate);
  expect(report.findings).toContainEqual(expect.objectContaining({ applier: "argocd", isNew: true }));
  expect(saved > 0).toBe(isShared);
});
