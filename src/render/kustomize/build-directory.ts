// Copies a kustomization and the files that it refers to into the sandbox. References to anything outside the
// repository are downloaded here or removed, so that Kustomize itself never follows them.
import { join, posix, relative, sep } from "node:path";
import { lazy, memoize } from "../../collections.js";
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { listAt, mappingAt, type Path, textAt, type Value, without, withValue } from "../../manifest/value.js";
import { digestOf } from "../../run/cache/render-cache.js";
import { accessTo } from "../../run/remote/access.js";
import { fetcherOf } from "../../run/remote/fetcher.js";
import { withoutCredentials } from "../../run/remote/permission.js";
import type { Sandbox } from "../../run/sandbox.js";
import { type SourceFile, UnreadableFile } from "../../source/file.js";
import { isOutside } from "../../source/folders.js";
import { type NotChecked, notCheckedFrom, RenderError } from "../../units/not-checked.js";
import { code } from "../../words.js";
import { requireParsable } from "../files.js";
import type { RenderedDocument } from "../rendered-document.js";
import { renderHelmChartsEntry } from "./charts.js";
import { withLenientPatches } from "./edits.js";
import {
  graphOf,
  isChartPlugin,
  type Kustomization,
  KUSTOMIZATION_NAMES,
  type KustomizationGraph,
  pathFrom,
} from "./graph.js";
import {
  gitAddressOf,
  isBuiltInPlugin,
  isDispensable,
  isInline,
  isRemote,
  type Reference,
  referencesIn,
  referencesInPlugin,
  withoutMergeKeys,
} from "./references.js";
import { remoteSourceOf } from "./remote-sources.js";

export interface Staged {
  /** The rewritten kustomization that Kustomize gets. */
  readonly content: Value;
  readonly notChecked: readonly NotChecked[];
  /** What was left out could have edited the other objects. */
  readonly lacksPatches: boolean;
  /**
   * The files that were downloaded or generated for the build, by their paths in the sandbox. `named` is the entry that
   * asked for each.
   */
  readonly substitutes: ReadonlyMap<
    string,
    { readonly named: TracedValue; readonly outputs?: readonly RenderedDocument[] }
  >;
}

interface CopiedFile {
  readonly path: string;
  readonly digest: () => string;
  readonly write: () => string;
}

/** The sandbox's copy of one revision. Each kustomization is copied once, however many roots use it. */
export class BuildDirectory {
  readonly copy: string;
  private readonly files = new Map<string, CopiedFile>();

  constructor(
    readonly graph: KustomizationGraph,
    private readonly sandbox: Sandbox,
    /** How many remote bases were followed to get from the user's repository to this one. */
    readonly hops = 0,
  ) {
    this.copy = sandbox.reserve();
  }

  placeOf(path: string): string {
    return this.sandbox.placeIn(this.copy, path);
  }

  /** A path for something that is made here. Kustomize prints paths, so it is the same in each run. */
  placeForOwn(...identity: readonly (string | number)[]): string {
    return join(this.copy, `generated-${digestOf(JSON.stringify(identity)).slice(0, 32)}`);
  }

  hasDownloads(staged: ReadonlyMap<Kustomization, Staged>): boolean {
    return substitutesIn(staged).some((path) => !path.startsWith(this.copy + sep));
  }

  /** A digest of all that Kustomize reads to build the folder `place`, which is the root or wraps it. */
  digestOf(staged: ReadonlyMap<Kustomization, Staged>, place: string): string {
    const digests = this.filesFor(staged, place).map(({ path, digest }) => [path.slice(this.copy.length), digest()]);
    return digestOf(JSON.stringify([place.slice(this.copy.length), digests]));
  }

  /** Puts those files on disk, which a build from the render cache never needs. */
  writeOut(staged: ReadonlyMap<Kustomization, Staged>, place: string): string {
    for (const { write } of this.filesFor(staged, place)) write();
    return place;
  }

  /** Adds a file to the copy. The first one at a path stays. */
  add(path: string, content: Buffer | string): string {
    if (this.files.has(path)) return path;
    const write = lazy(() => this.sandbox.write(path, content));
    this.files.set(path, { path, write, digest: lazy(() => digestOf(content)) });
    // Nothing is built in the copy of a remote repository itself, so `writeOut` is never called on it.
    return this.hops > 0 ? write() : path;
  }

  private filesFor(staged: ReadonlyMap<Kustomization, Staged>, place: string): CopiedFile[] {
    const copied = [...staged.keys()].flatMap(this.placesOf);
    const paths = new Set([join(place, "kustomization.yaml"), ...copied, ...substitutesIn(staged)]);
    return [...paths].flatMap((path) => this.files.get(path) ?? []);
  }

  private readonly placesOf = memoize((member: Kustomization) =>
    this.graph.pathsOf(member).map((path) => this.placeOf(path)),
  );

