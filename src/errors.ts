import { withoutCredentials } from "./credentials.js";

/**
 * A failure that the user can fix. It is printed without a stack trace, so its message names the cause and the remedy.
 */
export class SetupError extends Error {}

/** The run has used up its time or its memory. Nothing may catch this and go on as if only one file had failed. */
export class RunStopped extends Error {}

/**
 * Returns an error's message without credentials. Git, kubectl and `fetch` all repeat the URLs that they were given.
 */
export function messageOf(error: unknown): string {
  return withoutCredentials(error instanceof Error ? error.message : String(error));
}
