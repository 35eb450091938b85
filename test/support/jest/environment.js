import path from "node:path";
import process from "node:process";
import { TestEnvironment } from "jest-environment-node";

/** Gives each test file the PATH that the global setup made for its project. */
export default class ProjectEnvironment extends TestEnvironment {
  constructor(config, context) {
    const scratch = process.env.SSA_LINT_TEST_SCRATCH;
    // A test gets a copy of process.env, and child processes inherit the original, so this comes before the copy is made.
    const folders = [config.projectConfig.displayName.name, "system"].map((name) => path.join(scratch, "bin", name));
    process.env.PATH = folders.join(path.delimiter);
    super(config, context);
  }
}
