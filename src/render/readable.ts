import { documentsOf } from "../manifest/document.js";
import { originAt } from "../manifest/origin.js";
import { type SourceFile, UnreadableFile } from "../source/file.js";
import { RenderError } from "./rendering.js";

/** A renderer gets settings as they were parsed here, so it would take a file that does not parse for an empty one. */
export function requireParsable(file: SourceFile): SourceFile {
  try {
    for (const { error, start, text } of documentsOf(file)) {
      if (!error) continue;
      const offset = start + Math.max(0, Math.min(error.offset, text.trimEnd().length - 1));
      throw new RenderError(`it does not parse: ${error.message}`, "failed", originAt(file, offset, true));
    }
    return file;
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    throw new RenderError(`this file ${error.message}`, "failed", { ...originAt(file, 0, true), isUnreadable: true });
  }
}

export function isReadable(file: SourceFile): boolean {
  try {
    return typeof file.text === "string";
  } catch (error) {
    if (error instanceof UnreadableFile) return false;
    throw error;
  }
}
