import { createHash } from "node:crypto";
import { groupBy, memoize, memoizeWeakly } from "../collections.js";
import type { Origin } from "../manifest/origin.js";
import type { TracedValue } from "../manifest/traced-value.js";
import { type Path, textAt } from "../manifest/value.js";
import { combine, type KindTest, type RenderJob, type RenderResult } from "../render/job.js";
import type { ManifestSource } from "../render/manifest-source.js";
import type { RenderRecord } from "../render/record.js";
import { type RenderedDocument, unitOf, withUsedBy } from "../render/rendered-document.js";
import type { Tree } from "../run/context.js";
import type { ApplySettings, DeclaredBy, DetectedSettings } from "../units/apply-settings.js";
import { type NotChecked, notCheckedFrom } from "../units/not-checked.js";
import { code } from "../words.js";

export interface DeploySpec {
  readonly declaredBy: DeclaredBy;
  /** Its own name. For an Application that an ApplicationSet makes, that differs from the declaration's name. */
  readonly name: string;
  readonly detected: DetectedSettings;
  readonly namespace: string;
  readonly sources: readonly ManifestSource[];
  /** Every part of the declaration that affects the result. Declarations with equal settings share one job. */
  readonly settings: unknown;
  /** Why the objects may be deployed differently from how they are rendered here. It lowers errors to warnings. */
  readonly doubt?: string;
  /** What findings add to the name of its folder, such as the environment. */
  readonly qualifier?: string;
  /** Some values are placeholders, so a fault that lies in one is not reported. */
  readonly hasPlaceholders?: boolean;
  /** For the plan, if a file keeps a list of releases. */
  readonly inventory?: ListedRelease;
  /** Other files that the result depends on. */
  readonly inputs?: readonly string[];
  /** The files from which a generator may have filled in the declaration. A change to one shows in `settings`. */
  readonly generatedFrom?: () => readonly string[];
}

/** A release in a list, such as a helmfile. One that is only taken off the list stays installed. */
export interface ListedRelease {
  /** The same at the base and the head, whatever its chart and values. */
  readonly id: string;
  readonly title: string;
  /** The file or folder that has the list. */
  readonly root: string;
  /** Two environments are never the same cluster, and neither are two contexts of one list. */
  readonly environment: string;
  readonly context?: string;
  /** Present if the list says that it must not be installed. */
  readonly uninstall?: { readonly reason: string; readonly origin: () => Origin };
  /** It stands for a part of the list that could not be read. */
  readonly isUnread?: boolean;
}

/** Renders what one declaration deploys, or what several with equal settings do. */
export interface DeployJob extends RenderJob, Pick<DeploySpec, "detected" | "sources"> {
  readonly specs: readonly [DeploySpec, ...DeploySpec[]];
}

/** Identifies a declaration at the base and the head, even if its settings have changed. */
export function keyOfSpec({ declaredBy, name }: DeploySpec): string {
  return `${declaredBy.scope} ${name}`;
}

const digestOf = memoizeWeakly(({ settings, detected, namespace, sources }: DeploySpec): string => {
  const summary = JSON.stringify([settings, detected.applier, namespace, sources.map(({ release }) => release)]);
  return createHash("sha256").update(summary).digest("hex").slice(0, 12);
});

export function deployJobOf(spec: DeploySpec, tree: Tree, equalSpecs: readonly DeploySpec[] = []): DeployJob {
  const { declaredBy, sources } = spec;
  const detected = { declaredBy, ...spec.detected };
  const specs = [spec, ...equalSpecs] as const;
  const sourceRoot = sources[0]?.folder ?? declaredBy.file;
  const id = `${sourceRoot} #${digestOf(spec)}`;
  const files = specs.flatMap((each) => [each.declaredBy.file, ...(each.inputs ?? [])]);
  const keys = specs.map(keyOfSpec);
  return {
    id,
    deployedFrom: sourceRoot,
    specs,
    detected,
    sources,
    dependsOn: (pathSet) => files.some(pathSet.hasFile) || sources.some((source) => source.dependsOn(pathSet)),
    render: memoize((kinds?: KindTest) =>
      renderSpec(spec, { id, sourceRoot, files }, { ...tree.applySettingsAt(sourceRoot, detected), keys }, tree, kinds),
    ),
  };
}

