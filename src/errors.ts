import { withoutCredentials } from "./credentials.js";

/** The job cannot be done as asked. The message is all that the user sees, so it names the cause and the remedy. */
export class SetupError extends Error {}

/** The message as a log may show it. Git, kubectl and `fetch` all repeat the addresses that they were given. */
export function messageOf(error: unknown): string {
  return withoutCredentials(error instanceof Error ? error.message : String(error));
}
