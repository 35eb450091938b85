import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import process from "node:process";
import { tsImport } from "tsx/esm/api";

/** Jest loads this file outside its own ES module support, so it is JavaScript, and tsx reads the TypeScript. */
export default async function globalSetup({ rootDir }) {
  const { ensureTools, TOOLS_BIN } = await tsImport("./tools.ts", import.meta.url);
  ensureTools();
  process.env.PATH = [TOOLS_BIN, process.env.PATH].join(path.delimiter);
  // It would win over PATH, with whatever version it holds.
  delete process.env.KUBEBUILDER_ASSETS;
  // No test may reach the real release hosts, and fetch knows no such scheme.
  process.env.SSA_LINT_KUBERNETES_MIRROR = process.env.SSA_LINT_ETCD_MIRROR = "offline:";

  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ssa-lint-test-")));
  process.once("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
  process.env.SSA_LINT_TEST_SCRATCH = scratch;

  // The committed dist/ may be older than the source under test.
  const bundle = ["--import", "tsx", "scripts/bundle.ts", path.join(scratch, "dist")];
  execFileSync(process.execPath, bundle, { cwd: rootDir, stdio: "inherit" });
}