/** Jobs that would render the same objects and apply them in the same way become one. */
export function mergeEqualJobs(jobs: readonly DeployJob[], tree: Tree): DeployJob[] {
  return [...groupBy(jobs, ({ id }) => id).values()].map(([first, ...others]) =>
    others.length === 0
      ? first
      : deployJobOf(
          first.specs[0],
          tree,
          others.flatMap(({ specs }) => specs),
        ),
  );
}

async function renderSpec(
  { declaredBy, namespace, sources, generatedFrom, doubt, hasPlaceholders, qualifier }: DeploySpec,
  { id, sourceRoot, files }: { id: string; sourceRoot: string; files: readonly string[] },
  applySettings: ApplySettings,
  tree: Tree,
  kinds: KindTest | undefined,
): Promise<RenderResult> {
  const label = qualifier ? `${code(sourceRoot)} ${qualifier}` : code(sourceRoot);
  const parts = await Promise.all(
    sources.map(async (source): Promise<RenderResult & { outputs?: readonly RenderedDocument[] }> => {
      try {
        return { units: [], ...(await source.render(kinds)) };
      } catch (error) {
        const gap = notCheckedFrom(error, declaredBy.origin(), { id: sourceRoot, label });
        return source.renderBases?.(applySettings) ?? { units: [], notChecked: [gap] };
      }
    }),
  );
  const records = sources.map(({ folder, dependsOn, covers }, index): RenderRecord => ({
    root: folder,
    sourceRoot,
    settings: id,
    settingsFiles: [...files, ...(generatedFrom?.() ?? [])],
    name: declaredBy.object?.name,
    dependsOn,
    namedFiles: covers,
    isRendered: parts[index]?.outputs !== undefined,
    notChecked: parts[index]?.notChecked ?? [],
  }));
  if (parts.every(({ outputs }) => !outputs)) return { ...combine(parts), records };
  // An Application may mix sources. The unit's type decides the advice, and a Kustomize patch can reach the most.
  const types = sources.map((source) => source.type);
  const type = types.find((each) => each === "kustomize") ?? types.find((each) => each !== "stream") ?? "stream";
  const outputs = withUsedBy(
    withoutOverridden(
      parts.map((part) => part.outputs ?? []),
      namespace,
    ),
    tree.usersOf,
  );
  const unit = unitOf(
    { id, deployedFrom: sourceRoot, label, type, namespace, doubt, madeUpValues: hasPlaceholders ? [] : undefined },
    sourceRoot,
    outputs,
    applySettings,
  );
  return { ...combine([{ units: [unit], notChecked: [] }, ...parts]), records };
}

/** If several sources of an Application hold the same object, Argo CD deploys the last. */
function withoutOverridden(bySource: readonly (readonly RenderedDocument[])[], namespace: string): RenderedDocument[] {
  if (bySource.length < 2) return bySource.flat();
  const keyOf = ({ document }: RenderedDocument): string =>
    JSON.stringify(
      document
        .objects()
        .map(({ body }) => [
          body.kind,
          textAt(body, "metadata", "name"),
          textAt(body, "metadata", "namespace") ?? namespace,
        ]),
    );
  const lastSource = new Map(bySource.flatMap((outputs, index) => outputs.map((output) => [keyOf(output), index])));
  return bySource.flatMap((outputs, index) => outputs.filter((output) => lastSource.get(keyOf(output)) === index));
}

/** Reports that a deployer's path does not exist. */
export function unresolved({ trace }: Pick<TracedValue, "trace">, at: Path, folder: string): NotChecked {
  return { type: "unresolved", origin: trace(at), reason: `the path ${code(folder)} is not in this repository` };
}
