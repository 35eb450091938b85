import type { Terminal } from "../report/text-options.js";
import type { Environment } from "../source/git.js";

/** What the CLI needs from its process. Tests pass their own. */
export interface Host {
  readonly cwd: string;
  readonly env: Environment;
  readonly terminal: Terminal;
  readonly readInput: () => Promise<Buffer>;
  readonly print: (text: string) => void;
  readonly log: (line: string) => void;
}
