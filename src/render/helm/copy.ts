import { posix } from "node:path";
import { lazy } from "../../collections.js";
import { mayBeManifest } from "../../manifest/sniff.js";
import type { SourceFile } from "../../source/file.js";
import { isReadable } from "../readable.js";
import type { Workshop } from "../workshop.js";
import { Markers } from "./markers.js";
import { type Package, writePackage } from "./package.js";
import { isTemplate } from "./templates.js";

/** A chart on disk. Each folder is written when it is first asked for. */
export interface Copy {
  readonly folder: () => string;
  /** The best first. A chart that computes with its own YAML may trip over a marker. */
  readonly markedFolders: readonly (() => string)[];
  readonly markers: Markers;
  readonly leftOut: ReadonlySet<SourceFile>;
}

/** A template may print a plain manifest too, with `.Files.Get`. */
function mayBePrinted(path: string, file: SourceFile): boolean {
  const isData = /^(?!ci\/|Chart\.|values[^/]*$).*\.ya?ml$/.test(path);
  return isTemplate(path, file) || (isData && isReadable(file) && mayBeManifest(file));
}

export function copyOf(contents: Package, workshop: Workshop, leftOut: ReadonlySet<SourceFile>): Copy {
  const markers = new Markers();
  const folderMarking = (isWanted: (path: string) => boolean, value = "x"): (() => string) =>
    lazy(() =>
      writePackage(contents, workshop, (path, file) => {
        if (leftOut.has(file)) return "";
        const isMarked = isWanted(path) && mayBePrinted(path.replace(/^(?:charts\/[^/]+\/)+/, ""), file);
        return isMarked ? markers.mark(file, value) : undefined;
      }),
    );
  const markedFolders = [
    folderMarking(() => true),
    // A loop over a null does no harm, but a merge may drop it.
    folderMarking(() => true, "null"),
    folderMarking((path) => !posix.basename(path).startsWith("_")),
  ];
  return { folder: folderMarking(() => false), markedFolders, markers, leftOut };
}
