import { lazy } from "../../collections.js";
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { type ManifestSource, unrenderableSource } from "../../render/manifest-source.js";
import type { Tree } from "../../run/context.js";
import { withoutCredentials } from "../../run/remote/permission.js";
import { folderOf } from "../../source/folders.js";
import type { PathSet } from "../../source/path-set.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { deployJobOf, unresolved } from "../deploy-job.js";
import type { DiscoveryResult } from "../deployer.js";
import { repositoryIndexOf } from "../repository-index.js";
import { applicationsOf } from "./application-set.js";
import { overrideFilesIn, sourcesOf, withOverrides } from "./application-sources.js";
import { applicationSettings, declaredByArgo, diffsOnServer } from "./apply-settings.js";
import { argoSettingsIn } from "./argocd-cm.js";
import { withBuildVariables } from "./build-variables.js";
import { folderSource } from "./folder-source.js";
import { parameterFilesOf } from "./generators.js";
import { type Application, remoteChartSource } from "./helm-source.js";
import { inventoriesOfApplication, inventoriesOfSet } from "./inventories.js";
import { UNKNOWN } from "./parameters.js";
import { type DeclaredApplication, pathsOfApplication } from "./paths.js";
import { chartAddressOf } from "./remote-sources.js";
import { brokenParameterFilesOf, uncheckedSettingsOf } from "./unchecked-settings.js";
import { inputsOf } from "./value-files.js";

export const APPLICATION = "Application.argoproj.io";
export const APPLICATION_SET = "ApplicationSet.argoproj.io";

export function discoverApplication(object: Manifest, tree: Tree): DiscoveryResult {
  const repository = repositoryIndexOf(tree);
  const self = { value: object.body, trace: object.trace };
  const isSet = object.groupKind === APPLICATION_SET;
  const declaredBy = declaredByArgo(object, isSet);
  const paths: string[] = [];
  const declaredApplications: DeclaredApplication[] = [];
  const missing: (() => NotChecked)[] = [];

  function sourceOf(source: TracedValue, application: Application): ManifestSource | [] {
    const [url = "", path] = [textAt(source.value, "repoURL"), textAt(source.value, "path")];
    const chart = chartAddressOf(source.value);
    if (chart) return remoteChartSource(chart, source, application, tree);
    if (path === undefined && textAt(source.value, "ref")) return [];
    if (!repository.isThisRepository(url)) {
      const reason = `${code(withoutCredentials(url))} is another repository`;
      const files = inputsOf(source, tree.revision)
        .paths()
        .map((file) => [file, tree.revision.files.get(file)] as const);
      return unrenderableSource(object.file, reason, source, new Map(files));
    }
    const folder = folderOf(path ?? ".");
    paths.push(folder.replace(UNKNOWN, "$"));
    if (tree.revision.hasFolder(folder)) return folderSource(folder, source, application, tree);
    missing.push(() => unresolved(source, ["path"], folder.replace(UNKNOWN, "*")));
    return [];
  }

  function overrideFilesOf({ value }: TracedValue, { name }: Application): string[] {
    const path = textAt(value, "path");
    const isFolder = !textAt(value, "chart") && (path !== undefined || !textAt(value, "ref"));
    return isFolder && repository.isThisRepository(textAt(value, "repoURL"))
      ? overrideFilesIn(folderOf(path ?? "."), name)
      : [];
  }

  const generatedFrom = lazy(() =>
    listAt(object.body, "spec", "generators").flatMap((generator) => parameterFilesOf(generator, repository)),
  );
  const applications = isSet ? applicationsOf(object, repository) : [self];
  const jobIds = new Map<Value, string>();
  const jobs = applications.flatMap((written) => {
    const spec = partOf(written, "spec");
    const sourceList = sourcesOf(spec);
    const namespace = textAt(spec.value, "destination", "namespace")?.replace(UNKNOWN, "any") || "default";
    const application = {
      name: textAt(written.value, "metadata", "name")?.replace(UNKNOWN, "any") ?? object.name,
      namespace,
      file: object.file,
      fromDefaultsOf: declaredBy.fromDefaultsOf,
      externalRefs: sourceList.flatMap(({ value }) =>
        repository.isThisRepository(textAt(value, "repoURL")) ? [] : (textAt(value, "ref") ?? []),
      ),
    };
    const refs = sourceList.flatMap(({ value }) => textAt(value, "ref") ?? []);
    const declared = sourceList.map((source) =>
      withBuildVariables(
        withOverrides(source, overrideFilesOf(source, application), tree.revision),
        written.value,
        refs,
      ),
    );
    declaredApplications.push({ name: application.name, sources: declared });
    const sources = declared.flatMap((source) => {
      const found = sourceOf(source, application);
      if (Array.isArray(found)) return [];
      const overrides = overrideFilesOf(source, application);
      return {
        ...found,
        covers: () => [...found.covers(), ...overrides],
        dependsOn: (pathSet: PathSet) => overrides.some(pathSet.hasFile) || found.dependsOn(pathSet),
      };
    });
    if (sources.length === 0) return [];
    const detected = {
      ...applicationSettings(spec.value, declaredBy, tree.once(argoSettingsIn)),
      diffsOnServer: diffsOnServer(written.value, tree.once(argoSettingsIn)),
    };
    const settings = [
      declared.map(({ value }) => value),
      valueAt(spec.value, ["ignoreDifferences"]),
      valueAt(spec.value, ["syncPolicy", "syncOptions"]),
      tree.once(argoSettingsIn),
      detected.diffsOnServer,
    ];
    const job = deployJobOf(
      { declaredBy, name: application.name, detected, namespace, sources, settings, generatedFrom },
      tree,
    );
    jobIds.set(written.value, job.id);
    return job;
  });
  // Generators often name clusters that have no folder, so a set's missing path is reported only if all are missing.
  const reportsMissing = tree.isInScope(object.file) && (!isSet || jobs.length === 0);
  return {
    jobs,
    paths,
    inventories: () =>
      isSet ? inventoriesOfSet(object, jobIds, repository) : inventoriesOfApplication(object, jobIds),
    deployerPaths: () =>
      declaredApplications.flatMap((each) => pathsOfApplication(each, object, declaredBy, repository)),
    notChecked: () => [
      ...(reportsMissing ? missing.slice(0, isSet ? 1 : undefined).map((make) => make()) : []),
      ...(isSet && tree.isInScope(object.file) ? uncheckedSettingsOf(object, applications, repository) : []),
      ...(isSet ? brokenParameterFilesOf(object, repository) : []),
    ],
  };
}
