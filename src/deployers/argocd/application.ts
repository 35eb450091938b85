import { type Declaration, itemsOf, partOf } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { type Source, unseenSource } from "../../render/manifest-source.js";
import type { RenderContext } from "../../run/context.js";
import { withoutCredentials } from "../../run/remote/permission.js";
import { folderOf } from "../../source/folders.js";
import type { Obstacle } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import { deploymentOf, type Discovery, unresolved } from "../deploy-job.js";
import { APPLICATION_SET, catalogOf } from "../repository-index.js";
import { applicationsOf } from "./application-set.js";
import { argoDeployer } from "./apply-settings.js";
import { folderSource } from "./folder-source.js";
import { type Application, remoteChartSource, valueFilesOf } from "./helm-source.js";
import { UNKNOWN } from "./parameters.js";

export function argoDeployments(declaredBy: Manifest, context: RenderContext): Discovery {
  const catalog = catalogOf(context);
  const whole = { value: declaredBy.body, trace: declaredBy.trace };
  const isSet = declaredBy.groupKind === APPLICATION_SET;
  const paths: string[] = [];
  const missing: (() => Obstacle)[] = [];

  function sourceOf(source: Declaration, application: Application): Source | [] {
    const [url = "", path] = [textAt(source.value, "repoURL"), textAt(source.value, "path")];
    if (textAt(source.value, "chart") || url.startsWith("oci://"))
      return remoteChartSource(source, application, context);
    if (path === undefined && textAt(source.value, "ref")) return [];
    if (!catalog.isThisRepository(url)) {
      const reason = `${code(withoutCredentials(url))} is another repository`;
      const files = valueFilesOf(source).map((file) => [file, context.revision.files.get(file)] as const);
      return unseenSource(declaredBy.file, reason, source, new Map(files));
    }
    const folder = folderOf(path ?? ".");
    paths.push(folder);
    if (context.revision.hasFolder(folder)) return folderSource(folder, source, application, context);
    missing.push(() => unresolved(source, ["path"], folder.replace(UNKNOWN, "*")));
    return [];
  }

  const deployments = (isSet ? applicationsOf(declaredBy, catalog) : [whole]).flatMap((written) => {
    const spec = partOf(written, "spec");
    const several = itemsOf(spec, "sources");
    const namespace = textAt(spec.value, "destination", "namespace")?.replace(UNKNOWN, "any") || "default";
    const application = {
      name: textAt(written.value, "metadata", "name")?.replace(UNKNOWN, "any") ?? declaredBy.name,
      namespace,
      file: declaredBy.file,
      foreignRefs: several.flatMap(({ value }) =>
        catalog.isThisRepository(textAt(value, "repoURL")) ? [] : (textAt(value, "ref") ?? []),
      ),
    };
    const declared = several.length > 0 ? several : [partOf(spec, "source")].filter(({ value }) => value);
    const sources = declared.flatMap((source) => sourceOf(source, application));
    if (sources.length === 0) return [];
    const settings = [
      declared.map(({ value }) => value),
      valueAt(spec.value, ["ignoreDifferences"]),
      valueAt(spec.value, ["syncPolicy", "syncOptions"]),
      catalog.argoSettings(),
    ];
    const detected = argoDeployer(spec.value, declaredBy, catalog.argoSettings());
    return deploymentOf({ declaredBy, name: application.name, detected, namespace, sources, settings }, context);
  });
  // A set's generators often name more clusters than have a folder, which is no gap unless none has.
  const isWorthSaying = context.isSubject(declaredBy.file) && (!isSet || deployments.length === 0);
  return {
    deployments,
    paths,
    obstacles: () => (isWorthSaying ? missing.slice(0, isSet ? 1 : undefined).map((make) => make()) : []),
  };
}
