// Some charts commit their own output as examples. The template is the one place to correct, so a copy adds no finding.
import type { Problem } from "../check/problem.js";
import { groupBy } from "../collections.js";

/** `# Source: web/templates/a.yaml` starts with the chart's name, which need not be its folder's. */
function templateName(path: string): string {
  return path.slice(Math.max(0, path.lastIndexOf("templates/")));
}

export function foldCopies(problems: readonly Problem[]): Problem[] {
  const keyOf = ({ rule, path, manifest }: Problem, template: string): string =>
    [rule.id, manifest?.kind, path?.at(-1), templateName(template)].join("\n");
  const fromTemplates = groupBy(
    problems.filter(({ manifest }) => manifest?.unit.type === "helm"),
    (problem) => keyOf(problem, problem.manifest?.file ?? ""),
  );
  return problems.flatMap((problem) => {
    const { copyOf, file = "" } = problem.manifest ?? {};
    const isItsChart = ({ manifest }: Problem): boolean =>
      file.startsWith(`${manifest?.sourceRoot ?? ""}/`) || copyOf?.split("/", 1)[0] === manifest?.unit.chartName;
    const original = copyOf === undefined ? undefined : fromTemplates.get(keyOf(problem, copyOf))?.find(isItsChart);
    if (!original) return problem;
    const pointer = { origin: problem.origin, message: "A committed copy of the output has it too." };
    return { ...original, related: [pointer] };
  });
}
