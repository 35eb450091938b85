// The search for deployers needs only a few kinds of object, while most of a cluster's build goes into others, such as
// CRDs. Kustomize treats each object by itself unless a field copies values between them, so the others can be left out.
import { flatMap } from "../../collections.js";
import { type Document, documentsOf } from "../../manifest/document.js";
import { listAt, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { SourceFile } from "../../source/file.js";
import { isReadable } from "../files.js";
import type { KindTest } from "../job.js";
import { withLenientPatches } from "./edits.js";
import { type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { hasContent, PATCH_LISTS, patchesIn } from "./patches.js";
import { isInline, isRemote, type Reference, referencesIn } from "./references.js";

/** With less text to leave out, it is quicker to build everything once, for the search and the checks together. */
const WORTHWHILE_LENGTH = 16_000;

const COPYING_FIELDS = ["replacements", "vars", "configurations"];

/** Whether one object of the build may get a value from another. */
export function copiesValues(members: readonly Kustomization[]): boolean {
  return members.some(({ declaration }) => COPYING_FIELDS.some((key) => valueAt(declaration.value, [key])));
}

/** Whether leaving out the other kinds changes nothing for these, and saves time. */
export function mayNarrow(members: readonly Kustomization[], graph: KustomizationGraph, kinds: KindTest): boolean {
  const others = writtenDocumentsOf(members, graph).filter(({ kind }) => kind && !kinds(kind));
  return !copiesValues(members) && others.reduce((sum, { text }) => sum + text.length, 0) >= WORTHWHILE_LENGTH;
}

/** The documents of the files that the kustomizations list as resources. */
export function writtenDocumentsOf(members: readonly Kustomization[], graph: KustomizationGraph): Document[] {
  return flatMap(members, ({ folder, declaration }) =>
    flatMap(referencesIn(declaration.value), ({ role, target }) => {
      const file = role === "resource" ? graph.revision.files.get(pathFrom(folder, target)) : undefined;
      return file && isReadable(file) ? documentsOf(file) : [];
    }),
  );
}

/** A document whose kind does not show without parsing, such as a List, is kept. */
export function documentsOfKinds(file: SourceFile, kinds: KindTest): Document[] {
  return documentsOf(file).filter((document) => (document.kind ? kinds(document.kind) : hasContent(document)));
}

/** Whether each document of the file is about the object of its own `kind`. */
export function holdsObjectsOrPatches({ role, at }: Reference, declaration: Value): boolean {
  const isPatch = PATCH_LISTS.includes(String(at[0]));
  return role === "resource" || (isPatch && !valueAt(declaration, [...at.slice(0, 2), "target"]));
}

/** The search for deployers takes those that are far from a change out of the revision. */
function isMissing(entry: Value, folder: string, graph: KustomizationGraph): boolean {
  const target = textAt(entry) ?? ".";
  const path = pathFrom(folder, target);
  return !isRemote(target) && !isInline(target) && !graph.revision.files.has(path) && !graph.kustomizationAt(path);
}

/** Leaves out the entries that are only about other kinds. As in any build, missing resources are left out too. */
export function withoutOtherKinds(kustomization: Kustomization, graph: KustomizationGraph, kinds: KindTest): Value {
  const { folder, declaration } = kustomization;
  const isIncomplete = graph
    .closureOf(kustomization)
    .some((member) =>
      listAt(member.declaration.value, "resources").some((entry) => isMissing(entry, member.folder, graph)),
    );
  const addsAny = (entry: Value): boolean => {
    const file = graph.revision.files.get(pathFrom(folder, textAt(entry) ?? "."));
    return file ? !isReadable(file) || documentsOfKinds(file, kinds).length > 0 : !isMissing(entry, folder, graph);
  };
  const value = isIncomplete ? withLenientPatches(declaration.value, kustomization, graph) : declaration.value;
  const patchesAny = (entry: Value): boolean =>
    patchesIn(entry, folder, graph).some(({ kind }) => !kind || kinds(kind));
  const fields = Object.entries(mappingAt(value)).flatMap(([key, field]): [string, Value][] => {
    // Kustomize fails on a count of replicas whose workload is not there.
    if (key === "replicas") return [];
    if (key === "resources") return [[key, listAt(field).filter(addsAny)]];
    if (!PATCH_LISTS.includes(key)) return [[key, field]];
    const kept = listAt(field).filter(patchesAny);
    return kept.length > 0 ? [[key, kept]] : [];
  });
  return Object.fromEntries(fields);
}
