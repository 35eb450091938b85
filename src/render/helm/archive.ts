// Reads a chart's `.tgz` archive in memory, without writing anything to disk.
import { existsSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { LIMITS } from "../../limits.js";
import { SourceFile } from "../../source/file.js";
import { walk } from "../../source/working-tree.js";
import { RenderError } from "../../units/not-checked.js";
import type { Chart, Dependency } from "./chart.js";
import { isInRange } from "./versions.js";

const BLOCK = 512;

/** The archive's files, by their paths inside the chart. */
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
    // A PAX extended header (type `x`) holds the long name of the next entry.
    longName = type === "x" ? /^\d+ path=(.*)$/m.exec(content.toString())?.[1] : undefined;
    offset += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return files;
}

function unzipped(archive: Buffer): Buffer {
  try {
    return gunzipSync(archive, { maxOutputLength: LIMITS.renderedBytes });
  } catch {
    throw new RenderError(`the chart is not a valid archive, or unpacks to over ${LIMITS.renderedBytes / 2 ** 20} MiB`);
  }
}

/** The archive that `helm dependency build` left in the working tree, where git ignores it. */
export function builtArchiveOf(
  chart: Chart,
  { name, version = "*" }: Dependency,
  root: string,
): SourceFile | undefined {
  const folder = posix.join(chart.folder, "charts");
  // A symbolic link in the path could lead out of the repository.
  if (!existsSync(join(root, folder)) || realpathSync(join(root, folder)) !== join(root, folder)) return undefined;
  const start = `${folder}/${name}-`;
  const fits = (path: string): boolean =>
    path.startsWith(start) && path.endsWith(".tgz") && isInRange(path.slice(start.length, -4), version);
  for (const [path, entry] of walk(root, folder)) if (entry instanceof SourceFile && fits(path)) return entry;
  return undefined;
}
