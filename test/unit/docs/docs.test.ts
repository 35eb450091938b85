import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "@jest/globals";
import { APPLIERS } from "../../../src/appliers/appliers.js";
import { lintIn, runCli } from "../../support/cli.js";
import { PROJECT_ROOT } from "../../support/paths.js";
import { createFolder } from "../../support/repo.js";

const read = (name) => fs.readFileSync(path.join(PROJECT_ROOT, name), "utf8");
const firstBlock = (name, language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "ms").exec(read(name))[1];

describe("npm run generate:docs has been run", () => {
  test("for the README's sample", () => {
    const folder = createFolder();
    fs.cpSync(path.join(PROJECT_ROOT, "examples"), folder.path("examples"), { recursive: true });
    expect(runCli(folder, ["examples"])).toEqual({ status: 1, stdout: firstBlock("README.md", "text"), stderr: "" });
  });

  test("for docs/rules.md", () => {
    const folder = createFolder();
    const args = ["--import", "tsx", "scripts/generate-rule-docs.ts", folder.path("rules.md")];
    execFileSync(process.execPath, args, { cwd: PROJECT_ROOT });
    expect(read("docs/rules.md")).toBe(folder.read("rules.md"));
  });
});

test("the README's workflow is the example that actionlint checks", () => {
  expect(firstBlock("README.md", "yaml")).toBe(read("examples/workflow.yml"));
});

test("docs/cli.md has a row for each flag in --help, and no other", () => {
  const flagsIn = (text, line) => new Set(text.match(line).flatMap((part) => part.match(/--[a-z-]+/g)));
  const usage = runCli(PROJECT_ROOT, ["--help"]).stdout;
  expect(flagsIn(read("docs/cli.md"), /^\| `--[^|]*/gm)).toEqual(flagsIn(usage, /^ {2}(?:-\w, )?--\S+/gm));
});

test.each(Object.entries(APPLIERS))("docs/appliers.md gives the field manager of %s", (name, { fieldManager }) => {
  expect(read("docs/appliers.md")).toMatch(new RegExp(`^\\| \`${name}\` \\|[^|]*\\| \`${fieldManager}\` \\|`, "m"));
});

test("the sample in docs/configuration.md loads", async () => {
  const folder = createFolder({ ".ssa-lint.yaml": firstBlock("docs/configuration.md", "yaml") });
  expect((await lintIn(folder)).summary.passed).toBe(true);
});

test("every relative link leads to a file", () => {
  const docs = fs.readdirSync(path.join(PROJECT_ROOT, "docs")).filter((name) => name.endsWith(".md"));
  const targets = ["README.md", ...docs.map((name) => `docs/${name}`)].flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!\w+:)([^)#]+)/g), ([, link]) => path.join(path.dirname(page), link)),
  );
  expect(targets).toContain("docs/cli.md");
  expect(targets.filter((target) => !fs.existsSync(path.join(PROJECT_ROOT, target)))).toEqual([]);
});
