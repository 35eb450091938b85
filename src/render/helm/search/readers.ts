// Tells which settings a template or a line can read, as a first guess at the ones that a fault needs.
import { groupBy, lazy } from "../../../collections.js";
import type { Path } from "../../../manifest/value.js";
import type { Search, ValueSetting } from "../../trial.js";
import { branchAt } from "../branches.js";
import { FLAGS, overlap, pathsIn } from "./expression.js";
import type { Outline, Use } from "./outline.js";

function among(settings: readonly ValueSetting[], paths: readonly Path[]): ValueSetting[] {
  const distinct = [...new Map(paths.map((path) => [path.join("\n"), path])).values()];
  return settings.filter(({ path }) => distinct.some((read) => read.length > 0 && overlap(path, read)));
}

export function readersIn({ uses, routes }: Outline): Pick<Search, "readBy" | "readAt"> & {
  readonly usesIn: (template: string) => readonly Use[];
} {
  const byTemplate = lazy(() => groupBy(uses, ({ route }) => route.template.path));
  const byBranch = lazy(() => groupBy(uses, ({ route }) => route.branch));
  const usesIn = (template: string): readonly Use[] => byTemplate().get(template) ?? [];
  return {
    usesIn,
    readBy: (template, settings) =>
      among(settings, [
        [FLAGS],
        ...usesIn(template).map(({ path }) => path),
        ...(usesIn(template)[0]?.route.conditions.flatMap(pathsIn) ?? []),
      ]),
    readAt: (origins, settings) =>
      among(
        settings,
        origins.flatMap(({ file, start }) => {
          const branch = branchAt(file, start);
          if (!branch) return [];
          const { line } = file.positionAt(start);
          const onLine = byBranch()
            .get(branch)
            ?.filter(({ action }) => file.positionAt(action.start).line === line);
          return [
            ...(routes.get(branch) ?? []).flatMap(({ conditions }) => conditions.flatMap(pathsIn)),
            ...(onLine ?? []).map(({ path }) => path),
          ];
        }),
      ),
  };
}
