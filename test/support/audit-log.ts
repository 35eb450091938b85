import { createFolder } from "./repo.js";

export const WRITES = ["create", "update", "patch", "delete", "deletecollection"];

/** The server's own record of the requests that match. */
export function createAuditLog(match: { users?: string[]; verbs?: string[] }) {
  const rules = [{ level: "Metadata", ...match }];
  const policy = { apiVersion: "audit.k8s.io/v1", kind: "Policy", omitStages: ["ResponseComplete"], rules };
  const folder = createFolder({ policy: JSON.stringify(policy) });
  return {
    apiServerArgs: [`--audit-policy-file=${folder.path("policy")}`, `--audit-log-path=${folder.path("log")}`],
    requests: () =>
      folder
        .read("log")
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
  };
}
