import type { Mapping } from "../manifest/value.js";
import type { Environment } from "../source/git.js";
import type { ReadInput } from "./inputs.js";

/** What the Action gets from the runner. */
export interface Runner {
  readonly env: Environment;
  readonly input: ReadInput;
  readonly eventName: string;
  readonly payload: Mapping;
  readonly sha: string;
  /** "owner/name". */
  readonly repository: string;
  readonly runId: string | undefined;
  readonly serverUrl: string;
  readonly apiUrl: string;
  readonly workspace: string;
  readonly tempFolder: string;
  readonly summaryFile: string | undefined;
}
