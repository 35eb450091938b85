// One run of `kustomize build`.
import { join, relative, resolve } from "node:path";
import { lazy } from "../../collections.js";
import type { Document } from "../../manifest/document.js";
import type { Origin } from "../../manifest/origin.js";
import { redactStrictly } from "../../manifest/redact.js";
import { type Declaration, itemsOf } from "../../manifest/traced-value.js";
import { childrenOf, type Mapping, textAt } from "../../manifest/value.js";
import type { Workshop } from "../../run/sandbox.js";
import { SourceFile } from "../../source/file.js";
import { relativePath } from "../../source/folders.js";
import { type Obstacle, ProgramError, RenderError } from "../../units/not-checked.js";
import { code } from "../../words.js";
import { candidatesIn } from "../files.js";
import { withPlaceOfValue } from "../hidden-value.js";
import type { Inflated, Output } from "../rendered-document.js";
import type { Staged, Staging } from "./build-directory.js";
import { entryOf } from "./entry.js";
import { contentsOf } from "./field-setters.js";
import type { Graph, Layer } from "./graph.js";
import { inputsOfBuild } from "./inputs.js";
import { explainsAll, originsByName, withoutNote } from "./origins.js";
import { referencesIn } from "./references.js";
import { traceBuilt } from "./trace.js";

const NOT_FOUND =
  /no matches|no resource|nothing selected|does not (?:exist|match)|not find|failed to find|is empty|no.* found/;

export async function build(root: Layer, staging: Staging, workshop: Workshop): Promise<Inflated> {
  const [kustomize, kubectl] = [workshop.find("kustomize"), workshop.find("kubectl")];
  const program = kustomize ?? kubectl;
  if (!program) throw new RenderError("kustomize", "tool");
  const staged = await staging.stageAll(root);
  staging.finish(staged);
  const unit = { id: root.folder, label: code(root.folder) };
  const obstacles = [...staged.values()]
    .flatMap((layer) => layer.obstacles)
    .map((obstacle) => (obstacle.type === "failed" ? { ...obstacle, unit } : obstacle));
  const isEmpty = [...staged.values()].every(({ content }) =>
    childrenOf(content).every(
      ([key, value]) =>
        !/^(?:resources|bases|generators|\w+Generator)$/i.test(String(key)) || childrenOf(value).length === 0,
    ),
  );
  if (isEmpty && root.declaration.value !== null) return { outputs: [], obstacles };

  const documentsAt = async (place: string): Promise<readonly Document[]> => {
    // Every path has been checked to lie in the repository, which is the only limit that Flux sets too.
    const args = [kustomize ? "build" : "kustomize", "--load-restrictor=LoadRestrictionsNone", place];
    const text = await workshop.run(program, args).catch((error: unknown) => {
      throw error instanceof ProgramError ? explained(error, obstacles, staged, staging.graph) : error;
    });
    return candidatesIn(SourceFile.fromText("", text));
  };
  const placed = (body: Mapping, place: string): ReturnType<Output["explain"]> => {
    const path = relativePath(staging.placeOf("."), place);
    const entry = lazy(() => entryOf(body, place, path, root, staged, staging));
    return {
      body,
      file: staging.graph.revision.files.get(path)?.path ?? entry().file,
      trace: (field) => traceBuilt(body, field, entry(), root, staging.graph),
    };
  };

  const home = staging.placeOf(root.folder);
  const origins = originsByName(staged, staging);
  const documents = origins && (await documentsAt(home));
  if (documents && explainsAll(origins, documents)) {
    // A deployer may fill variables into the name that `explain` is given.
    const outputs = documents.map((document): Output => ({
      document,
      explain: (body, index) => placed(body, origins(document.objects()[index]?.body ?? body) ?? home),
    }));
    return { outputs, obstacles };
  }
  // Only the outermost kustomization can ask for notes, and the root's own file may serve as a base too.
  const outer = workshop.reserve();
  const asking = { resources: [relative(outer, home)], buildMetadata: ["originAnnotations"] };
  workshop.write(join(outer, "kustomization.yaml"), JSON.stringify(asking));
  const explain: Output["explain"] = (noted) => {
    const { body, path } = withoutNote(noted);
    return placed(body, path === undefined ? home : resolve(outer, path));
  };
  return { outputs: (await documentsAt(outer)).map((document) => ({ document, explain })), obstacles };
}

function explained(
  error: ProgramError,
  obstacles: readonly Obstacle[],
  staged: ReadonlyMap<Layer, Staged>,
  graph: Graph,
): RenderError {
  const reason = reasonOf(error);
  // What was left out explains why something is not found, and nothing else.
  const lack = NOT_FOUND.test(reason)
    ? (obstacles.find(({ type }) => type === "failed" || type === "remote") ?? obstacles[0])
    : undefined;
  if (lack && lack.type !== "plugin") return new RenderError(lack.reason, lack.type, lack.origin, lack.content);
  const shown = redactStrictly(reason, inputsOfBuild(staged, graph));
  const layers = [...staged.keys()];
  const files = layers.flatMap((layer) => graph.pathsOf(layer)).flatMap((path) => graph.revision.files.get(path) ?? []);
  return new RenderError(withPlaceOfValue(shown, reason, files), "failed", placeOfFailure(reason, layers, graph));
}

/** Kustomize wraps a cause in every step that led to it, and may quote a whole object. */
function reasonOf({ output }: ProgramError): string {
  return output
    .replace(/^[^]*?^[Ee]rror: /m, "")
    .replace(/^.*(?:recursed accumulation of path|couldn't make target for path) '[^']*': /s, "")
    .replace(/^(?:accumulating (?:resources|components): |accumulation err='|accumulateDirectory: "?)+/, "")
    .replace(/'?: (?:must build at directory|got file '|evalsymlink failure).*/s, "")
    .replace(/\s+/g, " ");
}

/** The line that names what the reason is about: the file itself, or the file of a patch that has nothing to patch. */
function placeOfFailure(reason: string, layers: readonly Layer[], graph: Graph): Origin | undefined {
  const [, kind, name] =
    /(?:for Id|target for patch) (\w+)\.\S*\/(\S+?)\.(?:\[noNs\]|[\w-]+)(?:[;:\s]|$)/.exec(reason) ?? [];
  const isUnmatched = ({ value }: Declaration): boolean =>
    kind !== undefined && textAt(value, "kind") === kind && textAt(value, "metadata", "name") === name;
  for (const layer of layers) {
    const { declaration } = layer;
    const named = referencesIn(declaration.value).find(({ target }) => reason.includes(`'${target}'`));
    const patch = ["patches", "patchesStrategicMerge"]
      .flatMap((key) => itemsOf(declaration, key))
      .find((entry) => contentsOf(entry, layer, graph).some(isUnmatched));
    const place = named ? declaration.trace(named.at) : patch?.trace([]);
    if (place) return place;
  }
  return undefined;
}
