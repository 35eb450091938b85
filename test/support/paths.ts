import path from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT_ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Made by the global setup, and removed with all that it holds when the run ends. */
export const SCRATCH = process.env.SSA_LINT_TEST_SCRATCH as string;

/** What dist/ would hold if it were bundled now. */
export const BUNDLE = path.join(SCRATCH, "dist");
