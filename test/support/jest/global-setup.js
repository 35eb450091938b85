// Jest loads this file outside its own ES module support, so it is JavaScript, and tsx reads the TypeScript.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { tsImport } from "tsx/esm/api";

const { ensureTools, TOOL_NAMES } = await tsImport("../../../scripts/tools.ts", import.meta.url);

/** The projects of one run share this folder, and the bundle in it. */
let scratch;

/** A global setup that installs these tools, and no others. Jest calls it only if a test of the project is selected. */
export function setupWith(tools) {
  return (_, { rootDir, displayName }) => {
    scratch ??= prepareRun(rootDir);
    linkPrograms(path.join(scratch, "bin", displayName.name), ensureTools(tools));
  };
}

function prepareRun(rootDir) {
  // It would win over PATH, with whatever version it holds.
  delete process.env.KUBEBUILDER_ASSETS;
  // No test may reach the real release hosts, and fetch knows no such scheme.
  process.env.SSA_LINT_KUBERNETES_MIRROR = process.env.SSA_LINT_ETCD_MIRROR = "offline:";

  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ssa-lint-test-")));
  process.once("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  process.env.SSA_LINT_TEST_SCRATCH = folder;
  linkPrograms(path.join(folder, "bin", "system"), systemPrograms());

  // The committed dist/ may be older than the source under test.
  const bundle = ["--import", "tsx", "scripts/bundle.ts", path.join(folder, "dist")];
  execFileSync(process.execPath, bundle, { cwd: rootDir, stdio: "inherit" });
  return folder;
}

/** Everything on the developer's PATH except the tools, so that no test finds a Helm that its project did not ask for. */
function systemPrograms() {
  const programs = new Map();
  for (const folder of process.env.PATH.split(path.delimiter).filter(fs.existsSync)) {
    for (const name of fs.readdirSync(folder)) {
      if (!programs.has(name) && !TOOL_NAMES.includes(name)) programs.set(name, path.resolve(folder, name));
    }
  }
  return programs;
}

function linkPrograms(folder, programs) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, program] of programs) fs.symlinkSync(program, path.join(folder, name));
}
