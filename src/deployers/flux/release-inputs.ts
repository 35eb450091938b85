// The objects and files that a HelmRelease reads.
import { itemsOf } from "../../manifest/traced-value.js";
import { textAt, type Value } from "../../manifest/value.js";
import { chartDependsOn } from "../../render/helm/chart.js";
import type { RenderRecord } from "../../render/record.js";
import { folderOf } from "../../source/folders.js";
import type { Manifest } from "../../units/unit.js";
import type { RepositoryIndex } from "../repository-index.js";
import { artifactOf } from "./artifact.js";
import { valuesFilesOf } from "./chart-options.js";
import { type ChartChoice, specOf } from "./release-chart.js";

export function filesOf(
  release: Manifest,
  choice: ChartChoice,
  repository: RepositoryIndex,
): Required<Pick<RenderRecord, "settingsFiles" | "namedFiles" | "dependsOn">> {
  const { local } = choice;
  const named = local
    ? [
        ...valuesFilesOf(choice.spec).map(({ value }) => folderOf(textAt(value) ?? "")),
        ...artifactOf(choice.source, repository.tree).inputsFor(local.folder),
      ]
    : [];
  return {
    settingsFiles: [release, ...referencedObjects(release, choice, repository)].map(({ file }) => file),
    namedFiles: () => named,
    dependsOn: (paths) => (local !== undefined && chartDependsOn(local, paths)) || named.some(paths.hasFile),
  };
}

export function referencedObjects(release: Manifest, choice: ChartChoice, repository: RepositoryIndex): Manifest[] {
  const references = itemsOf(specOf(release), "valuesFrom");
  return [...choice.objects, ...references.flatMap(({ value }) => valuesObject(release, value, repository) ?? [])];
}

export function valuesObject(release: Manifest, reference: Value, repository: RepositoryIndex): Manifest | undefined {
  return repository.resolve(release, textAt(reference, "kind") ?? "", textAt(reference, "name") ?? "");
}
