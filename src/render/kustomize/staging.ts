// Copies a kustomization and what it names into the workshop. Whatever could lead outside is fetched here or left out.
import { join, posix, relative } from "node:path";
import { memoize } from "../../collections.js";
import { listAt, mappingAt, type Path, textAt, type Value, without, withValue } from "../../manifest/value.js";
import { type SourceFile, UnreadableFile } from "../../source/file.js";
import { isOutside } from "../../source/folders.js";
import { code } from "../../words.js";
import { type Declaration, partOf } from "../declaration.js";
import type { Output } from "../output.js";
import { fetcherOf } from "../remote/fetcher.js";
import { isAllowed, withoutCredentials } from "../remote/permission.js";
import { type Obstacle, obstacleFrom, RenderError } from "../rendering.js";
import type { Workshop } from "../workshop.js";
import { inflateUse } from "./charts.js";
import { type Graph, graphOf, isChartPlugin, KUSTOMIZATION_NAMES, type Layer, pathFrom } from "./graph.js";
import { gitAddressOf, isInline, isRemote, type Reference, referencesIn, referencesInPlugin } from "./references.js";
import { withLenientPatches } from "./writers.js";

export interface Staged {
  /** The kustomization as Kustomize gets it. */
  readonly content: Value;
  readonly obstacles: readonly Obstacle[];
  /** What stands in the copy for something that is not a repository file, by its place there. */
  readonly substitutes: ReadonlyMap<string, { readonly named: Declaration; readonly outputs?: readonly Output[] }>;
}

const MOST_REMOTE_HOPS = 5;

/** One revision's copy. Layers are staged once, however many roots use them. */
export class Staging {
  readonly copy: string;
  private readonly written = new Set<string>();

  constructor(
    readonly graph: Graph,
    private readonly workshop: Workshop,
    private readonly hops = 0,
  ) {
    this.copy = workshop.reserve();
  }

  placeOf(path: string): string {
    return this.workshop.placeIn(this.copy, path);
  }

  /** Stages a layer with all that it builds on. */
  async stageAll(root: Layer): Promise<Map<Layer, Staged>> {
    return new Map(
      await Promise.all(this.graph.closureOf(root).map(async (layer) => [layer, await this.stage(layer)] as const)),
    );
  }

  private readonly stage = memoize(async (layer: Layer): Promise<Staged> => {
    const { folder, declaration } = layer;
    const { plugins, charts } = this.graph.linksOf(layer);
    const place = this.placeOf(folder);
    const obstacles: Obstacle[] = [];
    const substitutes: Map<string, { named: Declaration; outputs?: readonly Output[] }> = new Map();
    const unit = { id: folder, label: code(folder) };
    const add = (content: string | Buffer): string => this.workshop.write(`${this.workshop.reserve()}.yaml`, content);

    /** Rewrites or drops each reference, the last first so that list positions hold. */
    const settle = async (owner: Declaration, references: readonly Reference[]): Promise<Value> => {
      let content = owner.value;
      for (const reference of references.toReversed()) {
        const named = partOf(owner, ...reference.at);
        try {
          const substitute = await this.bring(reference, folder);
          if (substitute === undefined) continue;
          substitutes.set(substitute, { named });
          content = withValue(
            content,
            reference.at,
            (textAt(named.value) ?? "").replace(reference.target, () => relative(place, substitute)),
          );
        } catch (error) {
          obstacles.push(obstacleFrom(error, named.trace([]), unit));
          content = without(content, entryOf(reference.at));
        }
      }
      return content;
    };

    const references = referencesIn(declaration.value);
    const pluginKeys = references.filter(({ role }) => role === "plugin").map(({ at }) => at.slice(0, 1));
    let content = [...pluginKeys, ["helmCharts"], ["helmGlobals"]].reduce(
      without,
      await settle(
        declaration,
        references.filter(({ role, target }) => role !== "plugin" || isRemote(target)),
      ),
    );
    const append = (key: string, file: string): void => {
      content = withValue(content, [key], [...listAt(content, key), relative(place, file)]);
    };
    for (const plugin of plugins.filter((candidate) => !isChartPlugin(candidate))) {
      const kind = textAt(plugin.value, "kind") ?? "";
      if (textAt(plugin.value, "apiVersion") !== "builtin")
        obstacles.push({ type: "plugin", origin: plugin.trace(["kind"]), reason: kind, unit });
      else
        append(
          kind.endsWith("Generator") ? "generators" : "transformers",
          add(JSON.stringify(await settle(plugin, referencesInPlugin(plugin.value)))),
        );
    }
    for (const use of charts) {
      try {
        const inflated = await inflateUse(use, this.graph.revision, this.workshop);
        const file = add(inflated.outputs.map(({ document }) => document.text).join("\n---\n"));
        substitutes.set(file, { named: use.declaration, outputs: inflated.outputs });
        obstacles.push(...inflated.obstacles);
        append("resources", file);
      } catch (error) {
        obstacles.push(obstacleFrom(error, use.declaration.trace(["name"]), unit));
      }
    }
    return { content, obstacles, substitutes };
  });

