// Writes the copies of a chart that Helm renders: a plain one, one that tells which branches ran, and those with
// markers for tracing fields.
import { lazy } from "../../collections.js";
import { mayBeManifest } from "../../manifest/sniff.js";
import type { Sandbox } from "../../run/sandbox.js";
import { SourceFile } from "../../source/file.js";
import { isReadable } from "../files.js";
import { isPartial } from "./includes.js";
import { Instrumenter } from "./instrument.js";
import { Markers } from "./markers.js";
import { type Package, writePackage } from "./package.js";
import { actionsIn, guardsAt, isTemplate } from "./templates.js";

/** A chart on disk. Each folder is written when it is first asked for. */
export interface ChartCopy {
  readonly contents: Package;
  readonly folder: () => string;
  /** The copy that also tells which branches ran. */
  readonly instrumented: () => { readonly folder: string; readonly read: Instrumenter["read"] };
  /** Copies with ever fewer markers, to try in order. Markers can break a chart that parses its own output. */
  readonly markedFolders: readonly (() => string)[];
  readonly markers: Markers;
  readonly leftOut: ReadonlySet<SourceFile>;
}

/** Whether the file's text can end up in the output. A template may print a plain manifest too, with `.Files.Get`. */
function mayBePrinted(path: string, file: SourceFile): boolean {
  const isYaml = /^(?!ci\/|Chart\.|values[^/]*$).*\.ya?ml$/.test(path);
  return isTemplate(path, file) || (isYaml && isReadable(file) && mayBeManifest(file));
}

/** The named templates whose output the chart parses again with `fromYaml`. */
function helpersReadAsData({ contents }: Package): Set<string> {
  const files = [...contents].flatMap(([path, file]) =>
    file instanceof SourceFile && path.includes("templates/") && isReadable(file) ? file : [],
  );
  const parsers = files.flatMap(actionsIn).filter(({ text }) => text.includes("fromYaml"));
  return new Set(parsers.flatMap(({ text }) => text.match(/(?<=include\s+)"[^"]*"/g) ?? []));
}

export function chartCopyOf(contents: Package, sandbox: Sandbox, leftOut: ReadonlySet<SourceFile>): ChartCopy {
  const markers = new Markers();
  const folderMarking = (isWanted?: (file: SourceFile, offset: number) => boolean): (() => string) =>
    lazy(() =>
      writePackage(contents, sandbox, (path, file) => {
        if (leftOut.has(file)) return "";
        const isMarked = isWanted && mayBePrinted(path.replace(/^(?:charts\/[^/]+\/)+/, ""), file);
        return isMarked ? markers.mark(file, (offset) => isWanted(file, offset)) : undefined;
      }),
    );
  const data = lazy(() => helpersReadAsData(contents));
  const isData = (file: SourceFile, offset: number): boolean =>
    isPartial(file) && guardsAt(file, offset).some(({ expression }) => data().has(expression));
  const markedFolders = [
    folderMarking(() => true),
    folderMarking((file, offset) => !isData(file, offset)),
    folderMarking((file) => !isPartial(file)),
  ];
  const instrumented = lazy(() => {
    const instrumenter = new Instrumenter(contents, leftOut);
    const folder = writePackage(contents, sandbox, (path, file) =>
      leftOut.has(file) ? "" : instrumenter.rewrite(path, file),
    );
    return { folder, read: (printed: string) => instrumenter.read(printed) };
  });
  return { contents, folder: folderMarking(), instrumented, markedFolders, markers, leftOut };
}