  /** Copies a kustomization and all that it builds on. */
  async stageAll(root: Kustomization): Promise<Map<Kustomization, Staged>> {
    const kustomizations = this.graph.closureOf(root);
    const results = await Promise.allSettled(
      kustomizations.map(async (kustomization) => [kustomization, await this.stage(kustomization)] as const),
    );
    // If several fail, throw the first in list order and not the fastest, so that every run reports the same error.
    return new Map(
      results.map((result) => {
        if (result.status === "rejected") throw result.reason;
        return result.value;
      }),
    );
  }

  private readonly stage = memoize(async (kustomization: Kustomization): Promise<Staged> => {
    const { folder, declaration } = kustomization;
    const { graph, sandbox } = this;
    const own = graph.fileOf(folder);
    if (own) requireParsable(own);
    const { plugins, charts } = graph.linksOf(kustomization);
    const place = this.placeOf(folder);
    const notChecked: NotChecked[] = [];
    const substitutes = new Map<string, { named: TracedValue; outputs?: readonly RenderedDocument[] }>();
    const unit = { id: folder, label: code(folder) };
    let lacksPatches = false;

    /**
     * Rewrites or drops each reference. It goes backwards, so that dropping a list item does not shift the next one.
     */
    const resolveReferences = async (owner: TracedValue, references: readonly Reference[]): Promise<Value> => {
      let content = withoutMergeKeys(owner.value);
      for (const reference of references.toReversed()) {
        const named = partOf(owner, ...reference.at);
        const shown = shownTarget(reference, named);
        try {
          const substitute = await this.copyTarget(reference, folder, shown);
          if (substitute === undefined) continue;
          substitutes.set(substitute, { named });
          const key = (textAt(named.value) ?? "").slice(0, -reference.target.length);
          content = withValue(content, reference.at, key + relative(place, substitute));
        } catch (error) {
          const origin = named.trace([]);
          const isSensitive = origin.isSensitive || shown !== reference.target;
          const skipped = notCheckedFrom(error, { ...origin, isSensitive }, unit);
          if (skipped.type === "failed" && !isDispensable(reference))
            throw new RenderError(skipped.reason, "failed", skipped.origin, undefined, skipped.remedy);
          notChecked.push(skipped);
          lacksPatches ||= /^(?:components|patches|replacements|transformers)/.test(String(reference.at[0]));
          content = without(content, entryOf(reference.at));
        }
      }
      return content;
    };

    const references = referencesIn(declaration.value);
    const pluginKeys = references.filter(({ role }) => role === "plugin").map(({ at }) => at.slice(0, 1));
    let content = [...pluginKeys, ["helmCharts"], ["helmGlobals"]].reduce(
      without,
      await resolveReferences(declaration, references),
    );
    const append = (key: string, text: string): string => {
      const file = this.add(`${this.placeForOwn(folder, substitutes.size)}.yaml`, text);
      content = withValue(content, [key], [...listAt(content, key), relative(place, file)]);
      return file;
    };
    for (const plugin of plugins.filter((candidate) => !isChartPlugin(candidate))) {
      const kind = textAt(plugin.value, "kind") ?? "";
      if (isBuiltInPlugin(plugin.value)) {
        const resolved = JSON.stringify(await resolveReferences(plugin, referencesInPlugin(plugin.value)));
        substitutes.set(append(kind.endsWith("Generator") ? "generators" : "transformers", resolved), {
          named: plugin,
        });
      } else {
        notChecked.push({ type: "plugin", origin: plugin.trace(["kind"]), reason: kind, unit });
        lacksPatches ||= listAt(declaration.value, "transformers").length > 0;
      }
    }
    for (const use of charts) {
      try {
        const { outputs, notChecked: skippedInChart } = await renderHelmChartsEntry(use, graph.revision, sandbox);
        const file = append("resources", outputs.map(({ document }) => document.text).join("\n---\n"));
        substitutes.set(file, { named: use.declaration, outputs });
        notChecked.push(...skippedInChart);
      } catch (error) {
        notChecked.push(notCheckedFrom(error, use.declaration.trace(["name"]), unit));
      }
    }
    return { content, notChecked, lacksPatches, substitutes };
  });

  /** Writes the kustomization files. Call it after `stageAll`, when it is known whether anything had to be left out. */
  finish(staged: ReadonlyMap<Kustomization, Staged>): void {
    for (const [kustomization, { content }] of staged) {
      const path = join(this.placeOf(kustomization.folder), KUSTOMIZATION_NAMES[0] ?? "");
      if (this.files.has(path)) continue;
      const isIncomplete = this.graph.closureOf(kustomization).some((member) => staged.get(member)?.notChecked.length);
      // Clear the user's `buildMetadata`, whose annotations would only slow the build.
      const final = {
        ...mappingAt(isIncomplete ? withLenientPatches(content, kustomization, this.graph) : content),
        buildMetadata: [],
      };
      // Keep an empty file empty. Kustomize rejects it, and the added `buildMetadata` key would hide that error.
      this.add(path, kustomization.declaration.value === null ? "" : JSON.stringify(final));
    }
  }

