import type { Origin } from "../manifest/origin.js";
import { redactStrictly } from "../manifest/redact.js";

/**
 * Something that could not be read or rendered, and so was not checked. `type` is the key of the message that reports
 * it.
 */
export interface NotChecked {
  readonly type:
    | "syntax"
    | "template"
    | "malformed"
    | "unreadable"
    | "tooManyFindings"
    | "unlisted"
    | "failed"
    | "defaults"
    | "otherVersion"
    | "upgrade"
    | "tool"
    | "remote"
    | "remoteChart"
    | "plugin"
    | "elsewhere"
    | "unresolved"
    | "command";
  readonly origin: Origin;
  readonly reason: string;
  /** Present if only these lines of its file are concerned, which then counts as partly checked. */
  readonly lines?: readonly number[];
  /** The unit that could not be rendered because of it. */
  readonly unit?: { readonly id: string; readonly label: string };
  /** The base rendered with the same values, although it has no unit for them. */
  readonly renderedAtBase?: boolean;
  /**
   * The settings that went unchecked. If they differ from the base's, the entry is new even if its reason is the same.
   */
  readonly content?: string;
  /** The step that would get it checked, where that depends on more than its type. */
  readonly remedy?: string;
  /** The dependency that was left out or rendered at another version, and the folder of the chart that declares it. */
  readonly dependency?: { readonly chart: string; readonly alias: string };
  /**
   * For a part that a render left out: each file that would have a say in that part, with what it says. A change
   * touches the part only if it changes one of these texts.
   */
  readonly inputs?: () => ReadonlyMap<string, string>;
}

/** An entry has no id, so it is matched with one at the base by its cause and the text of its line. */
export function keyOfNotChecked({ type, reason, content, origin: { file, start, isUnreadable } }: NotChecked): string {
  const line = isUnreadable ? file.path : file.lineText(file.positionAt(start).line).trim();
  return [type, reason.replace(/:\d+/g, ""), line, content].join("\n");
}

/** A renderer or a download failed. The message says why. */
export class RenderError extends Error {
  constructor(
    message: string,
    readonly type: NotChecked["type"] = "failed",
    readonly origin?: Origin,
    readonly content?: string,
    readonly remedy?: string,
  ) {
    super(message);
  }
}

/** One line of a declaration cannot be worked out without running something. */
export class UnresolvedLine extends RenderError {}

/** A program failed. Its own text may quote a secret value, so only `output` has it, and that is never shown. */
export class ProgramError extends RenderError {
  constructor(
    readonly output: string,
    /** Its standard output, which is never shown either. */
    readonly printed = "",
  ) {
    // A caller that knows the program's inputs can make a better message.
    super(redactStrictly(output));
  }
}

export function lineOf({ file, start }: Origin): number {
  return file.positionAt(start).line;
}

/** Returns a caught RenderError, and rethrows any other error. */
export function asRenderError(error: unknown): RenderError {
  if (error instanceof RenderError) return error;
  throw error;
}

/** Turns a caught RenderError into a NotChecked entry, and rethrows any other error. */
export function notCheckedFrom(caught: unknown, origin: Origin, unit: NotChecked["unit"]): NotChecked {
  const error = asRenderError(caught);
  const { type, message, content, remedy } = error;
  const lines = error instanceof UnresolvedLine && error.origin ? [lineOf(error.origin)] : undefined;
  return { type, reason: message, origin: error.origin ?? origin, content, remedy, unit, lines };
}
