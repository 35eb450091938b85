// Deploys the two sides of a change with real Helm, and tells what became of the objects.
import type { TestCluster } from "./cluster.js";
import { shell } from "./dry-run.js";
import { createFolder, type Files } from "./repo.js";

interface LiveObject {
  uid: string;
  content: string;
}

/** The objects of these resources in a namespace, by `Kind/name`. */
export async function liveObjects(server: TestCluster, namespace: string, resources: string) {
  const { stdout } = await server.kubectl(["get", resources, "-n", namespace, "-o", "json"]);
  return new Map<string, LiveObject>(
    JSON.parse(stdout)
      // A claim's finalizer keeps it until a controller lets it go.
      .items.filter(({ metadata }) => !metadata.deletionTimestamp)
      .map(({ kind, metadata, spec, data }) => [
        `${kind}/${metadata.name}`,
        { uid: metadata.uid, content: JSON.stringify([metadata.labels?.tier, spec, data]) },
      ]),
  );
}

/** Runs `helm upgrade --install` on these files, and gives Helm's error, or an empty text if it worked. */
export function helmDeploy(server: TestCluster, namespace: string, files: Files, flags = ""): Promise<string> {
  const present = Object.fromEntries(Object.entries(files).filter(([, text]) => text !== null));
  const command = `helm upgrade --install demo ./chart -n ${namespace} --create-namespace --timeout 3s ${flags}`;
  return shell(server, createFolder(present), `${command} 2>&1 >/dev/null && echo -n || true`);
}
