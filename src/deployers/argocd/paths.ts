// The paths in this repository that an Application fails without.
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { childrenOf, listAt, textAt } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import { folderOf } from "../../source/folders.js";
import type { DeclaredBy } from "../../units/apply-settings.js";
import type { DeployerPath } from "../../units/deployer-path.js";
import type { Manifest } from "../../units/unit.js";
import type { RepositoryIndex } from "../repository-index.js";
import { doubtAboutSource } from "../source-doubt.js";
import { UNKNOWN } from "./parameters.js";
import { requiredFilesOf } from "./value-files.js";

/** A commit, a version tag or a range of them. No change to a branch alters what these hold. */
const PINNED = /^(?:[\da-f]{7,40}$|refs\/tags\/|[<>=~^ ]*v?\d+\.[\dx*]|\*$)/;

export interface DeclaredApplication {
  readonly name: string;
  readonly sources: readonly TracedValue[];
}

export function pathsOfApplication(
  { name, sources }: DeclaredApplication,
  object: Manifest,
  declaredBy: DeclaredBy,
  repository: RepositoryIndex,
): DeployerPath[] {
  const { revision } = repository.tree;
  const pathIn = (
    source: TracedValue | undefined,
    named: TracedValue,
    found: Pick<DeployerPath, "type" | "path" | "exists">,
  ): DeployerPath | [] => {
    const [url, branch] = ["repoURL", "targetRevision"].map((key) => scalarAt(source?.value, key));
    const isKnown = !found.path.match(UNKNOWN) && !/\$|\{\{/.test(found.path);
    if (!source || !isKnown || !repository.isThisRepository(url) || PINNED.test(branch ?? "")) return [];
    return {
      ...found,
      deployer: `${declaredBy.scope} ${declaredBy.id} ${name}`,
      title: `Argo CD's ${declaredBy.title}`,
      source: JSON.stringify([url, branch]),
      doubt:
        doubtAboutApplication(object, declaredBy) ??
        doubtAboutSource({ url, branch: branch?.replace(UNKNOWN, "*") }, found.path, repository),
      origin: () => named.trace([]),
    };
  };
  return sources.flatMap((source) => {
    const written = textAt(source.value, "path");
    const isRemoteChart = textAt(source.value, "chart") || textAt(source.value, "repoURL")?.startsWith("oci://");
    const folder = isRemoteChart || written === undefined ? undefined : folderOf(written);
    const exists = folder === undefined || revision.hasFolder(folder);
    // If the chart is gone, its values files are no news.
    const files = (exists ? requiredFilesOf(source, revision, folder) : []).flatMap(({ entry, ref, ...file }) =>
      pathIn(ref ? sources.find(({ value }) => textAt(value, "ref") === ref) : source, entry, {
        type: "values file",
        ...file,
      }),
    );
    return folder === undefined
      ? files
      : files.concat(pathIn(source, partOf(source, "path"), { type: "folder", path: folder, exists }));
  });
}

function doubtAboutApplication({ body }: Manifest, { fromDefaultsOf }: DeclaredBy): string | undefined {
  if (fromDefaultsOf !== undefined)
    return "It was rendered with a chart's default values, and may be deployed with others.";
  const isKnown = listAt(body, "spec", "generators").every((generator) =>
    childrenOf(generator).every(([type]) => type === "list" || type === "git"),
  );
  return isKnown ? undefined : "Its generators may not make this Application.";
}
