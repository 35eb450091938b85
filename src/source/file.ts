import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { LIMITS } from "../limits.js";

/** The file exists but cannot be read. The message completes the sentence "This file ...". */
export class UnreadableFile extends Error {}

export function refuseOversize(size: number): void {
  if (size > LIMITS.fileBytes)
    throw new UnreadableFile(`is larger than the limit of ${LIMITS.fileBytes / 2 ** 20} MiB`);
}

/** The file name that findings show for standard input. */
export const STREAM_NAME = "<stdin>";

export interface Position {
  readonly line: number;
  readonly column: number;
}

/** One version of one file, read on first use. Revisions share the instance when they share the content. */
export class SourceFile {
  #bytes: Buffer | undefined;
  #text: string | undefined;
  #lineStarts: number[] | undefined;

  constructor(
    readonly path: string,
    private readonly read: () => Buffer,
  ) {}

  static fromText(path: string, text: string): SourceFile {
    return new SourceFile(path, () => Buffer.from(text));
  }

  /**
   * Caches the bytes, so that Kustomize and the fixes see the same version even if the file is saved during the run.
   */
  readBytes(): Buffer {
    return (this.#bytes ??= this.read());
  }

  /** YAML treats a lone carriage return as a line break. It is replaced by "\n", which keeps all offsets the same. */
  get text(): string {
    if (this.#text !== undefined) return this.#text;
    const text = legacyHookDecode(this.#bytes ?? this.read());
    return (this.#text = text.includes("\r") ? text.replace(/\r(?!\n)/g, "\n") : text);
  }

  get lineCount(): number {
    return this.lineStarts.length;
  }

  positionAt(offset: number): Position {
    const starts = this.lineStarts;
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return { line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }

  offsetOfLine(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }

  lineText(line: number): string {
    const text = this.text.slice(this.offsetOfLine(line), this.offsetOfLine(line + 1));
    // A regular expression would scan the whole line for each finding, and a minified file is one long line.
    return text.endsWith("\n") ? text.slice(0, text.endsWith("\r\n") ? -2 : -1) : text;
  }

  private get lineStarts(): number[] {
    if (this.#lineStarts) return this.#lineStarts;
    const { text } = this;
    const starts = [0];
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) starts.push(end + 1);
    return (this.#lineStarts = starts);
  }
}
