// A dependency's new version is checked only if both the old and the new version were rendered.
import type { BothRevisions } from "../deployers/render-jobs.js";
import { chartsOf, type Dependency } from "../render/helm/chart.js";
import { LOCK_FILES, versionIn } from "../render/helm/versions.js";
import type { RenderResult } from "../render/job.js";
import type { Tree } from "../run/context.js";
import type { FileCoverage } from "../units/coverage.js";
import { code } from "../words.js";

export function coverageOfVersionChanges({ head, base }: BothRevisions<RenderResult>, tree: Tree): FileCoverage[] {
  const { change } = tree.workspace;
  if (!base || !change) return [];
  return [head, base].flatMap((side) =>
    side.notChecked.flatMap(({ dependency: place, type, remedy }): FileCoverage[] => {
      // What the head's render left out is a gap already.
      if (!place || (side === head && type !== "otherVersion")) return [];
      const [owner, earlier] = [tree.revision, change.base].map((revision) => chartsOf(revision)(place.chart));
      const [now, before] = [owner, earlier].map((chart) =>
        chart?.dependencies.find(({ alias }) => alias === place.alias),
      );
      if (!owner || !now || !before || now.version === before.version) return [];
      const isDeclaredAnew = declaredVersionOf(now) !== declaredVersionOf(before);
      const lacking = (side === head ? now : before).version ?? "*";
      return [...(isDeclaredAnew ? [owner.listName] : []), ...LOCK_FILES]
        .flatMap((name) => owner.files.get(name)?.path ?? earlier?.files.get(name)?.path ?? [])
        .filter((file) => tree.isTouched(file) && tree.reports(file))
        .map((file) => ({
          file,
          status: "partial",
          cause: "A version of a chart's dependency is not at hand.",
          reason: `The version of ${code(now.name)} changes, but ${code(lacking)} is not at hand, so the two were not compared.`,
          help: remedy ?? "Run with `--allow-remote base`, so that both versions are fetched.",
        }));
    }),
  );
}

function declaredVersionOf({ declaration }: Dependency): string | undefined {
  return versionIn(declaration.value);
}
