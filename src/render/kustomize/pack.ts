// Lays a kustomization out for Kustomize with each file and base named by a digest of its content. So a file is written
// once however many builds read it, and two builds with equal inputs have the same name and need to run only once.
import { posix } from "node:path";
import { memoize, memoizeWeakly } from "../../collections.js";
import { documentsOf } from "../../manifest/document.js";
import { isMapping, type Mapping, textAt, type Value, valueAt } from "../../manifest/value.js";
import { digestOf } from "../../run/cache/render-cache.js";
import type { SourceFile } from "../../source/file.js";
import { isWithin } from "../../source/folders.js";
import { isReadable } from "../files.js";
import type { KindTest } from "../job.js";
import { type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { documentsOfKinds, holdsObjectsOrPatches, withoutOtherKinds } from "./some-kinds.js";
import { isInline, isRemote, type Reference, referencesIn, withoutMergeKeys } from "./references.js";

/** A file, or a folder that holds only a kustomization. All of them lie side by side. */
export interface Packed {
  readonly name: string;
  readonly content: Buffer | string;
  /** For a folder: its kustomization, and the files and folders that this refers to. */
  readonly folder?: { readonly declaration: Mapping; readonly parts: readonly Packed[] };
}

/** The fields whose effect does not depend on where the files lie. Plugins and charts are not among them. */
const PORTABLE_FIELDS = new Set([
  ...["apiVersion", "kind", "metadata", "buildMetadata", "sortOptions", "resources", "bases", "components"],
  ...["patches", "patchesStrategicMerge", "patchesJson6902", "images", "replicas", "replacements", "vars"],
  ...["namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations", "configurations"],
  ...["configMapGenerator", "secretGenerator", "generatorOptions"],
]);

export function packedFile(content: Buffer | string): Packed {
  return { name: digestOf(content), content };
}

export function packedFolder(declaration: Mapping, parts: readonly Packed[]): Packed {
  const { name, content } = packedFile(JSON.stringify(declaration));
  return { name: `${name}.d`, content, folder: { declaration, parts } };
}

const wholeFile = memoizeWeakly((file: SourceFile) => packedFile(file.readBytes()));

const partsOfFiles = memoizeWeakly((kinds: KindTest) =>
  memoizeWeakly((file: SourceFile): Packed => {
    const kept = documentsOfKinds(file, kinds);
    const isWhole = kept.length === documentsOf(file).length;
    return isWhole ? wholeFile(file) : packedFile(kept.map(({ text }) => text).join("\n---\n"));
  }),
);

/**
 * Returns a function that packs a kustomization, with only the objects of some `kinds` if those are given. It gives
 * nothing for one that refers to anything but the readable files and kustomizations of the repository.
 */
export function packerOf(graph: KustomizationGraph, kinds?: KindTest): (root: Kustomization) => Packed | undefined {
  const pack = memoize((kustomization: Kustomization): Packed | undefined => {
    if (!isPortable(kustomization, graph)) return undefined;
    const written = kinds ? withoutOtherKinds(kustomization, graph, kinds) : kustomization.declaration.value;
    // This is a deep copy, so it may be changed in place.
    const declaration = withoutMergeKeys(written) as Mapping;
    const parts: Packed[] = [];
    for (const reference of referencesIn(written)) {
      const { at, target, role } = reference;
      const path = pathFrom(kustomization.folder, target);
      // Kustomize takes an inline patch that does not parse for a path, which must not lead out of the sandbox.
      if (role === "file" && isInline(target) && !target.includes("../") && !graph.revision.files.has(path)) continue;
      const part = isRemote(target) ? undefined : partAt(path, reference, written);
      if (!part) return undefined;
      parts.push(part);
      const owner = valueAt(declaration, at.slice(0, -1)) as Record<string | number, Value>;
      owner[at.at(-1) ?? ""] = `${keyOf(reference, written)}../${part.name}`;
    }
    // Clear the user's `buildMetadata`, whose annotations would only slow the build.
    return packedFolder({ ...declaration, buildMetadata: [] }, parts);
  });

  function partAt(path: string, reference: Reference, owner: Value): Packed | undefined {
    const file = graph.revision.files.get(path);
    if (file && !isReadable(file)) return undefined;
    if (file) return kinds && holdsObjectsOrPatches(reference, owner) ? partsOfFiles(kinds)(file) : wholeFile(file);
    const base = reference.role === "resource" ? graph.kustomizationAt(path) : undefined;
    return base && pack(base);
  }
  return pack;
}

function isPortable(kustomization: Kustomization, graph: KustomizationGraph): boolean {
  const { folder, declaration } = kustomization;
  const own = graph.fileOf(folder);
  return (
    isMapping(declaration.value) &&
    Object.keys(declaration.value).every((key) => PORTABLE_FIELDS.has(key)) &&
    (!own || (isReadable(own) && !documentsOf(own).some(({ error }) => error))) &&
    // Kustomize refuses to build on a folder that holds the kustomization itself.
    !graph
      .linksOf(kustomization)
      .bases.some((base) => graph.closureOf(base).some((below) => isWithin(folder, below.folder)))
  );
}

/** A generator takes a file's name for its key, unless the entry is written as KEY=path. */
function keyOf({ at, target }: Reference, declaration: Value): string {
  if (String(at.at(-2)).normalize("NFKC").toLowerCase() !== "files") return "";
  return (textAt(declaration, ...at) ?? "").slice(0, -target.length) || `${posix.basename(target)}=`;
}
