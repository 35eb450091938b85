// Creates a throwaway kind cluster for a dry run.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import * as z from "zod";
import { SetupError } from "../errors.js";
import { kindClusterOf, noteKindCluster } from "../processes/leftovers.js";
import type { ProcessGroup } from "../processes/process-group.js";
import { findProgram } from "../processes/programs.js";
import { ApiClient, type Connection, describeResponse } from "./api.js";
import { kindConfig, NODE_FOLDER } from "./kind-config.js";
import { controllersHaveWritten, isServing, startCluster } from "./life-cycle.js";
import { writeEgressBlock } from "./server-flags.js";
import type { Cluster, TargetOptions } from "./target.js";
import { parseDryRunVersion, tagOf, versionIn } from "./version.js";

const USE_LOCAL = 'use the dry run "local", which needs neither kind nor Docker';

export async function openKind(options: TargetOptions): Promise<Cluster> {
  const image = imageOf(options);
  const kind = findProgram("kind", options.env);
  if (kind === undefined) throw new SetupError(`Cannot find kind on PATH. Install it, or ${USE_LOCAL}.`);

  return startCluster(options, async (group) => {
    const kubeconfig = await createCluster(group, kind, image, options);
    const api = new ApiClient(connectionIn(kubeconfig), { signal: options.signal });
    await group.waitFor("kind's API server", () => isServing(api));
    await refuseUnpatched(api);
    // Otherwise kind's default StorageClass would be set on every PersistentVolumeClaim that names none.
    await api.request("DELETE", "/apis/storage.k8s.io/v1/storageclasses/standard");
    await group.waitFor("kind's controller manager", () => controllersHaveWritten(api));
    return { api, isThrowaway: true, hasControllers: true };
  });
}

function imageOf({ kindImage, kubernetesVersion }: TargetOptions): string | undefined {
  if (kubernetesVersion === undefined) return kindImage;
  if (kindImage !== undefined) throw new SetupError("Give kind a Kubernetes version or a node image, not both.");
  const { minor, patch } = parseDryRunVersion(kubernetesVersion);
  if (patch === undefined) {
    throw new SetupError(
      `kind's images are named by a full version, such as 1.${minor}.0. The notes of each kind release list them.`,
    );
  }
  return `kindest/node:${tagOf({ minor, patch })}`;
}

/** Returns the path of the new cluster's kubeconfig. */
async function createCluster(
  group: ProcessGroup,
  kind: string,
  image: string | undefined,
  { progress }: TargetOptions,
): Promise<string> {
  // Check the container engine through kind, which may be configured to use Podman or nerdctl.
  const engine = await group.runTool("kind", kind, ["get", "clusters"]);
  if (!engine.ok) throw new SetupError(`kind cannot reach Docker. Start Docker, or ${USE_LOCAL}.\n${engine.log}`);

  const { name, kubeconfig } = kindClusterOf(group.folder);
  const config = path.join(group.folder, "kind.yaml");
  writeFileSync(config, kindConfig(writeEgressBlock(group.folder, NODE_FOLDER), versionIn(image ?? "")?.minor));
  const flags = [`--name=${name}`, `--kubeconfig=${kubeconfig}`, `--config=${config}`];
  if (image !== undefined) flags.push(`--image=${image}`);

  progress(`Creating the kind cluster ${name}`);
  noteKindCluster(group.folder, kind);
  const { ok, log } = await group.runTool("kind", kind, ["create", "cluster", ...flags]);
  if (!ok) throw new SetupError(`kind could not create a cluster. Fix the error below, or ${USE_LOCAL}.\n${log}`);
  return kubeconfig;
}

function connectionIn(kubeconfig: string): Connection {
  const pem = z.string().transform((data) => Buffer.from(data, "base64").toString());
  const cluster = z.object({ server: z.string(), "certificate-authority-data": pem });
  const user = z.object({ "client-certificate-data": pem, "client-key-data": pem });
  const schema = z.object({ clusters: z.tuple([z.object({ cluster })]), users: z.tuple([z.object({ user })]) });
  const { clusters, users } = schema.parse(parse(readFileSync(kubeconfig, "utf8")));
  return {
    url: clusters[0].cluster.server,
    ca: clusters[0].cluster["certificate-authority-data"],
    cert: users[0].user["client-certificate-data"],
    key: users[0].user["client-key-data"],
  };
}

/**
 * Fails if kind silently skipped the kubeadm patch, which would leave a cluster that runs the manifests' Pods. One
 * patch holds all the settings, so testing one is enough: a Pod with a missing service account must be accepted.
 */
async function refuseUnpatched(api: ApiClient): Promise<void> {
  const spec = { serviceAccountName: "absent", containers: [{ name: "probe", image: "probe" }] };
  const response = await api.request("POST", "/api/v1/namespaces/default/pods", {
    query: { dryRun: "All" },
    body: { metadata: { name: "probe" }, spec },
  });
  if (response.ok) return;
  throw new SetupError(
    "kind did not apply the settings that make its cluster safe for untrusted manifests. " +
      `Choose another Kubernetes version, or ${USE_LOCAL}.\n${describeResponse(response)}`,
  );
}
