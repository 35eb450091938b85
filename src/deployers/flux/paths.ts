// The paths in this repository that a Flux Kustomization or HelmRelease fails without.
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { listAt, textAt, valueAt } from "../../manifest/value.js";
import { hasChart } from "../../render/helm/chart.js";
import { folderOf } from "../../source/folders.js";
import type { DeployerPath } from "../../units/deployer-path.js";
import { identityOf, type Manifest, titleOf } from "../../units/unit.js";
import { doubtAboutSource } from "../source-doubt.js";
import type { RepositoryIndex } from "../repository-index.js";
import { pinOf } from "./artifact.js";
import { type ChartChoice, specOf } from "./release-chart.js";
import { foldersIn, sourceObject } from "./sources.js";

export function pathsOfKustomization(kustomization: Manifest, repository: RepositoryIndex): DeployerPath[] {
  return pathsNamedIn(specOf(kustomization), "folder", kustomization, repository);
}

export function pathsOfRelease(release: Manifest, choice: ChartChoice, repository: RepositoryIndex): DeployerPath[] {
  return textAt(choice.spec.value, "sourceRef", "kind") === "HelmRepository" || !choice.spec.value
    ? []
    : pathsNamedIn(choice.spec, "chart", release, repository);
}

/** `spec` holds the `sourceRef`, and the path in that source. */
function pathsNamedIn(
  spec: TracedValue,
  type: "folder" | "chart",
  deployer: Manifest,
  repository: RepositoryIndex,
): DeployerPath[] {
  const { revision } = repository.tree;
  const [reference, named] = [partOf(spec, "sourceRef").value, partOf(spec, type === "chart" ? "chart" : "path")];
  const source = sourceObject(reference, deployer, repository);
  const written = folderOf(textAt(named.value) ?? ".");
  if (written.includes("$") || (source?.kind === "GitRepository" && pinOf(source))) return [];
  const [kind, name] = ["kind", "name"].map((key) => textAt(reference, key));
  const url = textAt(source?.body, "spec", "url");
  const branch = textAt(source?.body, "spec", "ref", "name") ?? textAt(source?.body, "spec", "ref", "branch");
  const doubtAbout = (path: string): string | undefined => {
    if (valueAt(deployer.body, ["spec", "suspend"]) === true)
      return "It is suspended, so it fails only once it is resumed.";
    if (listAt(source?.body, "spec", "include").length > 0) return "Its source may include the files from elsewhere.";
    return doubtAboutSource({ url: kind === "GitRepository" ? url : undefined, branch }, path, repository);
  };
  // An artifact or a bucket whose path was here before the change is probably built from this repository.
  const mayBeBuiltHere = (kind === "OCIRepository" || kind === "Bucket") && written !== ".";
  return (mayBeBuiltHere ? [written] : foldersIn(reference, written, deployer, repository)).map((path) => ({
    type,
    path,
    // A chart may also be a packaged archive.
    exists: type === "chart" ? hasChart(revision, path) || revision.files.has(path) : revision.hasFolder(path),
    deployer: `${deployer.sourceRoot} ${identityOf(deployer)}`,
    title: `Flux's ${titleOf(deployer)}`,
    source: JSON.stringify([kind, name, url, branch]),
    doubt: doubtAbout(path),
    origin: () => named.trace([]),
  }));
}
