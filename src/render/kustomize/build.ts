// One run of `kustomize build`.
import { resolve } from "node:path";
import { lazy } from "../../collections.js";
import type { Origin } from "../../manifest/origin.js";
import { parseValue } from "../../manifest/parse.js";
import { childrenOf, mappingAt, textAt, valueAt, without } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import { relativePath } from "../../source/folders.js";
import { code } from "../../words.js";
import { type Declaration, itemsOf } from "../declaration.js";
import { candidatesIn } from "../files.js";
import type { Inflated } from "../helm/inflate.js";
import type { Output } from "../output.js";
import { RenderError } from "../rendering.js";
import type { Workshop } from "../workshop.js";
import { entryOf } from "./entry.js";
import type { Graph, Layer } from "./graph.js";
import { referencesIn } from "./references.js";
import type { Staging } from "./staging.js";
import { traceBuilt } from "./trace.js";
import { contentsOf } from "./writers.js";

const ANNOTATIONS = ["metadata", "annotations"];
const ORIGIN = [...ANNOTATIONS, "config.kubernetes.io/origin"];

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

  // Every path has been checked to lie in the repository, which is the only limit that Flux sets too.
  const args = [
    kustomize ? "build" : "kustomize",
    "--load-restrictor=LoadRestrictionsNone",
    staging.placeOf(root.folder),
  ];
  const text = await workshop.run(program, args).catch((error: unknown) => {
    if (!(error instanceof RenderError)) throw error;
    const reason = reasonOf(error);
    // What was left out explains why something is not found, and nothing else.
    const lack =
      /no matches|no resource|nothing selected|does not (?:exist|match)|not find|failed to find|is empty|no.* found/.test(
        reason,
      )
        ? (obstacles.find(({ type }) => type === "failed" || type === "remote") ?? obstacles[0])
        : undefined;
    if (lack && lack.type !== "plugin") throw new RenderError(lack.reason, lack.type, lack.origin, lack.content);
    throw new RenderError(reason, "failed", placeOfFailure(reason, [...staged.keys()], staging.graph));
  });
  const outputs = candidatesIn(SourceFile.fromText("", text)).map((document): Output => ({
    document,
    explain(annotated) {
      const alone =
        childrenOf(valueAt(annotated, ANNOTATIONS)).length === 1 && valueAt(annotated, ORIGIN) !== undefined;
      const body = mappingAt(without(annotated, alone ? ANNOTATIONS : ORIGIN));
      const note = parseValue(textAt(annotated, ...ORIGIN) ?? "");
      const place = resolve(staging.placeOf(root.folder), textAt(note, "path") ?? textAt(note, "configuredIn") ?? ".");
      const path = relativePath(staging.placeOf("."), place);
      const entry = lazy(() => entryOf(body, place, path, root, staged, staging));
      return {
        body,
        file: staging.graph.revision.files.get(path)?.path ?? entry().file,
        trace: (field) => traceBuilt(body, field, entry(), root, staging.graph),
      };
    },
  }));
  return { outputs, obstacles };
}

/** Kustomize wraps a cause in every step that led to it, and may quote a whole object. */
function reasonOf({ message }: RenderError): string {
  const reason = message
    .replace(/^[^]*?^[Ee]rror: /m, "")
    .replace(/^.*(?:recursed accumulation of path|couldn't make target for path) '[^']*': /s, "")
    .replace(/^(?:accumulating (?:resources|components): |accumulation err='|accumulateDirectory: "?)+/, "")
    .replace(/'?: (?:must build at directory|got file '|evalsymlink failure).*/s, "")
    .replace(/\s+/g, " ");
  return /Secret|stringData|literal/.test(reason) ? reason.replace(/\s*[{["].*/, " …") : reason;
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
