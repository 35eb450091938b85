// Reading a snapshot, whatever has happened to the file, and saying what it covers.
import fs from "node:fs";
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { SetupError } from "../../../../src/errors.js";
import { describeSnapshot } from "../../../../src/report/summary.js";
import { loadSnapshot } from "../../../../src/verify/snapshot/load.js";
import { lintIn, runCli } from "../../../support/cli.js";
import { deployment, joinDocuments } from "../../../support/manifests.js";
import { object, withContainer } from "../../../support/objects.js";
import { createFolder, createRepo } from "../../../support/repo.js";
import { checkAgainst, configMap, summariesOf } from "../../../support/snapshot.js";

// People have committed such files, so this one is never regenerated.
const VERSION_1 = fs.readFileSync(new URL("../../../fixtures/version-1.snapshot", import.meta.url), "utf8");

const widget = (port) => object("example.com/v1 Widget", "{name: web}", `spec: {ports: [${port}]}`);
const dumpOf = (data, metadata = {}) => {
  const fieldsV1 = { "f:data": Object.fromEntries(Object.keys(data).map((key) => [`f:${key}`, {}])) };
  const managedFields = [{ manager: "operator", operation: "Apply", time: "2020-01-31T00:00:00Z", fieldsV1 }];
  const place = { name: "web", namespace: "default", managedFields, ...metadata };
  return JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: place, data }, null, 1);
};

describe("version 1", () => {
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;

  test.each([
    ["as written", VERSION_1],
    ["with CRLF and a byte order mark", `\uFEFF${VERSION_1.replaceAll("\n", "\r\n")}`],
    ["minified", JSON.stringify(JSON.parse(VERSION_1))],
    ["indented, in another order", JSON.stringify(JSON.parse(VERSION_1), reversed, 8)],
  ])("loads %s", async (_, text) => {
    const manifests = joinDocuments(
      configMap("{mode: safe, size: small}"),
      object("v1 Secret", "{name: web}", "data: {key: eQ==}"),
      deployment({ replicas: 2 }),
      widget("{port: 53, protocol: UDP, open: false}"),
      object("v1 Service", "{name: web}", "spec: {ports: [{port: 80}]}"),
    );
    expect(summariesOf(await checkAgainst(text, manifests))).toEqual([
      "error field-conflict .data.size operator",
      "warning field-conflict .data.key vault",
      "error field-conflict .spec.replicas kubectl",
      'error field-conflict .spec.ports[port=53,protocol="UDP"].open operator',
      "notice not-checked",
    ]);
  });

  test("keeps the meaning of its digests and its key defaults", async () => {
    const limited = (cpu) => withContainer(`resources: {limits: {cpu: ${cpu}}}`, "securityContext: {}");
    const same = joinDocuments(configMap("{size: big}"), limited("500m"), widget("{port: 53, open: false}"));
    expect(summariesOf(await checkAgainst(VERSION_1, same))).toEqual([]);
    expect(summariesOf(await checkAgainst(VERSION_1, limited("0.5"), { applier: "flux" }))).toEqual([]);
  });
});

test.each([
  ["cut short", VERSION_1.slice(0, -40), "is damaged"],
  ["with a merge conflict", VERSION_1.replace('"Secret/', '=======\n"Secret/'), "is damaged"],
  ["with a broken record", VERSION_1.replace('"owners"', '"own"'), "is damaged"],
  ["with a broken digest", VERSION_1.replace('"f:size":"#', '"f:size":"'), "is damaged"],
  ["without objects", '{"ssaLintSnapshot":1}', "is damaged"],
  ["of a later version", '{"ssaLintSnapshot":2}', "newer ssa-lint"],
  ["that is empty", "", "holds no Kubernetes object"],
  ["without managedFields", configMap("{a: b}"), "Add --show-managed-fields"],
  ["that does not parse", "apiVersion: v1\nkind: Secret\ndata: {key: planted\n", /^(?![^]*planted).*does not parse/],
])("a file %s is refused", async (_, text, reason) => {
  await expect(checkAgainst(text, configMap("{size: small}"))).rejects.toThrow(reason);
});

