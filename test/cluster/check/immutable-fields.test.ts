import fs from "node:fs";
import { beforeAll, expect, test } from "@jest/globals";
import { parse } from "yaml";
import { APPLY_PATCH } from "../../../src/cluster/api.js";
import { isMapping } from "../../../src/manifest/value.js";
import { BUILT_IN_RULES } from "../../../src/rules/built-in.js";
import { DynamicClient } from "../../../src/verify/dry-run/dynamic-client.js";
import { messageIn } from "../../../src/verify/dry-run/status-causes.js";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { createChange } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

function merged(base, edit) {
  if (!isMapping(edit)) return edit;
  const entries = Object.entries({ ...base, ...edit }).flatMap(([key, value]) =>
    value === null ? [] : [[key, key in edit ? merged(base?.[key], value) : value]],
  );
  return Object.fromEntries(entries);
}

const table = fs.readFileSync(new URL("../../fixtures/immutable-fields.yaml", import.meta.url), "utf8");
const ROWS = parse(table, { merge: true, maxAliasCount: -1 }).map((row, index) => ({
  ...row,
  before: merged({ metadata: { name: `object-${index}` }, ...row.object }, row.with ?? {}),
}));
const EDITS = ROWS.flatMap(({ before, refused = [], accepted = [] }) =>
  [...refused, ...accepted].map((edit) => ({
    title: `${before.kind} ${JSON.stringify(edit)}`,
    isRefused: refused.includes(edit),
    before,
    after: merged(before, edit),
  })),
).map((edit, index) => ({ ...edit, file: `${index}/a.json` }));

let objects, findings;

function apply(body, dryRun?: "All") {
  const address = { apiVersion: body.apiVersion, kind: body.kind, name: body.metadata.name, namespace: "default" };
  return objects.request("PATCH", address, { body, contentType: APPLY_PATCH, query: { fieldManager: "test", dryRun } });
}

beforeAll(async () => {
  objects = new DynamicClient(server.api);
  await objects.discover();
  await apply({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "default" } });
  for (const { before } of ROWS) {
    const response = await apply(before);
    if (!response.ok) throw new Error(messageIn(response));
  }
  await server.kubectl(["wait", "--for=condition=Established", "crd/widgets.example.com"]);
  const filesAt = (end) => Object.fromEntries(EDITS.map((edit) => [edit.file, JSON.stringify(edit[end])]));
  const report = await lintIn(createChange(filesAt("before"), filesAt("after")), {
    base: "main",
    applier: "kubectl-ssa",
  });
  findings = report.findings.filter(({ rule }) => rule === "immutable-field");
});

test.each(EDITS)("$title", async ({ isRefused, after, file }) => {
  const response = await apply(after, "All");
  const refusal =
    /immutable|may not (?:change|be changed|add)|cannot change|updates to|not be less|must remain|indicated by/;
  expect(response.ok ? "accepted" : messageIn(response)).toMatch(isRefused ? refusal : /^accepted$/);
  expect(findings.some((finding) => finding.file === file)).toBe(isRefused);
});

test("the table meets every field of the rule", () => {
  const met = new Set(
    findings.map(({ object, field }) => `${object.kind} ${field.replace(/\[.*?\]|(?<=^\.data)\..*/g, "")}`),
  );
  const listed = BUILT_IN_RULES.find(({ id }) => id === "immutable-field").faults.flatMap(({ target, field }) =>
    target.flatMap((kind) => field.map((path) => `${kind.split(".")[0]} ${path.replaceAll("[*]", "")}`)),
  );
  expect(listed.filter((entry) => !met.has(entry))).toEqual([]);
});
