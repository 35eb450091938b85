import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { formatMarkdown } from "../../../src/report/markdown.js";
import { fenced, proseToMarkdown } from "../../../src/report/markdown-text.js";
import { headlineOf } from "../../../src/report/verdict.js";
import { code } from "../../../src/words.js";
import { lintIn, runCli } from "../../support/cli.js";
import { proseOf, renderGfm, tagsIn } from "../../support/github/gfm.js";
import { aggregatedRole, deployment, joinDocuments } from "../../support/manifests.js";
import { createChange, createFolder, type Files } from "../../support/repo.js";

const faulty = (name: string) => aggregatedRole({ name, rules: [] });
const suppressed = (name: string) =>
  faulty(name).replace("[]", "[] # ssa-lint-ignore aggregated-clusterrole-rules: ok");

test("--format markdown gives the verdict, then the new findings, the gaps and the old ones", () => {
  const repo = createChange(
    { "old.yaml": faulty("old") },
    { "old.yaml": `\n${faulty("old")}`, "new.yaml": faulty("new"), "t.yaml": deployment({ name: "{{ x }} {% y %}" }) },
  );
  const { status, stdout } = runCli(repo, ["--base", "main", "--format", "markdown"]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/^## ❌ ssa-lint · Failed: 1 new error\n\n2 of 3 changed files were checked/);
  expect(stdout).toMatch(/`new.yaml:5`[^]*How to fix[^]*Not checked[^]*`t.yaml[^]*Already at the base[^]*`old.yaml:6`/);
});

test("an old finding that fails on the cluster is not folded away", async () => {
  const report = await lintIn(createFolder({ "a.yaml": faulty("a") }));
  const live = { ...report, base: "1", findings: [{ ...report.findings[0], isNew: false, isLive: true }] };
  expect(headlineOf(live)).toBe("Failed: no new errors or warnings, 1 error on the cluster");
  expect(formatMarkdown(live)).not.toContain("Already at the base");
});

test("a summary is cut to a number of bytes, old findings first, and says so", async () => {
  const report = await lintIn(createFolder({ "役割.yaml": joinDocuments(...[..."abcdefghij"].map(faulty)) }));
  const findings = report.findings.map((finding, index) => ({ ...finding, isNew: index === 9 }));
  const text = formatMarkdown({ ...report, findings }, { maxBytes: 1500 });
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(1500);
  expect(text).toMatch(/Cut to GitHub's size limit: \d more findings[^]*ClusterRole `j`/);
});

describe("what the change does to the checking", () => {
  test.each<[string, Files, Files, string | undefined]>([
    [
      "a new configuration",
      {},
      { ".ssa-lint.yaml": "version: 1\n" },
      "**changes the configuration** (`.ssa-lint.yaml`)",
    ],
    ["a deleted one", { ".ssa-lint.yml": "version: 1\n" }, { ".ssa-lint.yml": null }, "**changes the configuration**"],
    [
      "a suppression that is copied",
      { "a.yaml": suppressed("a") },
      { "a.yaml": `\n${suppressed("a")}`, "b.yaml": suppressed("a") },
      "**adds 1 suppression**: `aggregated-clusterrole-rules` at `b.yaml:5`",
    ],
    ["one that only moves", { "a.yaml": suppressed("a") }, { "a.yaml": null, "b.yaml": suppressed("a") }, undefined],
    ["one in the docs", {}, { "README.md": suppressed("a") }, undefined],
  ])("%s", async (_, base, change, expected) => {
    const text = formatMarkdown(await lintIn(createChange(base, change), { base: "main" }));
    expect(/This change itself (.*)/.exec(text)?.[1]).toEqual(expected && expect.stringContaining(expected));
  });
});

describe("repository text stays text", () => {
  const pieces = [
    ...["`", "```", "\n", "\r", "\n\n", "|", "\\", " ", "*", "_", "~~", "[", "](x)", "!", "&#64;", "- ", "1. ", "> "],
    ...["@acme", "#12", "GH-3", "<img>", "</details>", "<!--", "https://example.com", "www.example.com", "a@b.io"],
  ];
  const hostile = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 8 });
  const structureOf = (html: string) => tagsIn(html).filter((tag) => tag !== "code");
  const MENTION = /@\w|#\d|GH-\d/;

  test("in a summary, as a path, a name or a parser's words", async () => {
    const report = await lintIn(createFolder({ "a.yaml": faulty("a") }));
    const render = (file: string, name: string, words: string) => {
      const message = `${words}x ${code(name)} ${words}`;
      const findings = [true, false].map((isNew) => ({ ...report.findings[0], file, message, isNew }));
      const policyChanges = { configFiles: [file], suppressions: [{ file, line: 1, rule: "r" }] };
      const options = { filesUrl: "https://github.example.com/files", notes: [message] };
      return renderGfm(formatMarkdown({ ...report, findings, policyChanges }, options));
    };
    const expected = structureOf(render("a", "a", "a"));
    const staysText = fc.property(hostile, hostile, hostile, (file, name, words) => {
      const html = render(file, name, words);
      expect(structureOf(html)).toEqual(expected);
      // An entity that is shown as it was written refers to nothing.
      expect(proseOf(html).replaceAll("&amp;#", "")).not.toMatch(MENTION);
    });
    fc.assert(staysText, { seed: 1, numRuns: 200 });
  });

  test("in a fence", () => {
    const staysInside = fc.property(hostile, (text) => {
      expect(tagsIn(renderGfm(`${fenced("yaml", text)}\n\nafter`))).toEqual(["pre", "code", "p"]);
    });
    fc.assert(staysInside, { seed: 1 });
  });

  test("in advice, which cannot hold a suggestion", () => {
    expect(proseToMarkdown("Do this:\n```suggestion\nprivileged: true\n```")).not.toContain("suggestion");
  });
});
