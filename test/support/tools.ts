import fs from "node:fs";
import path from "node:path";
import type { ToolName } from "../../scripts/tools.js";

export type { ToolName };

/** The program itself, not its link: the folder of `toolPath("helm3")` holds a `helm` that is Helm 3. */
export function toolPath(name: ToolName): string {
  // The first folder on PATH holds a link for each tool of this test's project.
  const link = path.join(process.env.PATH.split(path.delimiter)[0], name);
  if (!fs.existsSync(link)) throw new Error(`This test's project has no ${name}. Move the test to one that has it.`);
  return fs.readlinkSync(link);
}
