import { existsSync, realpathSync } from "node:fs";
import { posix, resolve } from "node:path";
import { groupBy } from "../collections.js";
import { SetupError } from "../errors.js";
import { CRD, kindOf } from "../kubernetes/kinds.js";
import { Unit } from "../manifest/unit.js";
import { SourceFile } from "../source/file.js";
import { ancestorsOf } from "../source/folders.js";
import { walk } from "../source/working-tree.js";
import { batchesIn, hasManifestExtension, obstaclesIn } from "./files.js";
import type { RenderContext, Rendering } from "./rendering.js";

/** Sorts a revision's files into units. */
export function render(context: RenderContext): Rendering {
  const { revision, reads, isSubject, deployerAt } = context;
  const chartFolder = (path: string, name: string): string | undefined =>
    ancestorsOf(path).find(
      (folder) => posix.basename(folder) === name && revision.files.has(posix.join(folder, "../Chart.yaml")),
    );
  const files = [...revision.files].filter(
    ([path]) => (hasManifestExtension(path) || context.isNamed(path)) && reads(path) && !chartFolder(path, "templates"),
  );
  const units = [...groupBy(files, ([path]) => chartFolder(path, "crds"))].map(([crds, members]) => {
    const chart = crds && posix.dirname(crds);
    return new Unit({ id: chart ?? "", type: chart ? "helm" : "plain", namespace: "default" }, (unit) =>
      members.flatMap(([path, file]) =>
        batchesIn(file, isSubject(path), () => ({
          unit,
          home: chart ?? path,
          deployer: deployerAt(path, chart ? "helm4" : undefined),
          isChartCrd: chart !== undefined,
        })),
      ),
    );
  });
  return { units, obstacles: files.flatMap(([path, file]) => (isSubject(path) ? obstaclesIn(file) : [])) };
}

/** What arrives on standard input was rendered elsewhere, and is one unit. */
export function renderStream(file: SourceFile, deployerAt: RenderContext["deployerAt"]): Rendering {
  const stream = new Unit({ id: file.path, type: "stream", namespace: "default" }, (unit) =>
    batchesIn(file, true, () => ({ unit, home: file.path, deployer: deployerAt(file.path) })),
  );
  return { units: [stream], obstacles: obstaclesIn(file) };
}

/** CRDs that the user names, wherever they lie. They are read only for what they define. */
export function renderDefinitions(cwd: string, path: string, deployerAt: RenderContext["deployerAt"]): Unit {
  const absolute = resolve(cwd, path);
  const entries = existsSync(absolute) ? [...walk(realpathSync(absolute), ".")] : [];
  const definitions = new Unit({ id: path, type: "stream", namespace: "default" }, (unit) =>
    entries.flatMap(([, file]) =>
      file instanceof SourceFile
        ? batchesIn(file, false, () => ({ unit, home: path, deployer: deployerAt(path) }))
        : [],
    ),
  );
  if (definitions.ofKind(kindOf(CRD)).length === 0)
    throw new SetupError(`there is no CustomResourceDefinition in "${path}".`);
  return definitions;
}
