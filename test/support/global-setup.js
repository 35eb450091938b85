import path from "node:path";
import process from "node:process";
import { tsImport } from "tsx/esm/api";

/** Jest loads this file outside its own ES module support, so it is JavaScript, and tsx reads the TypeScript. */
export default async function globalSetup() {
  const { ensureTools, TOOLS_BIN } = await tsImport("./tools.ts", import.meta.url);
  ensureTools();
  process.env.PATH = [TOOLS_BIN, process.env.PATH].join(path.delimiter);
  // It would win over PATH, with whatever version it holds.
  delete process.env.KUBEBUILDER_ASSETS;
}
