// A custom resource is judged by its CRD, which any other unit may deploy. This finds the files on either side.
import { posix } from "node:path";
import { repositoryIndexOf } from "../deployers/repository-index.js";
import { CRD, definedKindOf, groupOf, kindOf } from "../kubernetes/kinds.js";
import type { Document } from "../manifest/document.js";
import { isSameValue, listAt, type Mapping } from "../manifest/value.js";
import { candidatesIn, hasManifestExtension, textOf } from "../render/files.js";
import { KUSTOMIZATION_NAMES } from "../render/kustomize/graph.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { Revision } from "../source/revision.js";
import { fetchingFilesIn, packagedChartsIn } from "./third-party.js";

const TEMPLATE = /(?:^|\/)templates\//;

export function kindsDefinedBy(objects: readonly { readonly body: Mapping }[]): string[] {
  return [...new Set(objects.flatMap(({ body }) => (body.kind === kindOf(CRD) && definedKindOf(body)) || []))];
}

/** The files from which an object of one of these kinds may be rendered. */
export function filesThatMayUse(groupKinds: readonly string[], tree: Tree): string[] {
  if (groupKinds.length === 0) return [];
  const kindsIn = (text: string): Set<string | undefined> =>
    new Set(Array.from(text.matchAll(/\bkind"?: *["']?(\w+)/g), ([, kind]) => kind));
  // A template may take the API group from a helper.
  const mentionsOne = ([path, file]: readonly [string, SourceFile]): boolean => {
    const likely = TEMPLATE.test(path) ? groupKinds : groupKinds.filter((each) => textOf(file).includes(groupOf(each)));
    const kinds = likely.length > 0 ? kindsIn(textOf(file)) : undefined;
    return likely.some((groupKind) => kinds?.has(kindOf(groupKind)));
  };
  return [
    ...groupKinds.flatMap((groupKind) => repositoryIndexOf(tree).written(groupKind)).map(({ file }) => file),
    ...tree.revision
      .once(renderInputsIn)
      .filter(mentionsOne)
      .map(([path]) => path),
    // What a packaged or remote chart holds is not known before it is rendered.
    ...tree.once(packagedChartsIn),
    ...tree.once(fetchingFilesIn),
  ];
}

/**
 * The files that must be rendered to learn the CRD of a kind. There are none in the usual case: every copy of the CRD
 * is written out in full, they agree, and no overlay patches one.
 */
export function filesThatDecideCrdOf(groupKind: string, { revision, reads }: Tree): string[] {
  // A patch names the CRD by its plural, which may end otherwise than the kind, as in `policies`.
  const stem = kindOf(groupKind).toLowerCase().slice(0, -1);
  const isAboutKind = (text: string): boolean =>
    text.includes(groupOf(groupKind)) && (text.includes(kindOf(groupKind)) || text.includes(stem));
  const files = revision.once(filesWithCrdsIn).filter(([, file]) => isAboutKind(textOf(file)));
  const crdsIn = (file: SourceFile): Document[] =>
    candidatesIn(file).filter(({ kind = kindOf(CRD), text }) => kind === kindOf(CRD) && isAboutKind(text));
  const isPartial = (document: Document): boolean =>
    document.error !== undefined ||
    document.objects().some(({ body }) => body.kind === kindOf(CRD) && !(definedKindOf(body) && hasVersions(body)));
  const needsRendering = ([path, file]: readonly [string, SourceFile]): boolean =>
    !reads(path) ||
    TEMPLATE.test(path) ||
    KUSTOMIZATION_NAMES.includes(posix.basename(path)) ||
    crdsIn(file).some(isPartial);
  const copiesAgree = (): boolean =>
    files
      .flatMap(([, file]) => crdsIn(file).flatMap((document) => document.objects()))
      .filter(({ body }) => definedKindOf(body) === groupKind)
      .every(({ body }, _, [first]) => isSameValue(body.spec, first?.body.spec));
  return files.some(needsRendering) || !copiesAgree() ? files.map(([path]) => path) : [];
}

function hasVersions(crd: Mapping): boolean {
  return listAt(crd, "spec", "versions").length > 0;
}

/** Excluded and vendored files count too, because a chart or an overlay still reads them. */
function renderInputsIn({ files }: Revision): [string, SourceFile][] {
  return [...files].filter(([path]) => hasManifestExtension(path) || TEMPLATE.test(path));
}

function filesWithCrdsIn(revision: Revision): [string, SourceFile][] {
  return revision.once(renderInputsIn).filter(([, file]) => textOf(file).includes(kindOf(CRD)));
}
