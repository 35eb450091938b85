// Reads a packed chart in memory. Nothing in it is written to disk.
import { gunzipSync } from "node:zlib";
import { LIMITS } from "../../limits.js";
import { SourceFile } from "../../source/file.js";
import { RenderError } from "../rendering.js";

const BLOCK = 512;

/** By path inside the chart. */
export function filesInArchive(archive: Buffer): Map<string, SourceFile> {
  const tar = unzipped(archive);
  const files = new Map<string, SourceFile>();
  let longName: string | undefined;
  for (let offset = 0; offset + BLOCK <= tar.length;) {
    const field = (start: number, length: number): string =>
      tar.toString("utf8", offset + start, offset + start + length).replace(/\0.*/s, "");
    const size = parseInt(field(124, 12), 8);
    if (!(size >= 0)) break;
    const content = tar.subarray(offset + BLOCK, offset + BLOCK + size);
    const type = field(156, 1);
    const name = longName ?? [field(345, 155), field(0, 100)].filter(Boolean).join("/");
    const path = name.slice(name.indexOf("/") + 1);
    if (type === "0" || type === "") files.set(path, new SourceFile(path, () => content));
    // An extended header holds the name of the next entry.
    longName = type === "x" ? /^\d+ path=(.*)$/m.exec(content.toString())?.[1] : undefined;
    offset += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return files;
}

function unzipped(archive: Buffer): Buffer {
  try {
    return gunzipSync(archive, { maxOutputLength: LIMITS.renderedBytes });
  } catch {
    throw new RenderError(`the chart is no archive, or unpacks to over ${LIMITS.renderedBytes / 2 ** 20} MiB`);
  }
}
