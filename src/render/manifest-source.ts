// The ways in which a deployer turns a folder into objects.
import { originIn } from "../manifest/origin.js";
import { type Declaration, declarationsIn } from "../manifest/traced-value.js";
import type { RenderContext } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { Interest } from "../source/path-set.js";
import { RenderError } from "../units/not-checked.js";
import { candidatesIn, obstaclesIn } from "./files.js";
import type { Layer } from "./kustomize/graph.js";
import type { Inflated } from "./rendered-document.js";

export interface Source {
  /** Where its findings are at home. */
  readonly folder: string;
  /** The files, kustomizations and charts that it deploys, each by its path. */
  readonly covers: () => readonly string[];
  readonly dependsOn: (interest: Interest) => boolean;
  readonly inflate: () => Promise<Inflated>;
  /** The kustomization that it builds. */
  readonly layer?: Layer;
  /** The name under which it renders a chart. */
  readonly release?: string;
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

/** What cannot be rendered here. A change to its settings or `inputs` is still reported as not checked. */
export function unseenSource(
  folder: string,
  reason: string,
  settings: Declaration,
  inputs: ReadonlyMap<string, SourceFile | undefined> = new Map(),
): Source {
  const paths = [...inputs.keys()];
  return {
    folder,
    covers: () => paths,
    dependsOn: (interest) => paths.some(interest.hasFile),
    inflate() {
      const contents = [settings, ...[...inputs.values()].flatMap((file) => (file ? declarationsIn(file) : []))];
      const content = JSON.stringify(contents.map(({ value }) => value));
      return Promise.reject(new RenderError(reason, "elsewhere", settings.trace([]), content));
    },
  };
}
