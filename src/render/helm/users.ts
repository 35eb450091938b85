// Who else may need a template's line.
import type { Manifest, Unit } from "../../deployment/unit.js";
import { type Path, textAt, valueAt } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import type { Output } from "../output.js";

/** Adds the chart's renders that have the field, and whatever else reads the template. */
export function withChartUsers(
  output: Output,
  siblings: readonly Unit[],
  othersOf: (path: string) => readonly string[],
): Output {
  return {
    document: output.document,
    explain(written, index) {
      const explained = output.explain(written, index);
      const isTwin = (other: Manifest, path: Path): boolean =>
        other.file === explained.file && valueAt(other.body, path) !== undefined;
      const usersOf = (file: SourceFile, path: Path): string[] => [
        ...siblings
          .filter((unit) => unit.ofKind(textAt(written, "kind") ?? "").some((other) => isTwin(other, path)))
          .map(({ id }) => id),
        ...othersOf(file.path),
      ];
      return {
        ...explained,
        trace(path) {
          const origin = explained.trace(path);
          return { ...origin, users: () => usersOf(origin.file, path) };
        },
      };
    },
  };
}
