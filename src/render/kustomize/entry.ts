// Finds where a built object entered the build: a manifest, a generator, a chart or a remote base.
import { posix } from "node:path";
import { originIn } from "../../manifest/origin.js";
import { itemsOf, type TracedValue } from "../../manifest/traced-value.js";
import { type Mapping, textAt } from "../../manifest/value.js";
import { isWithin } from "../../source/folders.js";
import { candidatesIn } from "../files.js";
import type { BuildDirectory, Staged } from "./build-directory.js";
import type { Kustomization, KustomizationGraph } from "./graph.js";
import type { Entry } from "./trace.js";

export function entryOf(
  body: Mapping,
  place: string,
  path: string,
  root: Kustomization,
  staged: ReadonlyMap<Kustomization, Staged>,
  directory: BuildDirectory,
): Entry & { file: string } {
  for (const [kustomization, { substitutes }] of staged) {
    for (const [substitute, { named, outputs }] of substitutes) {
      // A remote base may use any folder of its repository, whose copy is one numbered folder of the sandbox.
      const copy = /^.*ssa-lint-\w+\/\d+(?=\/)/.exec(substitute)?.[0];
      const isRemoteBase = copy !== undefined && copy !== directory.copy && isWithin(place, copy);
      if (place !== substitute && !isRemoteBase) continue;
      const printed = outputs?.flatMap(({ document, sourceOf }) =>
        document.objects().map((object, index) => sourceOf(object.body, index)),
      );
      const source = likeliest(
        body,
        (printed ?? []).map((object) => ({ ...object, value: object.body })),
      );
      return {
        source: source ?? named,
        isWritten: source !== undefined,
        isListedBy: (other) => other === kustomization,
        file: source?.file ?? named.trace([]).file.path,
      };
    }
  }
  return writtenEntryOf(body, path, root, directory.graph);
}

/** `path` is the file that holds the object, or the kustomization that generates it. */
export function writtenEntryOf(
  body: Mapping,
  path: string,
  root: Kustomization,
  graph: KustomizationGraph,
): Entry & { file: string } {
  const file = graph.revision.files.get(path);
  const written = (file ? candidatesIn(file) : []).flatMap((document) =>
    document.objects().map((object): TracedValue => ({
      value: object.body,
      trace: (field) => originIn(document, [...object.path, ...field]),
    })),
  );
  const source = likeliest(body, written);
  if (source)
    return {
      source,
      isWritten: true,
      isListedBy: (kustomization) => graph.linksOf(kustomization).files.includes(path),
      file: path,
    };

  const generatedIn = graph.closureOf(root).find(({ folder }) => folder === posix.dirname(path)) ?? root;
  const generators = itemsOf(
    generatedIn.declaration,
    body.kind === "Secret" ? "secretGenerator" : "configMapGenerator",
  );
  const generator = generators.findLast(({ value }) =>
    textAt(body, "metadata", "name")?.includes(textAt(value, "name") ?? ""),
  );
  return {
    source: generator ?? generatedIn.declaration,
    isWritten: false,
    isListedBy: (kustomization) => kustomization === generatedIn,
    file: generatedIn.declaration.trace([]).file.path,
  };
}

/**
 * The candidate that most likely became this object. After `namePrefix` and `nameSuffix`, the built name still contains
 * the original one.
 */
function likeliest<Candidate extends TracedValue>(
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
