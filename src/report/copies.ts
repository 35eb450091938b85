// Some charts commit their own output as examples. The template is the one place to correct, so a copy adds no finding.
import { groupBy } from "../collections.js";
import type { Placed } from "./merge.js";

/** `# Source: web/templates/a.yaml` starts with the chart's name, which need not be its folder's. */
function templateName(path: string): string {
  return path.slice(Math.max(0, path.lastIndexOf("templates/")));
}

export function foldCopies(placed: readonly Placed[]): Placed[] {
  const keyOf = ({ problem: { rule, path, manifest } }: Placed, template: string): string =>
    [rule.id, manifest?.kind, path?.at(-1), templateName(template)].join("\n");
  const fromTemplates = groupBy(
    placed.filter(({ problem }) => problem.manifest?.unit.type === "helm"),
    (entry) => keyOf(entry, entry.problem.manifest?.file ?? ""),
  );
  return placed.flatMap((entry) => {
    const { copyOf, file = "" } = entry.problem.manifest ?? {};
    const isItsChart = ({ problem: { manifest } }: Placed): boolean =>
      file.startsWith(`${manifest?.sourceRoot ?? ""}/`) || copyOf?.split("/", 1)[0] === manifest?.unit.chartName;
    const original = copyOf === undefined ? undefined : fromTemplates.get(keyOf(entry, copyOf))?.find(isItsChart);
    if (!original) return entry;
    const pointer = { origin: () => entry.origin, message: "A committed copy of the output has it too." };
    return { ...original, problem: { ...original.problem, related: [pointer] } };
  });
}
