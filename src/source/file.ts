import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { LIMITS } from "../limits.js";
import { reserveMemory } from "../memory.js";
import { isData } from "./data-files.js";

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

/** The data file that was read last. A search asks for a file's text several times in a row. */
let lastData: { file: SourceFile; text: string } | undefined;

/**
 * One version of one file, read on first use. Revisions share the instance when they share the content. A data file is
 * read again for each search, unless something asks to keep it.
 */
export class SourceFile {
  #bytes: Buffer | undefined;
  #text: string | undefined;
  #lineStarts: number[] | undefined;
  #isData: boolean | undefined;
  #hasGivenContent = false;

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
    return (this.#bytes ??= this.load());
  }

  /** Whether it has been read, and was not empty. */
  get hasGivenContent(): boolean {
    return this.#hasGivenContent;
  }

  /** YAML treats a lone carriage return as a line break. It is replaced by "\n", which keeps all offsets the same. */
  get text(): string {
    if (this.#text !== undefined) return this.#text;
    if (lastData?.file === this) return lastData.text;
    const bytes = this.#bytes ?? this.load();
    reserveMemory(bytes.length);
    const decoded = legacyHookDecode(bytes);
    const text = decoded.includes("\r") ? decoded.replace(/\r(?!\n)/g, "\n") : decoded;
    if ((this.#isData ??= isData(this.path, text))) lastData = { file: this, text };
    else this.#text = text;
    return text;
  }

  /** Like `text`, but the text stays in memory whatever it is. Use it where offsets into the text are kept. */
  keepText(): string {
    return (this.#text ??= this.text);
  }

  /** Whether it is JSON or YAML of some size that plainly holds no Kubernetes object. */
  get isData(): boolean {
    return this.#isData ?? (this.text !== "" && this.isData);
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

  private load(): Buffer {
    const bytes = this.read();
    this.#hasGivenContent ||= bytes.length > 0;
    return bytes;
  }

  private get lineStarts(): number[] {
    if (this.#lineStarts) return this.#lineStarts;
    const text = this.keepText();
    const starts = [0];
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", end + 1)) starts.push(end + 1);
    return (this.#lineStarts = starts);
  }
}
