// Turns deploy steps into what is rendered and checked.
import { hasManifestExtension, notCheckedIn } from "../../render/files.js";
import { chartsOf } from "../../render/helm/chart.js";
import { graphOf } from "../../render/kustomize/graph.js";
import { kustomizeSource } from "../../render/kustomize/job.js";
import { type ManifestSource, unrenderableSource } from "../../render/manifest-source.js";
import type { AppliedFile } from "../../render/plain.js";
import { roleOf } from "../../render/renderers.js";
import type { Tree } from "../../run/context.js";
import { type RemoteSource, sourceOfChart } from "../../run/remote-source.js";
import { isKnown } from "../../shell/words.js";
import { isSample } from "../../source/samples.js";
import type { DeclaredBy, DetectedSettings } from "../../units/apply-settings.js";
import { lineOf, type NotChecked } from "../../units/not-checked.js";
import { code } from "../../words.js";
import { declaredByLine } from "../declared-by.js";
import { type DeployJob, deployJobOf } from "../deploy-job.js";
import type { DiscoveryResult } from "../deployer.js";
import { releaseJobOf } from "../helm-release-job.js";
import { filesOf } from "./files.js";
import { pathsNeededBy } from "./needed-paths.js";
import {
  type ChartTarget,
  type DeployStep,
  type FilesTarget,
  type KustomizationTarget,
  shownPath,
  type Target,
  type Unknown,
  unknownPart,
} from "./step.js";
import { hasUnusedValues, valuesFilesOf } from "./unused-values.js";
import { valuesOf } from "./values.js";

interface Outcome {
  readonly job?: DeployJob;
  readonly files?: readonly AppliedFile[];
  readonly unknowns?: readonly Unknown[];
}

interface Declared extends Pick<DeployStep, "environment"> {
  readonly declaredBy: DeclaredBy;
  readonly detected: DetectedSettings;
  readonly doubt?: string;
}

export function discoverSteps(steps: readonly DeployStep[], tree: Tree): DiscoveryResult {
  const valuesFiles = valuesFilesOf(steps);
  const outcomes = steps.flatMap((step) =>
    step.targets
      .filter((target) => !step.isForTests || isSample(`${nameOf(target)}/`))
      .map((target) => ({ step, ...outcomeOf(target, step, valuesFiles, tree) })),
  );
  const notChecked = outcomes.flatMap(({ step, unknowns = [] }) =>
    step.isForTests
      ? []
      : unknowns.map(({ reason, content, origin = step.origin }): NotChecked => ({
          type: "command",
          lines: [lineOf(origin)],
          reason,
          content,
          origin,
        })),
  );
  return {
    jobs: outcomes.flatMap(({ job }) => job ?? []),
    appliedFiles: outcomes.flatMap(({ files = [] }) => files),
    notChecked: () => notChecked,
    deployerPaths: () => steps.flatMap((step) => (step.isForTests ? [] : pathsNeededBy(step, tree.revision))),
    remoteSources: remoteSourcesOf(steps),
    refusedFlags: steps.flatMap(({ refused = [], isForTests }) => (isForTests ? [] : refused)),
  };
}

function remoteSourcesOf(steps: readonly DeployStep[]): RemoteSource[] {
  return steps
    .flatMap(({ targets, isForTests }) => (isForTests ? [] : targets))
    .flatMap((target) =>
      target.type === "chart" && typeof target.chart === "object" ? sourceOfChart(target.chart) : [],
    );
}

function nameOf(target: Target): string {
  if (target.type === "chart") return typeof target.chart === "string" ? target.chart : target.release;
  return target.type === "unknown" ? "" : target.path;
}

function outcomeOf(target: Target, step: DeployStep, valuesFiles: ReadonlySet<string>, tree: Tree): Outcome {
  if (target.type === "unknown") return { unknowns: [target] };
  const { remark, ...settings } = step.settings;
  const written = step.namespace ?? (target.type === "chart" ? target.namespace : undefined);
  const namespace = written && isKnown(written) ? written : undefined;
  const declaredBy = declaredByLine(step.title, step.origin, { name: step.targets.map(nameOf).join(" "), namespace });
  const detected = { ...settings, declaredBy, reason: [declaredBy.title, remark].filter(Boolean).join(", ") };
  const doubt = doubtAbout(
    step.targets.filter((each) => each.type === "unknown"),
    declaredBy,
  );
  const declared = { declaredBy, detected, doubt, environment: step.environment };
  if (target.type === "chart") return chartOutcome(target, declared, valuesFiles, tree);
  return target.type === "files" ? filesOutcome(target, declared, tree) : kustomizationOutcome(target, declared, tree);
}

