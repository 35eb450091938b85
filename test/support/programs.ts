import fs from "node:fs";
import { CLEAN_ENV, createFolder } from "./repo.js";
import { type ToolName, toolPath } from "./tools.js";

/**
 * An environment in which a shell script runs before each start of a real tool, with the tool's arguments. `calls` lists
 * the subcommands that were started since it was last asked.
 */
export function withWrapped(tools: ToolName[], script = "") {
  const bin = createFolder({ calls: "" });
  for (const tool of tools) {
    const text = `#!/bin/sh\necho "$1" >>'${bin.path("calls")}'\n${script}\nexec '${toolPath(tool)}' "$@"\n`;
    fs.writeFileSync(bin.path(tool), text, { mode: 0o755 });
  }
  function calls(): string[] {
    const started = bin.read("calls").split("\n").filter(Boolean);
    bin.write({ calls: "" });
    return started;
  }
  return { env: { ...CLEAN_ENV, PATH: `${bin.root}:${CLEAN_ENV.PATH}` }, calls };
}
