// One run of `kustomize build`.
import { posix, resolve } from "node:path";
import { lazy } from "../../collections.js";
import { originIn } from "../../manifest/origin.js";
import { parseValue } from "../../manifest/parse.js";
import { childrenOf, type Mapping, mappingAt, textAt, valueAt, without } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import { isWithin, relativePath } from "../../source/folders.js";
import { type Declaration, itemsOf } from "../declaration.js";
import { candidatesIn } from "../files.js";
import type { Inflated } from "../helm/inflate.js";
import type { Output } from "../output.js";
import { RenderError } from "../rendering.js";
import type { Workshop } from "../workshop.js";
import type { Layer } from "./graph.js";
import type { Staged, Staging } from "./staging.js";
import { type Entry, traceBuilt } from "./trace.js";

const ANNOTATIONS = ["metadata", "annotations"];
const ORIGIN = [...ANNOTATIONS, "config.kubernetes.io/origin"];

/** `finish` may rewrite the output before it is read, as Flux does to fill in variables. */
export async function build(
  root: Layer,
  staging: Staging,
  workshop: Workshop,
  finish = (text: string) => text,
): Promise<Inflated> {
  const [kustomize, kubectl] = [workshop.find("kustomize"), workshop.find("kubectl")];
  const program = kustomize ?? kubectl;
  if (!program) throw new RenderError("kustomize", "tool");
  const staged = await staging.stageAll(root);
  staging.finish(staged);
  const obstacles = [...staged.values()].flatMap((layer) => layer.obstacles);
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
    const [lack] = obstacles;
    if (!(error instanceof RenderError)) throw error;
    throw lack ? new RenderError(lack.reason, lack.type, lack.origin) : new RenderError(reasonOf(error));
  });
  const outputs = candidatesIn(SourceFile.fromText("", finish(text))).map((document): Output => ({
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

function entryOf(
  body: Mapping,
  place: string,
  path: string,
  root: Layer,
  staged: ReadonlyMap<Layer, Staged>,
  { graph }: Staging,
): Entry & { file: string } {
  for (const [layer, { substitutes }] of staged) {
    for (const [substitute, { named, outputs }] of substitutes) {
      // A remote base may draw on any folder of its repository, all of which lie in one numbered place.
      if (
        place !== substitute &&
        (outputs || !isWithin(place, /^.*?ssa-lint-render-\w+\/\d+/.exec(substitute)?.[0] ?? substitute))
      )
        continue;
      const printed = outputs?.flatMap(({ document, explain }) =>
        document.objects().map((object, index) => explain(object.body, index)),
      );
      const source = likeliest(
        body,
        (printed ?? []).map((object) => ({ ...object, value: object.body })),
      );
      return {
        source: source ?? named,
        isWritten: source !== undefined,
        isListedBy: (other) => other === layer,
        file: source?.file ?? named.trace([]).file.path,
      };
    }
  }
  const file = graph.revision.files.get(path);
  const written = (file ? candidatesIn(file) : []).flatMap((document) =>
    document
      .objects()
      .map((object): Declaration => ({
        value: object.body,
        trace: (field) => originIn(document, [...object.path, ...field]),
      })),
  );
  const source = likeliest(body, written);
  if (source)
    return { source, isWritten: true, isListedBy: (layer) => graph.linksOf(layer).files.includes(path), file: path };

  const maker = [...staged.keys()].find(({ folder }) => folder === posix.dirname(path)) ?? root;
  const generators = itemsOf(maker.declaration, body.kind === "Secret" ? "secretGenerator" : "configMapGenerator");
  const generator = generators.findLast(({ value }) =>
    textAt(body, "metadata", "name")?.includes(textAt(value, "name") ?? ""),
  );
  return {
    source: generator ?? maker.declaration,
    isWritten: false,
    isListedBy: (layer) => layer === maker,
    file: maker.declaration.trace([]).file.path,
  };
}

/** Prefixes and suffixes leave the first name inside the last. */
function likeliest<Candidate extends Declaration>(
  body: Mapping,
  candidates: readonly Candidate[],
): Candidate | undefined {
  const [name = "", namespace] = ["name", "namespace"].map((key) => textAt(body, "metadata", key));
  const likeness = ({ value }: Candidate): number => {
    const written = textAt(value, "metadata", "name") ?? "";
    return (
      (name.includes(written) ? 2 * written.length : 0) + Number(textAt(value, "metadata", "namespace") === namespace)
    );
  };
  return candidates
    .filter(({ value }) => textAt(value, "kind") === body.kind)
    .toSorted((a, b) => likeness(b) - likeness(a))[0];
}

/** Kustomize wraps a cause in every step that led to it, and may quote a whole object. */
function reasonOf({ message }: RenderError): string {
  const reason = message
    .replace(/^[^]*?^[Ee]rror: /m, "")
    .replace(/^.*(?:recursed accumulation of path|couldn't make target for path) '[^']*': /s, "")
    .replace(/\s+/g, " ");
  return /Secret|stringData|literal/.test(reason) ? reason.replace(/\s*[{["].*/, " …") : reason;
}