test("a link out of the repository is refused, though the file itself may be named", async () => {
  const outside = createFolder({ "live.json": VERSION_1 }).path("live.json");
  const repo = createRepo({ "a.yaml": configMap("{}"), "live.json": { linkTo: outside } });
  await expect(lintIn(repo, { snapshot: "live.json" })).rejects.toThrow("leads out of the repository");
  expect((await lintIn(repo, { snapshot: outside })).snapshot.covered).toBe(1);
});

test.each([
  ["an export", VERSION_1],
  ["a dump", dumpOf({ a: "b" })],
])("%s that is mangled at random loads, or is refused with a message", (_, text) => {
  const folder = createFolder();
  const scrap = fc.constantFrom("", "\n", "{", "}", "[]", '"', ",", "null", "1", "\\", '"__proto__":{},', "k:", "\0");
  const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(12), scrap), { minLength: 1, maxLength: 3 });
  const outcomes = fc.sample(edits, { seed: 1, numRuns: 500 }).map((splices) => {
    const splice = (whole, [at, length, insert]) => whole.slice(0, at) + insert + whole.slice(at + length);
    folder.write({ live: splices.reduce(splice, text) });
    try {
      for (const read of loadSnapshot(folder.root, "live").records.values()) read();
      return "loaded";
    } catch (error) {
      return error instanceof SetupError ? "refused" : String(error);
    }
  });
  expect(new Set(outcomes)).toEqual(new Set(["loaded", "refused"]));
});

test("keys that mean something to JavaScript are keys like any other", async () => {
  const dump = dumpOf(JSON.parse('{"__proto__": "a", "constructor": "a", "toString": "a"}'));
  expect(summariesOf(await checkAgainst(dump, configMap("{__proto__: b, constructor: a}")))).toEqual([
    "error field-conflict .data.__proto__ operator",
  ]);
});

test("an object of that name in another namespace is no match, but is pointed out if the manifest names none", async () => {
  const dump = dumpOf({ a: "b" }, { namespace: "shop" });
  expect(summariesOf(await checkAgainst(dump, configMap("{a: c}", "{name: web, namespace: test}")))).toEqual([]);
  expect((await checkAgainst(dump, configMap("{a: c}"))).findings).toMatchObject([
    { rule: "not-checked", message: expect.stringContaining("`shop`") },
  ]);
});

test("the snapshot is not linted, even where a path names it", async () => {
  const folder = createFolder({ "a.yaml": configMap("{a: b}"), "live[1].yaml": dumpOf({ a: "b" }) });
  const report = await lintIn(folder, { paths: ["a.yaml", "live[1].yaml"], snapshot: "live[1].yaml" });
  expect(report).toMatchObject({ findings: [], summary: { files: 1 } });
});

test("each format gives the age and the coverage", () => {
  const folder = createFolder({
    "a.yaml": joinDocuments(configMap("{}"), configMap("{}", "{name: new}")),
    live: VERSION_1,
  });
  const [text, markdown, json] = ["text", "markdown", "json"].map(
    (format) => runCli(folder, ["--snapshot", "live", "--format", format]).stdout,
  );
  for (const report of [text, markdown]) expect(report).toMatch(/is \d+ days old, and has 1 of the 2 objects.*Service/);
  const takenAt = "2026-01-31T05:17:00Z";
  expect(JSON.parse(json).snapshot).toEqual({
    file: "live",
    takenAt,
    objects: 4,
    checked: 2,
    covered: 1,
    unreadable: ["Service"],
  });
});

test("a dump is at most as old as its last write", async () => {
  const { snapshot } = await checkAgainst(dumpOf({ a: "b" }), configMap("{}"));
  expect(describeSnapshot(snapshot)).toMatch(/is at most \d+ days old/);
  expect(describeSnapshot({ ...snapshot, lastWrite: new Date().toISOString() })).toContain("is under an hour old");
  expect(describeSnapshot({ ...snapshot, lastWrite: undefined })).toContain("of unknown age");
});
