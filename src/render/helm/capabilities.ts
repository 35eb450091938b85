// Gives a chart's `.Capabilities.APIVersions.Has` the answers of a real cluster. Without a cluster, Helm says yes to every
// API version that its client library knows, removed ones too, and no flag takes one away. So the chart's copy asks for
// a built-in API version under an alias, which Helm knows only if it is passed with `--api-versions`.
import { memoizeWeakly } from "../../collections.js";
import { type ClusterVersion, isBuiltInApiVersion, isServed } from "../../kubernetes/api-versions.js";
import { builtInTraits, groupKindOf } from "../../kubernetes/kinds.js";
import type { Origin } from "../../manifest/origin.js";
import type { Chart } from "./chart.js";
import { templatesOf } from "./templates.js";

const QUESTION = /(APIVersions\.Has\s+")([\w./-]+)(?=")/g;

/** It is as long as the API version, so that every position in the template stays the same. */
function aliasOf(api: string): string {
  return isBuiltInApiVersion(api) ? api.charAt(0).toUpperCase() + api.slice(1) : api;
}

export function withAliases(template: string): string {
  return template.replace(QUESTION, (_, call: string, api: string) => call + aliasOf(api));
}

export function flagsForApis(apis: readonly string[]): string[] {
  return [...new Set(apis.flatMap((api) => [api, aliasOf(api)]))].map((api) => `--api-versions=${api}`);
}

/**
 * The APIs that the chart tests with `.Capabilities.APIVersions.Has` and that the cluster is assumed to serve. Those
 * are the built-in APIs and add-ons such as cert-manager, but not the APIs of a platform such as OpenShift or GKE.
 */
export function capabilitiesOf(chart: Chart, version: ClusterVersion): string[] {
  const asked = templatesOf(chart).flatMap(({ file }) =>
    Array.from(file.text.matchAll(QUESTION), ([, , api = ""]) => api),
  );
  return [...new Set(asked)].filter((api) => {
    const [, apiVersion = api, kind] = /^(.*)\/([A-Z]\w*)$/.exec(api) ?? [];
    if (isBuiltInApiVersion(apiVersion) || builtInTraits(groupKindOf(apiVersion, kind ?? "")))
      return isServed(apiVersion, kind, version);
    const isNoAddOn = /(?<!x-|autoscaling\.|gateway\.networking\.)k8s\.io|openshift|gke|google|aws|azure/;
    return /^[\w-]+\.[\w.-]+\//.test(apiVersion) && !isNoAddOn.test(apiVersion);
  });
}

/** A question that is put in another way, as with a variable, has no alias. Nor has one in a packed subchart's helper. */
const asksWithoutAlias = memoizeWeakly(
  (chart: Chart) =>
    [...chart.files.keys()].some((path) => path.endsWith(".tgz")) ||
    chart.dependencies.some((dependency) => !dependency.chart) ||
    templatesOf(chart).some(({ file }) => /\.APIVersions\b(?!\.Has\s+")/.test(file.text)),
);

/** Whether an object's `apiVersion`, which is at `origin`, may follow from an answer that only Helm would give. */
export function mayFollowHelmsApis(chart: Chart, { file, start, via }: Origin): boolean {
  const isComputed = !via && file.lineText(file.positionAt(start).line).includes("{{");
  return (isComputed || /apiVersions\b(?!:)/i.test(file.text)) && asksWithoutAlias(chart);
}
