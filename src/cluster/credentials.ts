import { generateKeyPairSync, randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";

export interface Credentials {
  token: string;
  tokenFile: string;
  serviceAccountKeyFile: string;
  certificateFolder: string;
  /** The API server writes this file as it starts. It also holds the CA certificate. */
  certificateFile: string;
  kubeconfig: string;
}

/** Writes an administrator's token, the key that signs service account tokens, and a kubeconfig. */
export function writeCredentials(folder: string, serverUrl: string): Credentials {
  const write = (name: string, content: string | Buffer): string => {
    const file = path.join(folder, name);
    writeFileSync(file, content, { mode: 0o600 });
    return file;
  };
  const token = randomBytes(32).toString("hex");
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const certificateFolder = path.join(folder, "certificates");
  const certificateFile = path.join(certificateFolder, "apiserver.crt");
  const name = "ssa-lint";
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server: serverUrl, "certificate-authority": certificateFile } }],
    users: [{ name, user: { token } }],
  };
  return {
    token,
    tokenFile: write("tokens.csv", `${token},admin,1,system:masters\n`),
    serviceAccountKeyFile: write("service-account.key", privateKey.export({ type: "sec1", format: "pem" })),
    certificateFolder,
    certificateFile,
    kubeconfig: write("kubeconfig", JSON.stringify(kubeconfig)),
  };
}
