import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "@jest/globals";
import { SetupError } from "../../../src/errors.js";
import { FUNCTIONS } from "../../../src/rules/functions.js";
import { headlines, lintIn, runCli } from "../../support/cli.js";
import { deployment, lines } from "../../support/manifests.js";
import { PROJECT_ROOT } from "../../support/paths.js";
import { createChange, createFolder } from "../../support/repo.js";

const read = (name) => fs.readFileSync(path.join(PROJECT_ROOT, name), "utf8");

const GUIDE = read("docs/writing-rules.md");
const [TEN_LINES, CONFIG, ON_THE_OBJECT, FAULT] = GUIDE.match(/(?<=^```yaml\n).*?(?=^```$)/gms);

const queue = (...spec) =>
  lines("apiVersion: example.com/v1", "kind: Queue", "metadata: {name: orders}", "spec:", ...spec.map((s) => `  ${s}`));
const MANIFESTS = { "web.yaml": deployment({ replicas: 3 }), "queue.yaml": queue("workers: web", "most: 9") };
const withRule = (rule) => ({ ".ssa-lint.yaml": CONFIG, "lint/rules/rule.yaml": rule });

describe("the rules in docs/writing-rules.md", () => {
  test("ten lines describe an operator", async () => {
    expect(TEN_LINES.trimEnd().split("\n")).toHaveLength(10);
    const report = await lintIn(createFolder({ ...withRule(TEN_LINES), ...MANIFESTS }));
    expect(headlines(report)).toEqual(["web.yaml:5 error queue-workers"]);
    expect(report.findings[0]).toMatchObject({ manager: "queue-operator", outcome: "conflict" });
  });

  test("evidence may be on the object itself", async () => {
    const secret = (renew) =>
      lines(
        "apiVersion: v1",
        "kind: Secret",
        `metadata: {name: s${renew}, annotations: {example.com/renew: "${renew}"}}`,
        'stringData: {token: ""}',
      );
    const folder = createFolder({ ...withRule(ON_THE_OBJECT), "a.yaml": secret(true), "b.yaml": secret(false) });
    expect(headlines(await lintIn(folder))).toEqual(["a.yaml:4 error vault-token"]);
  });

  test("a fault may be a change", async () => {
    const base = { ...withRule(FAULT), "queue.yaml": queue("storage: disk") };
    const report = await lintIn(createChange(base, { "queue.yaml": queue("storage: memory") }), { base: "main" });
    expect(headlines(report)).toEqual(["queue.yaml:5 error queue-storage"]);
    expect(report.findings[0].message).toContain("from `disk` to `memory`");
  });

  test.each(Object.keys(FUNCTIONS))("%s is listed", (signature) => {
    expect(GUIDE).toContain(`| \`${signature.split("(")[0]}(`);
  });
});

test("a version 1 rule with every key keeps its meaning", async () => {
  const base = { ...withRule(read("test/fixtures/rules-v1/queue-workers.yaml")), ...MANIFESTS };
  const repo = createChange(base, {
    "queue.yaml": queue("workers: web", "most: 9", "storage: memory"),
    "web.yaml": deployment({ replicas: 4 }),
  });
  const report = await lintIn(repo, { base: "main" });
  expect(headlines(report).sort()).toEqual([
    "queue.yaml:7 warning queue-workers",
    "web.yaml:5 error queue-workers (old)",
  ]);
  expect(report.findings.map(({ help }) => help)).toContainEqual(expect.stringContaining("Ask the queue team."));
});

test("the configuration and comments can name a custom rule", async () => {
  const files = {
    ...withRule(TEN_LINES),
    ...MANIFESTS,
    ".ssa-lint.yaml": `${CONFIG}rules: {queue-workers: warning}`,
    "old/queue.yaml": MANIFESTS["queue.yaml"],
    "old/web.yaml": MANIFESTS["web.yaml"].replace("replicas: 3", "$& # ssa-lint-ignore queue-workers: applied once"),
  };
  expect(headlines(await lintIn(createFolder(files)))).toEqual(["web.yaml:5 warning queue-workers"]);
});

test.each([
  ["head", []],
  ["base", ["web.yaml:5 error queue-workers"]],
])("a change that weakens a rule, with the configuration from the %s", async (configFrom, expected) => {
  const blunted = TEN_LINES.replace(".spec.replicas", ".spec.paused");
  const repo = createChange(withRule(TEN_LINES), { ...withRule(blunted), ...MANIFESTS });
  expect(headlines(await lintIn(repo, { base: "main", configFrom }))).toEqual(expected);
});

test.each([
  ["    manager: queue-operator", "    manger: queue-operator", 9, 'Did you mean "manager"?'],
  ["    manager: queue-operator", "    when: obejct.spec.paused", 9, "obejct"],
  ["    manager: queue-operator", "    when: value ==", 9, "not valid CEL"],
  ["    manager: queue-operator", "    says: ${title +}", 9, "not valid CEL"],
  ["    manager: queue-operator", "    fix: {firstDo: replica-handover}", 9, 'Did you mean "replicas-handover"?'],
  ["field: .spec.replicas", "field: spec.replicas", 8, "expected a field such as"],
  ["target: Deployment.apps", "target: apps/Deployment", 4, "expected Kind.group"],
  ["id: queue-workers", "id: autoscaled-replicas", 1, "there is already a rule"],
  ["id: queue-workers", "version: 2\nid: queue-workers", 1, "needs a newer ssa-lint"],
  [/claims:[^]*(?=advice)/, "", 1, "a rule needs claims, faults or validations"],
])("in place of %p, %p is refused on line %i", async (good, bad, line, reason) => {
  const error = await lintIn(createFolder(withRule(TEN_LINES.replace(good, () => bad)))).catch((error) => error);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).toContain(`lint/rules/rule.yaml:${line}: `);
  expect(error.message).toContain(reason);
});

test("a folder with no rule in it is refused", async () => {
  await expect(lintIn(createFolder({ ".ssa-lint.yaml": CONFIG }))).rejects.toThrow('"lint/rules"');
});

test("--list-rules and --explain show a custom rule", () => {
  const folder = createFolder(withRule(TEN_LINES));
  expect(runCli(folder, ["--list-rules"]).stdout).toMatch(/^queue-workers +error +A Deployment sets/m);
  expect(runCli(folder, ["--explain", "queue-workers"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^queue-workers \(error\): A Deployment sets/),
  });
});

test.each([
  ["value + 1 > 2.0", ["no such overload: dyn<double> + int"]],
  ['object.metadata.name.matches("(" + object.kind)', ["`Invalid regular expression`"]],
  ["object.spec.absent > 1.0", []],
  ["value + 1 > 2.0 || true", []],
])("the condition `%s` leaves a gap only if it fails on something that is there", async (when, errors) => {
  const faults = [{ target: "Deployment.apps", field: ".spec.replicas", when, says: "Too many." }];
  const rule = JSON.stringify({ id: "few", summary: "Too many.", advice: "Lower it.", faults });
  const { coverage } = await lintIn(createFolder({ ...withRule(rule), ...MANIFESTS }));
  expect(coverage).toMatchObject(
    errors.map((error) => ({ file: "web.yaml", status: "partial", reason: expect.stringContaining(error) })),
  );
});
