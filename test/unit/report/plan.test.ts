import { beforeAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import { formatMarkdown } from "../../../src/report/markdown.js";
import { proseToMarkdown } from "../../../src/report/markdown-text.js";
import { plainLines } from "../../../src/report/prose.js";
import { formatText } from "../../../src/report/text.js";
import { code } from "../../../src/words.js";
import { lintIn, runCli } from "../../support/cli.js";
import { proseOf, renderGfm, tagsIn } from "../../support/github/gfm.js";
import { aggregatedRole, deployment, joinDocuments } from "../../support/manifests.js";
import { createChange } from "../../support/repo.js";

const step = (action, kind, name, rest = {}) => ({
  action,
  object: { apiVersion: "v1", kind, name, namespace: "shop" },
  unit: "apps",
  reason: "Flux prunes it.",
  ...rest,
});
const range = (length) => Array.from({ length }, (_, index) => index);
const textOf = (report, options = {}) => formatText(report, { hasColour: false, width: 100, ...options });

let faulty;
beforeAll(async () => {
  const roles = joinDocuments(...[..."abcde"].map((name) => aggregatedRole({ name, rules: [] })));
  faulty = await lintIn(createChange({}, { "roles.yaml": roles }), { base: "main" });
});

test("an image bump adds a few lines without the image, and an empty plan adds none", async () => {
  const bump = await lintIn(createChange({ "a.yaml": deployment() }, { "a.yaml": deployment({ image: "web:2" }) }), {
    base: "main",
  });
  expect(textOf(bump)).toMatch(/^Plan: 1 to update\.\n {2}update in `.*`:\n {4}Deployment web\n\nPassed: .*\n$/);
  expect(formatMarkdown(bump)).toMatch(/^## ✅ .*\n\n.*\n\n<details><summary><b>Plan: 1 to update\.[^]*<\/details>\n$/);
  expect(textOf({ ...bump, plan: [] })).toMatch(/^Passed: .*\n$/);
  expect(formatMarkdown({ ...bump, plan: [] })).toMatch(/^## ✅ .*\n\n.*\n$/);
});

test("deletions come first, with data at the top, and only they are in view", () => {
  const plan = [
    ...range(20).map((index) => step("delete", "ConfigMap", `settings-${index}`)),
    step("delete", "PersistentVolumeClaim", "uploads"),
    step("create", "Service", "fresh"),
  ];
  const [inView, inFold] = formatMarkdown({ ...faulty, findings: [], plan }).split("<details>");
  expect(inView).toMatch(
    /Plan: 21 to delete, 1 to create\.[^]*delete \| PersistentVolumeClaim `shop\/uploads`.*and 9 more/,
  );
  expect(inFold).toMatch(/^<summary>1 more step<[^]*`shop\/fresh`[^]*have 9 more deletions/);
  expect(textOf({ ...faulty, plan })).toMatch(
    /prunes it\.\n {4}PersistentVolumeClaim shop\/uploads\n[^]*and 16 more\n[^]*--show-plan lists 16 more deletions/,
  );
});

test("--show-plan lists every step", () => {
  const repo = createChange({}, { "a.yaml": joinDocuments(...range(12).map((n) => deployment({ name: `web-${n}` }))) });
  const listed = (...flags) => runCli(repo, ["--base", "main", ...flags]).stdout.match(/Deployment web-/g).length;
  expect([listed(), listed("--show-plan")]).toEqual([5, 12]);
});

test("a plan beside unchecked files says that it is incomplete, whatever the verdict", () => {
  const gap = { file: "a.yaml", status: "unchecked", cause: "No.", reason: "No.", help: "Do." };
  const report = { ...faulty, coverage: [gap] };
  for (const text of [textOf(report), formatMarkdown(report)])
    expect(text).toContain("Incomplete plan: 5 to create. What was not checked may add steps.");
});

test("a step that 30 clusters share is listed once", () => {
  const plan = range(30).map((n) => step("delete", "Service", "web", { unit: `apps/${n}`, clusters: [`c${n}`] }));
  for (const text of [textOf({ ...faulty, plan }), formatMarkdown({ ...faulty, plan })]) {
    expect(text).toMatch(/Plan: 30 to delete, in 30 clusters\.[^]*`apps\/0`, `apps\/1` and 28 more, for 30 clusters/);
    expect(text.match(/shop\/web/g)).toHaveLength(1);
  }
});

test("5,000 unlike steps stay short, and are cut before any finding", () => {
  const plan = range(5000).map((n) =>
    step("delete", "Service", `web-${n}`, { unit: `apps/${n % 900}`, clusters: [`c${n % 30}`] }),
  );
  const report = { ...faulty, plan };
  expect(textOf({ ...report, findings: [] }).split("\n").length).toBeLessThan(30);
  expect(formatMarkdown(report).match(/^\| delete/gm)).toHaveLength(100);
  const maxBytes = Buffer.byteLength(formatMarkdown({ ...faulty, plan: [] })) + 130;
  const cut = formatMarkdown(report, { maxBytes });
  expect(Buffer.byteLength(cut)).toBeLessThanOrEqual(maxBytes);
  expect(cut.match(/`roles.yaml:\d+`<br>/g)).toHaveLength(5);
  expect(cut).toMatch(/Plan: 5000 to delete, in 30 clusters\.\*\*\n\n.* have 5000 more deletions/);
});

test("names from the repository stay text", () => {
  const pieces = ["`", "\n", "|", "\\", "*", "[", "](x)", "@acme", "#12", "<img>", "</details>", "\u001b[2J", " "];
  const odd = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 6 });
  const reportWith = (text) => ({
    ...faulty,
    findings: [],
    plan: ["delete", "orphan"].map((action) =>
      step(action, text, text, { unit: text, clusters: [`${text}${action}`], reason: `${code(text)} prunes it.` }),
    ),
  });
  const structureOf = (html) => tagsIn(html).filter((tag) => tag !== "code");
  const expected = structureOf(renderGfm(formatMarkdown(reportWith("a"))));
  const staysText = fc.property(odd, (text) => {
    const html = renderGfm(formatMarkdown(reportWith(text)));
    expect(structureOf(html)).toEqual(expected);
    expect(proseOf(html)).not.toMatch(/@\w|#\d/);
    expect(textOf(reportWith(text)).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  });
  fc.assert(staysText, { seed: 1, numRuns: 100 });
});

test("the numbered steps of a help stay a list", () => {
  const help = "Take two steps:\n\n1. Keep it, and\n   deploy that.\n2. Remove it.\n\nDone.";
  expect(plainLines(help, 20)).toEqual([
    "Take two steps:",
    "",
    "1. Keep it, and",
    "   deploy that.",
    "2. Remove it.",
    "",
    "Done.",
  ]);
  expect(tagsIn(renderGfm(proseToMarkdown(help))).filter((tag) => tag !== "p")).toEqual(["ol", "li", "li"]);
});