  /** Writes the kustomizations, which is left until all that they name is in place. */
  finish(staged: ReadonlyMap<Layer, Staged>): void {
    for (const [layer, { content }] of staged) {
      const path = join(this.placeOf(layer.folder), KUSTOMIZATION_NAMES[0] ?? "");
      if (this.written.has(path)) continue;
      this.written.add(path);
      const isIncomplete = this.graph.closureOf(layer).some((member) => staged.get(member)?.obstacles.length);
      // Read from the root alone, but harmless elsewhere, and it lets one copy serve as base and as root.
      const traced = {
        ...mappingAt(isIncomplete ? withLenientPatches(content, layer, this.graph) : content),
        buildMetadata: ["originAnnotations"],
      };
      this.workshop.write(path, JSON.stringify(traced));
    }
  }

  /** Resolves to the place of a substitute, or to nothing if the reference can stay as it is. */
  private async bring({ target, role }: Reference, folder: string): Promise<string | undefined> {
    if (isInline(target)) return undefined;
    if (isRemote(target)) return this.fetch(target, role);
    const path = pathFrom(folder, target);
    const file = this.graph.revision.files.get(path);
    if (!file && !this.graph.layerAt(path) && isOutside(path))
      throw new RenderError(`${target} lies outside the repository`);
    if (!file) return undefined;
    // Under its own name, a kustomization that is used as data could be built unchecked.
    if (KUSTOMIZATION_NAMES.some((name) => name.toLowerCase() === posix.basename(path).toLowerCase())) {
      return this.workshop.write(`${this.placeOf(path)}.data`, bytesOf(file));
    }
    const place = this.placeOf(path);
    if (!this.written.has(place)) this.written.add(this.workshop.write(place, bytesOf(file)));
    return undefined;
  }

  private async fetch(target: string, role: Reference["role"]): Promise<string> {
    const { workshop } = this;
    const address = role === "resource" ? gitAddressOf(target) : undefined;
    if (role === "plugin") throw new RenderError("at a remote address", "plugin");
    if (!isAllowed(address?.url ?? target, workshop.options.allowRemote))
      throw new RenderError(withoutCredentials(target), "remote");
    if (!address)
      return workshop.write(
        join(workshop.reserve(), posix.basename(new URL(target).pathname).replace(/^kustomization|^\.*$/i, "file")),
        await fetcherOf(workshop).file(target),
      );
    if (this.hops >= MOST_REMOTE_HOPS) throw new RenderError("remote bases refer to each other too deeply");
    const remote = new Staging(
      graphOf(await fetcherOf(workshop).repository(address.url, address.ref)),
      workshop,
      this.hops + 1,
    );
    const path = pathFrom(".", address.path);
    const layer = remote.graph.layerAt(path);
    if (!layer) return (await remote.bring({ at: [], role, target: path }, ".")) ?? remote.placeOf(path);
    const staged = await remote.stageAll(layer);
    const [obstacle] = [...staged.values()].flatMap(({ obstacles }) => obstacles);
    if (obstacle) throw new RenderError(obstacle.reason, obstacle.type);
    remote.finish(staged);
    return remote.placeOf(path);
  }
}

/** The list entry that holds a reference, or its top-level key. */
function entryOf(at: Path): Path {
  return at.slice(
    0,
    Math.max(
      0,
      at.findLastIndex((step) => typeof step === "number"),
    ) + 1,
  );
}

function bytesOf(file: SourceFile): Buffer {
  try {
    return file.readBytes();
  } catch (error) {
    throw error instanceof UnreadableFile ? new RenderError(`${file.path} ${error.message}`) : error;
  }
}
