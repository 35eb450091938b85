import { writeFileSync } from "node:fs";
import path from "node:path";

/**
 * Writes a configuration that blocks the API server's outgoing calls, except to etcd, by sending them to a proxy that
 * does not exist. A manifest could otherwise make it call any address through a conversion webhook or an APIService,
 * and no flag turns those off.
 */
export function writeEgressBlock(folder: string, folderSeenByServer = folder): string {
  const transport = { uds: { udsName: `${folderSeenByServer}/egress-is-blocked` } };
  const configuration = {
    apiVersion: "apiserver.k8s.io/v1beta1",
    kind: "EgressSelectorConfiguration",
    // A call to a Service counts as `cluster`, and a call to a URL as `controlplane`.
    egressSelections: ["cluster", "controlplane"].map((name) => ({
      name,
      connection: { proxyProtocol: "HTTPConnect", transport },
    })),
  };
  const file = path.join(folder, "egress.json");
  writeFileSync(file, JSON.stringify(configuration));
  return file;
}
