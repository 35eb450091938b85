// Picks the commands that deploy, and says what each applies and how.
import { KUBECTL_FLAGS } from "../../kubernetes/kubectl-writes.js";
import type { Command, Place } from "../../shell/command.js";
import { argumentsOf, isOn, valuedFlags } from "../../shell/flags.js";
import { isKnown, withPlaceholders, type Words } from "../../shell/words.js";
import type { Revision } from "../../source/revision.js";
import { code } from "../../words.js";
import {
  HELM_INSTALL_FLAGS,
  HELM_UPGRADE_FLAGS,
  type HelmMajor,
  helmStepOf,
  majorOf,
  pinnedHelmOf,
} from "../steps/helm-flags.js";
import { kubectlStepOf } from "../steps/kubectl-flags.js";
import { type DeployStep, furtherFlagsAmong, unknownPart } from "../steps/step.js";
import { type CommandContext, originOf } from "./context.js";
import { recreatedBy } from "./deletions.js";
import { chartTargetOf } from "./helm-target.js";
import { variantsOf } from "./paths.js";
import { realCommandsOf, type Run } from "./run.js";
import { filesNamedBy, targetsAt, targetsOfKubectl } from "./targets.js";
import { isDeploy, type Tool, toolOf } from "./tools.js";

type StepReader = (rest: Words, command: Command, context: CommandContext) => Omit<DeployStep, "origin"> | undefined;

const KAPP_FLAGS = valuedFlags("a,app f,file n,namespace into-ns kubeconfig kubeconfig-context labels wait-timeout");

const READERS: Partial<Record<Tool, StepReader>> = {
  kubectl(rest, command, context) {
    const args = argumentsOf(rest, KUBECTL_FLAGS);
    const [verb = "", subcommand] = args.operands.filter(isKnown);
    const isOfFiles = args.flags.has("filename") || args.flags.has("kustomize");
    const isWrite = /^(?:apply|create|replace)$/.test(verb) && !subcommand?.includes("last-applied");
    if (!isOfFiles || !isWrite || isOn(args, "dry-run")) return undefined;
    const { settings, refused } = kubectlStepOf(verb, args, (flag) => originOf(command, context.revision, flag));
    return {
      title: code(`kubectl ${verb}`),
      settings: { ...settings, ...recreatedBy(command, args, context.earlier) },
      namespace: args.flags.get("namespace"),
      targets: [...targetsOfKubectl(args, command, context), ...furtherFlagsAmong(args.operands)],
      refused,
    };
  },

  helm(rest, command, context) {
    const verb = rest.find((word) => /^(?:install|upgrade)$/.test(word));
    const args = argumentsOf(rest, verb === "upgrade" ? HELM_UPGRADE_FLAGS : HELM_INSTALL_FLAGS);
    if (!verb || args.operands[0] !== verb || isOn(args, "dry-run") || args.flags.has("help")) return undefined;
    const step = helmStepOf(verb, args, helmMajorOf(command, context), (flag) =>
      originOf(command, context.revision, flag),
    );
    return {
      ...step,
      refused: choosesFlagsByVersion(context) ? [] : step.refused,
      title: code(`helm ${verb}`),
      targets: [chartTargetOf(command, args, context, (word) => targetsAt(word, command, context))],
    };
  },

  kapp(rest, command, context) {
    const args = argumentsOf(rest, KAPP_FLAGS);
    if (args.operands[0] !== "deploy" || isOn(args, "diff-run")) return undefined;
    const targets = filesNamedBy(args, "file").flatMap((word) => targetsAt(word, command, context, true));
    return {
      title: "`kapp deploy`",
      settings: { applier: "kapp" },
      namespace: args.flags.get("into-ns") ?? args.flags.get("namespace"),
      targets,
    };
  },
};

export function stepsOfRuns(runs: readonly Run[], revision: Revision): DeployStep[] {
  const chartRepositories = new Map(
    runs
      .flatMap(({ commands }) => commands)
      .flatMap((command) => {
        const { tool, rest = [] } = toolOf(command) ?? {};
        const [group, verb, name, url] = tool === "helm" ? argumentsOf(rest, HELM_INSTALL_FLAGS).operands : [];
        return group === "repo" && verb === "add" && name && url ? [[name, url]] : [];
      }),
  );
  return runs.flatMap((run) =>
    run.unreadAt
      ? unreadStepAt(run.unreadAt, revision)
      : realCommandsOf(run)
          .filter(isDeploy)
          .flatMap((command) => {
            const earlier = run.commands.slice(0, run.commands.indexOf(command));
            return stepsOf(command, run.name, { revision, chartRepositories, earlier });
          }),
  );
}

/** A command whose paths have an unknown variable gives a step for each value that fits. */
function stepsOf(
  written: Command,
  runName: string | undefined,
  context: Omit<CommandContext, "followed">,
): DeployStep[] {
  return variantsOf(written, context.revision).flatMap((command) => {
    const { tool, rest = [] } = toolOf(command) ?? {};
    const step = tool && READERS[tool]?.(rest, command, { ...context, followed: new Set() });
    const filledIn = command.words.filter((word, at) => word !== written.words[at]);
    const environment = withPlaceholders([runName, ...filledIn].filter(Boolean).join(" "));
    return step ? { ...step, origin: originOf(command, context.revision), environment } : [];
  });
}

/** A script that searches or keeps the output of `helm version` may pass each Helm its own flags. */
function choosesFlagsByVersion({ earlier, revision }: CommandContext): boolean {
  return earlier
    .filter((command) => command.words[1] === "version" && toolOf(command)?.tool === "helm")
    .some(({ path, line }) => /\$\(|`|\| *\w/.test(revision.files.get(path)?.lineText(line) ?? ""));
}

export function helmMajorOf(
  command: Command,
  { earlier, revision }: Pick<CommandContext, "earlier" | "revision">,
): HelmMajor | undefined {
  const installed = earlier
    .flatMap(({ words }) => words)
    .map((word) => /get-helm-(\d)$|helm-(v\d[\d.]*)-\w+-\w+\.tar/.exec(word))
    .findLast(Boolean);
  return (
    majorOf(/^helm[-_]?(.*)/i.exec(toolOf(command)?.program ?? "")?.[1]) ??
    majorOf(installed?.[1] ?? installed?.[2]) ??
    majorOf(command.variables.get("HELM_VERSION")?.[0]) ??
    revision.once(pinnedHelmOf)
  );
}

function unreadStepAt(place: Place, revision: Revision): DeployStep {
  const targets = [unknownPart("the repository's scripts take more steps to read than the limit")];
  return { title: "a script", origin: originOf(place, revision), settings: { applier: "kubectl-ssa" }, targets };
}