function doubtAbout(unknowns: readonly Unknown[], { title }: DeclaredBy): string | undefined {
  const reason = unknowns.find(({ editsObjects }) => editsObjects)?.reason;
  return reason && `What ${title} deploys may differ, because ${reason}.`;
}

function notHere(path: string): Unknown[] {
  const shown = shownPath(path);
  return [
    unknownPart(isKnown(path) ? `${shown} is not in this repository` : `the path ${shown} is known only when it runs`),
  ];
}

function filesOutcome(target: FilesTarget, declared: Declared, tree: Tree): Outcome {
  const { named, inFolders } = filesOf(target, tree.revision);
  // A folder that is applied whole may still hold a chart's templates or a kustomization's patches.
  const paths = [...named, ...inFolders.filter((path) => roleOf(path, tree).type !== "input")];
  // A template such as `web.yaml.tpl` may be YAML only once it has been filled in.
  const template = named.find((path) => !hasManifestExtension(path) && !parsesWhole(path, tree));
  if (template) return { unknowns: [unknownPart(`${code(template)} does not parse as it stands`)] };
  if (named.length + inFolders.length > 0)
    return { files: paths.map((path) => ({ path, detected: declared.detected, doubt: declared.doubt })) };
  const { path, generators = [] } = target;
  const reason = `${declared.declaredBy.title} applies ${shownPath(path)}, which has not been generated here`;
  return {
    unknowns: notHere(path),
    job: generators.length > 0 ? unreadJob(reason, generators, declared, tree) : undefined,
  };
}

/** A job that only says, when one of its inputs changes, that the change was not checked. */
function unreadJob(reason: string, inputs: readonly string[], declared: Declared, tree: Tree): DeployJob {
  const { declaredBy } = declared;
  const files = new Map(inputs.map((path) => [path, tree.revision.files.get(path)]));
  const source = unrenderableSource(declaredBy.file, reason, { value: null, trace: declaredBy.origin }, files);
  return jobOf(source, inputs, declared, tree);
}

function jobOf(
  source: ManifestSource,
  more: unknown,
  { declaredBy, detected, doubt, environment }: Declared,
  tree: Tree,
): DeployJob {
  const { namespace = "default" } = declaredBy;
  const name = [environment, namespace].filter(Boolean).join("/");
  const { fieldManager, recreates, recreatedJobs, skipsValidation, prunes } = detected;
  const settings = [more, fieldManager, recreates, recreatedJobs, skipsValidation, prunes, doubt !== undefined];
  return deployJobOf(
    { declaredBy, detected, name: `${name}/${source.folder}`, namespace, sources: [source], settings, doubt },
    tree,
  );
}

function kustomizationOutcome({ path }: KustomizationTarget, declared: Declared, tree: Tree): Outcome {
  const graph = graphOf(tree.revision);
  const kustomization = graph.kustomizationAt(path);
  if (!kustomization) return { unknowns: notHere(path) };
  return tree.reads(graph.fileOf(path)?.path ?? path)
    ? { job: jobOf(kustomizeSource(kustomization, tree), null, declared, tree) }
    : {};
}

function chartOutcome(target: ChartTarget, declared: Declared, valuesFiles: ReadonlySet<string>, tree: Tree): Outcome {
  const { declaredBy } = declared;
  const local = typeof target.chart === "string" ? chartsOf(tree.revision)(target.chart) : undefined;
  if (local && !tree.reads(local.metadata.trace([]).file.path)) return {};
  const { layers, files, unknowns, knownLayers } = valuesOf(target.values, local, tree.revision);
  const chart = typeof target.chart === "object" ? target.chart : local;
  if (!chart) {
    const inputs = files.filter((path) => tree.revision.files.has(path));
    const reason = `${declaredBy.title} installs a chart that is not in this repository, and whose address is not known`;
    return {
      unknowns: [unknownPart("its chart is not in this repository, and its address is not known")],
      job: inputs.length > 0 ? unreadJob(reason, inputs, declared, tree) : undefined,
    };
  }
  const spec = {
    ...declared,
    name: isKnown(target.release) ? target.release : "release",
    namespace: declaredBy.namespace ?? "default",
    chart,
    values: layers,
    inputs: files,
    doubt: declared.doubt ?? doubtAbout(unknowns, declaredBy),
    hasPlaceholders: knownLayers !== undefined,
    fallbackValues: knownLayers,
    hasOtherUses: local && hasUnusedValues(local, valuesFiles, tree),
    options: target.isTemplate ? ({ isUpgrade: false, upgrades: "offline" } as const) : undefined,
  };
  return { job: releaseJobOf(spec, tree), unknowns };
}

function parsesWhole(path: string, { revision }: Tree): boolean {
  const file = revision.files.get(path);
  return file !== undefined && notCheckedIn(file).length === 0;
}
