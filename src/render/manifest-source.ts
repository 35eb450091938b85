// What a deployer deploys: a folder of files, a kustomization or a chart, with the settings that it renders them with.
import { originIn } from "../manifest/origin.js";
import { type TracedValue, tracedValuesIn } from "../manifest/traced-value.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import type { PathSet } from "../source/path-set.js";
import type { ApplySettings } from "../units/apply-settings.js";
import { RenderError } from "../units/not-checked.js";
import type { UnitInfo } from "../units/unit.js";
import { candidatesIn, notCheckedIn } from "./files.js";
import type { KindTest, RenderResult } from "./job.js";
import type { RenderOutput } from "./rendered-document.js";

export interface ManifestSource {
  readonly type: UnitInfo["type"];
  /** The folder that its objects belong to, which becomes their `sourceRoot`. */
  readonly folder: string;
  /** The files, kustomizations and charts that it deploys, each by its path. */
  readonly covers: () => readonly string[];
  readonly dependsOn: (pathSet: PathSet) => boolean;
  /** With `kinds`, it may leave out the objects of other kinds. */
  readonly render: (kinds?: KindTest) => Promise<RenderOutput>;
  /** If `render` fails, this renders what it builds on, which can still be checked. It reports the failure too. */
  readonly renderBases?: (applySettings: ApplySettings) => Promise<RenderResult>;
  /** The deployer changes no setting, so the output is the same as when the folder is rendered on its own. */
  readonly isUnedited?: boolean;
  /** It is a remote chart that is known to make deployers, which no file of the repository shows. */
  readonly makesDeployers?: boolean;
  /** The Helm release name, if this is a chart. */
  readonly release?: string;
}

/** Files that are applied as they are. */
export function filesSource(folder: string, paths: readonly string[], { revision, isInScope }: Tree): ManifestSource {
  const files = paths.flatMap((path) => revision.files.get(path) ?? []);
  return {
    type: "stream",
    folder,
    covers: () => paths,
    dependsOn: (pathSet) => paths.some(pathSet.hasFile),
    render: () =>
      Promise.resolve({
        outputs: files.flatMap(candidatesIn).map((document) => ({
          document,
          sourceOf: (body, index) => ({
            body,
            file: document.file.path,
            trace: (path) => originIn(document, [...(document.objects()[index]?.path ?? []), ...path]),
          }),
        })),
        notChecked: files.flatMap((file) => (isInScope(file.path) ? notCheckedIn(file) : [])),
      }),
  };
}

/** A source that cannot be rendered here. A change to its settings or `inputs` is still reported as not checked. */
export function unrenderableSource(
  folder: string,
  reason: string,
  settings: TracedValue,
  inputs: ReadonlyMap<string, SourceFile | undefined> = new Map(),
): ManifestSource {
  const paths = [...inputs.keys()];
  return {
    type: "stream",
    folder,
    covers: () => paths,
    dependsOn: (pathSet) => paths.some(pathSet.hasFile),
    render() {
      const contents = [settings, ...[...inputs.values()].flatMap((file) => (file ? tracedValuesIn(file) : []))];
      const content = JSON.stringify(contents.map(({ value }) => value));
      return Promise.reject(new RenderError(reason, "elsewhere", settings.trace([]), content));
    },
  };
}
