// The ways in which a deployer turns a folder into objects.
import { posix } from "node:path";
import { originIn } from "../../manifest/origin.js";
import { listAt, mappingAt, type Path, type Value, valueAt } from "../../manifest/value.js";
import type { Declaration } from "../declaration.js";
import { candidatesIn, obstaclesIn } from "../files.js";
import type { Inflated } from "../helm/inflate.js";
import { build } from "../kustomize/build.js";
import { graphOf, type Layer } from "../kustomize/graph.js";
import { stagingOf } from "../kustomize/recipe.js";
import { Staging } from "../kustomize/staging.js";
import type { Interest, RenderContext } from "../rendering.js";

export interface Source {
  /** Where its findings are at home. */
  readonly folder: string;
  /** The files, kustomizations and charts that it deploys, each by its path. */
  readonly covers: () => readonly string[];
  readonly dependsOn: (interest: Interest) => boolean;
  readonly inflate: () => Promise<Inflated>;
  /** The kustomization that it builds. */
  readonly layer?: Layer;
  readonly isChart?: boolean;
}

/** Files that are applied as they are. */
export function filesSource(folder: string, paths: readonly string[], { revision, isSubject }: RenderContext): Source {
  const files = paths.flatMap((path) => revision.files.get(path) ?? []);
  return {
    folder,
    covers: () => paths,
    dependsOn: (interest) => paths.some(interest.hasFile),
    inflate: () =>
      Promise.resolve({
        outputs: files.flatMap(candidatesIn).map((document) => ({
          document,
          explain: (body, index) => ({
            body,
            file: document.file.path,
            trace: (path) => originIn(document, [...(document.objects()[index]?.path ?? []), ...path]),
          }),
        })),
        obstacles: files.flatMap((file) => (isSubject(file.path) ? obstaclesIn(file) : [])),
      }),
  };
}

/** Flux and Argo CD both edit the folder's kustomization before they build it: lists grow, and the rest is overridden. */
export function editedLayer(layer: Layer, edits: Readonly<Record<string, Declaration>>): Layer {
  const { value, trace } = layer.declaration;
  const given = new Map(Object.entries(edits).filter(([, edit]) => edit.value !== null && edit.value !== ""));
  if (given.size === 0) return layer;
  const merged = [...given].map(([key, edit]): [string, Value] => {
    if (Array.isArray(edit.value)) return [key, [...listAt(value, key), ...edit.value]];
    return [key, typeof edit.value === "object" ? { ...mappingAt(value, key), ...edit.value } : edit.value];
  });
  const traceEdited = (path: Path): ReturnType<Declaration["trace"]> => {
    const [key = "", step, ...rest] = path;
    const edit = given.get(String(key));
    const own = typeof step === "number" ? step - listAt(value, key).length : step;
    const isEdit = edit && (own === undefined || valueAt(edit.value, [own]) !== undefined);
    return isEdit ? edit.trace(own === undefined ? [] : [own, ...rest]) : trace(path);
  };
  return {
    folder: layer.folder,
    declaration: { value: { ...mappingAt(value), ...Object.fromEntries(merged) }, trace: traceEdited },
  };
}

export function kustomizeSource(layer: Layer, context: RenderContext, finish?: (text: string) => string): Source {
  const { revision, workshop } = context;
  const graph = graphOf(revision);
  return {
    folder: layer.folder,
    layer,
    covers: () => graph.closureOf(layer).flatMap((member) => [member.folder, ...graph.pathsOf(member)]),
    dependsOn: (interest) => graph.dependsOn(layer, interest),
    // An edited kustomization takes the original's place, so it needs a copy of its own.
    inflate: () =>
      build(
        layer,
        layer === graph.layerAt(layer.folder) ? stagingOf(context) : new Staging(graph, workshop),
        workshop,
        finish,
      ),
  };
}

export function folderOf(path: string): string {
  return posix.join(".", path, ".").replace(/\/$/, "");
}
