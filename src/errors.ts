/** The job cannot be done as asked. The message is all that the user sees, so it names the cause and the remedy. */
export class SetupError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
