// The remote bases, files and charts that a kustomization fetches.
import { textAt } from "../../manifest/value.js";
import { type RemoteSource, sourceOfChart } from "../../run/remote-source.js";
import type { Kustomization, KustomizationGraph } from "./graph.js";
import {
  gitAddressOf,
  isBuiltInPlugin,
  isRemote,
  type Reference,
  referencesIn,
  referencesInPlugin,
} from "./references.js";

export function remoteSourceOf({ target, role }: Pick<Reference, "target" | "role">): RemoteSource {
  const address = role === "resource" ? gitAddressOf(target) : undefined;
  return address ? { type: "git", url: address.url } : { type: "file", url: target };
}

export function remoteSourcesOf(kustomization: Kustomization, graph: KustomizationGraph): RemoteSource[] {
  const { plugins, charts } = graph.linksOf(kustomization);
  const references = [
    ...referencesIn(kustomization.declaration.value),
    ...plugins.flatMap(({ value }) => (isBuiltInPlugin(value) ? referencesInPlugin(value) : [])),
  ];
  return [
    ...references.filter(({ target }) => isRemote(target)).map(remoteSourceOf),
    ...charts.flatMap(({ declaration }) => {
      const [repository, name] = ["repo", "name"].map((key) => textAt(declaration.value, key));
      return repository && name ? sourceOfChart({ repository, name }) : [];
    }),
  ];
}
