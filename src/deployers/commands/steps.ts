// Picks the commands that deploy, and says what each applies and how.
import { KUBECTL_FLAGS } from "../../kubernetes/kubectl-writes.js";
import type { Command } from "../../shell/command.js";
import { type Arguments, argumentsOf, isOn, valuedFlags, valuesOf } from "../../shell/flags.js";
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
import { type DeployStep, type Target, unknownPart } from "../steps/step.js";
import { type CommandContext, originOf } from "./context.js";
import { chartTargetOf } from "./helm-target.js";
import { variantsOf } from "./paths.js";
import { realCommandsOf, type Run } from "./run.js";
import { kustomizationAt, targetsAt, targetsPipedTo } from "./targets.js";
import { isDeploy, type Tool, toolOf } from "./tools.js";

type StepReader = (rest: Words, command: Command, context: CommandContext) => Omit<DeployStep, "origin"> | undefined;

const KAPP_FLAGS = valuedFlags("a,app f,file n,namespace into-ns kubeconfig kubeconfig-context labels wait-timeout");

const READERS: Partial<Record<Tool, StepReader>> = {
  kubectl(rest, command, context) {
    const args = argumentsOf(rest, KUBECTL_FLAGS);
    const [verb = "", subcommand] = args.operands.filter(isKnown);
    if (!/^(?:apply|create|replace)$/.test(verb) || subcommand?.includes("last-applied") || isOn(args, "dry-run"))
      return undefined;
    const targets = [...appliedBy(args, command, context), ...furtherFlags(args)];
    const step = kubectlStepOf(verb, args, (flag) => originOf(command, context.revision, flag));
    const settings = isDeletedFirst(args, context) ? { ...step.settings, recreates: true } : step.settings;
    const isOfFiles = args.flags.has("filename") || args.flags.has("kustomize");
    return isOfFiles
      ? { ...step, settings, title: code(`kubectl ${verb}`), namespace: args.flags.get("namespace"), targets }
      : undefined;
  },

  helm(rest, command, context) {
    const verb = rest.find((word) => /^(?:install|upgrade)$/.test(word));
    const args = argumentsOf(rest, verb === "upgrade" ? HELM_UPGRADE_FLAGS : HELM_INSTALL_FLAGS);
    if (!verb || args.operands[0] !== verb || isOn(args, "dry-run") || args.flags.has("help")) return undefined;
    return {
      ...helmStepOf(verb, args, helmMajorOf(command, context), (flag) => originOf(command, context.revision, flag)),
      title: code(`helm ${verb}`),
      targets: [chartTargetOf(command, args, context, () => targetsPipedTo(command, context))],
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
  return runs.flatMap((run) => {
    return realCommandsOf(run)
      .filter(isDeploy)
      .flatMap((written) => {
        const read = READERS[toolOf(written)?.tool ?? "kustomize"];
        if (!read) return [];
        const context = { revision, chartRepositories, earlier: run.commands.slice(0, run.commands.indexOf(written)) };
        return variantsOf(written, revision).flatMap((command) => {
          const step = read(toolOf(command)?.rest ?? [], command, context);
          if (!step) return [];
          const environment = [run.name, ...command.words.filter((word, at) => word !== written.words[at])]
            .filter(Boolean)
            .join(" ");
          return {
            ...step,
            origin: originOf(command, revision),
            environment: withPlaceholders(environment),
          };
        });
      });
  });
}

function filesNamedBy(args: Arguments, flag: string): string[] {
  return valuesOf(args, flag).flatMap((list) => list.split(","));
}

function appliedBy(args: Arguments, command: Command, context: CommandContext): Target[] {
  const isRecursive = isOn(args, "recursive") || isOn(args, "R");
  return [
    ...filesNamedBy(args, "filename").flatMap((word) => targetsAt(word, command, context, isRecursive)),
    ...valuesOf(args, "kustomize").flatMap((word) => kustomizationAt(word, command, context)),
  ];
}

/** A variable among the operands may hold `--server-side`, or anything else. */
function furtherFlags({ operands }: Arguments): Target[] {
  return operands
    .filter((word) => !isKnown(word))
    .map((word) => unknownPart(`${code(withPlaceholders(word))} may hold further flags`, { editsObjects: true }));
}

/** Scripts delete a Job before they apply it again, because its template cannot change. */
function isDeletedFirst(args: Arguments, { earlier }: CommandContext): boolean {
  const pathsOf = ({ all }: Arguments): string => all.filter(([name]) => /^(?:filename|kustomize)$/.test(name)).join();
  return earlier.some((other) => {
    const { tool, rest = [] } = toolOf(other) ?? {};
    const own = tool === "kubectl" && rest.includes("delete") ? argumentsOf(rest, KUBECTL_FLAGS) : undefined;
    return own !== undefined && !pathsOf(own).endsWith("-") && pathsOf(own) === pathsOf(args);
  });
}

function helmMajorOf(command: Command, { earlier, revision }: CommandContext): HelmMajor | undefined {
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
