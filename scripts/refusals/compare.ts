// Asks a server and the offline check about the same objects.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ApiClient, APPLY_PATCH } from "../../src/cluster/api.js";
import { groupBy } from "../../src/collections.js";
import { lint } from "../../src/lint.js";
import { type Mapping, textAt } from "../../src/manifest/value.js";
import type { Finding } from "../../src/report/finding.js";
import { DynamicClient } from "../../src/verify/dry-run/dynamic-client.js";
import { isServerError, messageIn } from "../../src/verify/dry-run/status-causes.js";
import type { Mutant } from "./mutations.js";

export interface Answer {
  /** `other` is a failure that lies with this cluster and not with the object, such as a missing priority class. */
  readonly verdict: "accepted" | "refused" | "other";
  readonly message: string;
}

export type Ask = (body: Mapping) => Promise<Answer>;

export interface Comparison extends Mutant, Answer {
  /** The findings that say that the server will refuse it, or that it has no name. */
  readonly findings: readonly Finding[];
}

/** Returns a function that sends an object as a dry run of `kubectl apply --server-side`, to the default namespace. */
export async function askerFor(api: ApiClient): Promise<Ask> {
  const objects = new DynamicClient(api);
  await objects.discover();
  // No pod is admitted without it, and no controller runs that would create it.
  await api.request("POST", "/api/v1/namespaces/default/serviceaccounts", { body: { metadata: { name: "default" } } });
  return async (body) => {
    const [apiVersion = "", kind = ""] = [textAt(body, "apiVersion"), textAt(body, "kind")];
    const address = { apiVersion, kind, name: textAt(body, "metadata", "name") ?? "", namespace: "default" };
    const query = { fieldManager: "kubectl", fieldValidation: "Strict", dryRun: "All" };
    // A name that cannot be part of an address is left to the server to judge, in a create.
    const response = objects.canAddress(address)
      ? await objects.request("PATCH", address, { body, query, contentType: APPLY_PATCH })
      : await objects.request("POST", address, { body, query });
    if (response.ok) return { verdict: "accepted", message: "" };
    const isOther = isServerError(response) || [403, 404, 409].includes(response.status);
    return { verdict: isOther ? "other" : "refused", message: messageIn(response) };
  };
}

/** `folder` must be empty. Each mutant gets a folder in it, so that none counts as a second declaration of another. */
export async function compare(mutants: readonly Mutant[], ask: Ask, folder: string): Promise<Comparison[]> {
  for (const [index, { body }] of mutants.entries()) {
    mkdirSync(join(folder, String(index)));
    writeFileSync(join(folder, String(index), "object.json"), JSON.stringify(body, null, 1));
  }
  const { findings } = await lint({ cwd: folder, env: process.env, paths: ["."], applier: "kubectl-ssa" });
  const byFile = groupBy(
    findings.filter(({ outcome, message }) => outcome === "rejected" || message.includes("has no `metadata.name`")),
    ({ file }) => file,
  );
  return Promise.all(
    mutants.map(async (mutant, index) => ({
      ...mutant,
      ...(await ask(mutant.body)),
      findings: byFile.get(`${index}/object.json`) ?? [],
    })),
  );
}

export function hasError({ findings }: Comparison): boolean {
  return findings.some(({ severity }) => severity === "error");
}
