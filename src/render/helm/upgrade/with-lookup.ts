// Runs `helm template` against the lookup server, so that `lookup` finds what a release has installed.
import { fullVersionOf } from "../../../kubernetes/api-versions.js";
import { Schema } from "../../../kubernetes/schema.js";
import { type Mapping, textAt } from "../../../manifest/value.js";
import type { Sandbox } from "../../../run/sandbox.js";
import { helmOf, type Release } from "../command.js";
import { liveObjectOf } from "./live-object.js";
import { type ServedType, withLookupServer } from "./lookup-server.js";

export interface Cluster {
  readonly release: Release;
  /** What the install printed. */
  readonly installed: readonly Mapping[];
  /** Helm 4 refuses to print a kind that the server lacks, so the lookup server serves the kinds of these objects too. */
  readonly printed: readonly Mapping[];
  readonly lookedUp: readonly ServedType[];
  readonly onMiss?: () => void;
}

/** Helm 3.13 is the first to take these. Helm 3 keeps its own `.Capabilities`, and Helm 4 asks the server. */
const FLAGS = ["--dry-run=server", "--disable-openapi-validation"];

/** `args` are those of a `helm template` without a cluster. */
export function runWithLookup(args: readonly string[], cluster: Cluster, sandbox: Sandbox): Promise<string> {
  const { release, installed, printed, lookedUp, onMiss } = cluster;
  const apis = args.flatMap((arg) => {
    const [, apiVersion, kind] = /^--api-versions=(.*?)(?:\/([A-Z]\w*))?$/.exec(arg) ?? [];
    return apiVersion ? { apiVersion, kind } : [];
  });
  const own = [...installed, ...printed].map((object) => ({
    apiVersion: textAt(object, "apiVersion") ?? "",
    kind: textAt(object, "kind"),
  }));
  const contents = {
    kubeVersion: release.kubeVersion ?? fullVersionOf(sandbox.clusterVersion),
    types: [...Schema.builtInTypes(), ...apis, ...own],
    unlistedTypes: lookedUp,
    onMiss,
    objects: installed.filter(outlastsInstall).map((object) => liveObjectOf(object, release)),
  };
  // The sandbox gives Helm no kubeconfig, so this is the only server that it knows. Helm would cache the server's
  // answers in the user's home. With a file in place of the cache's folder, it caches nothing.
  const noCache = sandbox.write(sandbox.reserve(), "");
  return withLookupServer(contents, (url) =>
    sandbox.run(helmOf(sandbox), args.toSpliced(1, 0, ...FLAGS), { HELM_KUBEAPISERVER: url, KUBECACHEDIR: noCache }),
  );
}

function outlastsInstall(object: Mapping): boolean {
  const [hook, policy] = ["helm.sh/hook", "helm.sh/hook-delete-policy"].map((key) =>
    textAt(object, "metadata", "annotations", key),
  );
  return hook === undefined || (hook.includes("-install") && !policy?.includes("hook-succeeded"));
}
