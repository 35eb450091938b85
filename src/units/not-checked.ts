import type { Origin } from "../manifest/origin.js";
import { redactStrictly } from "../manifest/redact.js";

/** Something that stood between a file and its objects. `type` names a message of a rule. */
export interface NotChecked {
  readonly type:
    | "syntax"
    | "template"
    | "unreadable"
    | "flood"
    | "unlisted"
    | "failed"
    | "defaults"
    | "tool"
    | "remote"
    | "remoteChart"
    | "plugin"
    | "elsewhere"
    | "unresolved";
  readonly origin: Origin;
  readonly reason: string;
  /** The unit that it holds up. */
  readonly unit?: { readonly id: string; readonly label: string };
  /** What it kept from being checked, where that can change while the obstacle stays the same. */
  readonly content?: string;
}

/** A renderer, or a fetch for one, gave up. The message is its own reason. */
export class RenderError extends Error {
  constructor(
    message: string,
    readonly type: NotChecked["type"] = "failed",
    readonly origin?: Origin,
    readonly content?: string,
  ) {
    super(message);
  }
}

/** A program failed. Its own text may quote a secret value, so only `output` has it, and that is never shown. */
export class ProgramError extends RenderError {
  constructor(readonly output: string) {
    // A caller that knows the program's inputs can make a better message.
    super(redactStrictly(output));
  }
}

/** For `catch`: a renderer's failure becomes an obstacle, and anything else goes on. */
export function notCheckedFrom(error: unknown, origin: Origin, unit: NotChecked["unit"]): NotChecked {
  if (!(error instanceof RenderError)) throw error;
  return { type: error.type, reason: error.message, origin: error.origin ?? origin, content: error.content, unit };
}
