// `helm dependency build` leaves archives that git usually ignores, and that are so in no revision.
import { existsSync, realpathSync } from "node:fs";
import { join, posix } from "node:path";
import satisfies from "semver/functions/satisfies.js";
import { textAt } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import { walk } from "../../source/working-tree.js";
import type { Chart, Dependency } from "./chart.js";

export function builtArchiveOf(chart: Chart, { name, declaration }: Dependency, root: string): SourceFile | undefined {
  const folder = posix.join(chart.folder, "charts");
  // A link on the way could lead out of the repository.
  if (!existsSync(join(root, folder)) || realpathSync(join(root, folder)) !== join(root, folder)) return undefined;
  const start = `${folder}/${name}-`;
  const range = (textAt(declaration.value, "version") ?? "*").replaceAll(",", " ");
  const fits = (path: string): boolean =>
    path.startsWith(start) && path.endsWith(".tgz") && satisfies(path.slice(start.length, -4), range, { loose: true });
  for (const [path, entry] of walk(root, folder)) if (entry instanceof SourceFile && fits(path)) return entry;
  return undefined;
}