  /**
   * Copies or downloads a reference's target. Resolves to its new path, or to undefined if the reference can stay as it
   * is.
   */
  async copyTarget(
    { target, role }: Pick<Reference, "target" | "role">,
    folder: string,
    shown = target,
  ): Promise<string | undefined> {
    if (isRemote(target)) {
      const directoryFor = (graph: KustomizationGraph): BuildDirectory =>
        new BuildDirectory(graph, this.sandbox, this.hops + 1);
      return fetchTarget({ target, role }, this.sandbox, directoryFor);
    }
    const path = pathFrom(folder, target);
    const file = this.graph.revision.files.get(path);
    if (!file) {
      if (this.graph.kustomizationAt(path)) return undefined;
      // Kustomize takes an inline patch that does not parse for a path.
      if (isOutside(path)) throw new RenderError(`${shown} lies outside the repository`);
      if (isInline(target)) return undefined;
      const isFolder = this.graph.revision.filesIn(path).size > 0;
      throw new RenderError(`${shown} ${isFolder ? "has no kustomization" : "is not in the repository"}`);
    }
    if (role === "plugin") requireParsable(file);
    // Rename a kustomization file that is used as data. Otherwise Kustomize could build it with its references
    // unchecked.
    if (KUSTOMIZATION_NAMES.some((name) => name.toLowerCase() === posix.basename(path).toLowerCase()))
      return this.add(`${this.placeOf(path)}.data`, bytesOf(file));
    this.add(this.placeOf(path), bytesOf(file));
    return undefined;
  }
}

function substitutesIn(staged: ReadonlyMap<Kustomization, Staged>): string[] {
  return [...staged.values()].flatMap(({ substitutes }) => [...substitutes.keys()]);
}

/**
 * How to name a reference in a message. What is written in place of a path may be a patch or a literal with a secret.
 */
function shownTarget({ target, at }: Reference, { value }: TracedValue): string {
  const mayBeLiteral = /^secretGenerator$/i.test(String(at[0])) && value !== target && !/[./]/.test(target);
  return mayBeLiteral || /[=\n{]|:\s/.test(target) ? "the path on this line" : target;
}

/** The list entry that holds a reference, or its top-level key. */
function entryOf(at: Path): Path {
  const item = at.findLastIndex((step) => typeof step === "number");
  return at.slice(0, Math.max(0, item) + 1);
}

function bytesOf(file: SourceFile): Buffer {
  try {
    return file.readBytes();
  } catch (error) {
    throw error instanceof UnreadableFile ? new RenderError(`${file.path} ${error.message}`) : error;
  }
}

const MAX_HOPS = 5;

/** Downloads a remote file or base into the sandbox, and resolves to its path there. */
async function fetchTarget(
  { target, role }: Pick<Reference, "target" | "role">,
  sandbox: Sandbox,
  directoryFor: (graph: KustomizationGraph) => BuildDirectory,
): Promise<string> {
  if (role === "plugin") throw new RenderError(withoutCredentials(target), "plugin");
  const address = role === "resource" ? gitAddressOf(target) : undefined;
  const { remedy } = await accessTo(remoteSourceOf({ target, role }), sandbox.options);
  if (remedy) throw new RenderError(withoutCredentials(target), "remote", undefined, undefined, remedy);
  if (!address) {
    const content = await fetcherOf(sandbox).file(target);
    // Keep the file's name, because a generator uses it as the key.
    const name = posix.basename(new URL(target).pathname).replace(/^kustomization|^\.*$/i, "file");
    return sandbox.write(join(sandbox.reserve(), name), content);
  }
  const remote = directoryFor(graphOf(await fetcherOf(sandbox).repository(address.url, address.ref)));
  if (remote.hops > MAX_HOPS) throw new RenderError("remote bases refer to each other too deeply");
  const path = pathFrom(".", address.path);
  const kustomization = remote.graph.kustomizationAt(path);
  try {
    if (!kustomization) return (await remote.copyTarget({ role, target: path }, ".")) ?? remote.placeOf(path);
    const staged = await remote.stageAll(kustomization);
    const [skipped] = [...staged.values()].flatMap(({ notChecked }) => notChecked);
    if (skipped) throw new RenderError(skipped.reason, skipped.type, undefined, undefined, skipped.remedy);
    remote.finish(staged);
    return remote.placeOf(path);
  } catch (error) {
    // Drop the error's position, because a finding cannot point at a line in another repository.
    throw error instanceof RenderError
      ? new RenderError(error.message, error.type, undefined, undefined, error.remedy)
      : error;
  }
}
