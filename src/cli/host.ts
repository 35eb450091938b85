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
  /** Shows a line until the next one replaces it. An empty line removes it. Absent unless a terminal shows the log. */
  readonly showStatus?: (line: string) => void;
}
