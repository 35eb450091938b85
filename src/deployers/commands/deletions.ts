// Scripts delete an object before they apply it again, most often a Job, whose template cannot change.
import { KUBECTL_FLAGS } from "../../kubernetes/kubectl-writes.js";
import { type Command, resolvePath } from "../../shell/command.js";
import { type Arguments, argumentsOf, isOn, valuesOf } from "../../shell/flags.js";
import { isKnown } from "../../shell/words.js";
import type { StepSettings } from "../steps/step.js";
import { toolOf } from "./tools.js";

/** What the `kubectl delete` commands before an apply have it create anew. */
export function recreatedBy(
  apply: Command,
  args: Arguments,
  earlier: readonly Command[],
): Pick<StepSettings, "recreates" | "recreatedJobs"> {
  const applied = pathsOf(apply, args);
  const deletions = earlier.flatMap((command) => {
    const { tool, rest = [] } = (command.words.includes("delete") ? toolOf(command) : undefined) ?? {};
    const own = argumentsOf(rest, KUBECTL_FLAGS);
    if (tool !== "kubectl" || isOn(own, "dry-run") || excludeEachOther(command, apply)) return [];
    const deleted = pathsOf(command, own);
    return {
      hasSamePaths: applied.length > 0 && applied.every((path) => deleted.includes(path)),
      isCertain: [...command.branches.keys()].every((node) => apply.branches.has(node)),
      jobs: jobsNamedIn(own),
    };
  });
  if (deletions.some(({ hasSamePaths, isCertain }) => hasSamePaths && isCertain)) return { recreates: true };
  // Under a condition, a Job is deleted if it exists. Anything else is deleted only to start afresh.
  const jobs = deletions.flatMap(({ hasSamePaths, jobs }) => (hasSamePaths ? "*" : jobs));
  return jobs.length > 0 ? { recreatedJobs: jobs } : {};
}

function excludeEachOther(first: Command, second: Command): boolean {
  return [...first.branches].some(([node, body]) => (second.branches.get(node) ?? body) !== body);
}

function pathsOf({ folder, input }: Command, args: Arguments): string[] {
  return [...valuesOf(args, "filename"), ...valuesOf(args, "kustomize")].map((word) =>
    word === "-" ? sourceOf(input) : resolvePath(folder, word),
  );
}

function sourceOf(input: readonly Command[]): string {
  return input.map((each) => [each.folder, ...each.words, sourceOf(each.input)].join(" ")).join();
}

/** A star stands for the Jobs that a selector or a variable picks. */
function jobsNamedIn({ operands }: Arguments): string[] {
  const words = operands.slice(operands.indexOf("delete") + 1).flatMap((word) => word.split("/"));
  const [kinds = "", ...names] = words;
  if (!/(?:^|,)jobs?(?:\.batch)?(?:,|$)/i.test(kinds)) return [];
  return names.length > 0 && names.every(isKnown) ? names : ["*"];
}
