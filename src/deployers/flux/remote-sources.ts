// The repositories that Flux's source-controller fetches from.
import { textAt } from "../../manifest/value.js";
import type { Tree } from "../../run/context.js";
import { type RemoteSource, sourceOfChart } from "../../run/remote-source.js";
import type { Manifest } from "../../units/unit.js";
import { repositoryIndexOf } from "../repository-index.js";
import { HELM_RELEASE } from "./helm-release.js";
import { chartChoiceOf } from "./release-chart.js";

export function fluxRemoteSources(objectsOf: (groupKind: string) => Manifest[], tree: Tree): RemoteSource[] {
  const sourcesOf = (kind: string, type: RemoteSource["type"]): RemoteSource[] =>
    objectsOf(`${kind}.source.toolkit.fluxcd.io`).map(({ body }) => ({ type, url: textAt(body, "spec", "url") ?? "" }));
  return [
    ...sourcesOf("GitRepository", "git"),
    ...sourcesOf("OCIRepository", "oci"),
    // A HelmRepository in a registry is only the start of an address. Its releases name the charts that are pulled.
    ...sourcesOf("HelmRepository", "charts").filter(({ url }) => !url.startsWith("oci://")),
    ...objectsOf(HELM_RELEASE)
      .flatMap((release) => chartChoiceOf(release, repositoryIndexOf(tree)).remote ?? [])
      .map(sourceOfChart),
  ];
}
