import type { LintRequest } from "../../src/lint.js";
import { lintIn } from "./cli.js";
import { createChange, createFolder } from "./repo.js";

export function configMap(data: string, metadata = "{name: web}"): string {
  return `apiVersion: v1\nkind: ConfigMap\nmetadata: ${metadata}\ndata: ${data}\n`;
}

/** Checks a.yaml against a snapshot, as a change if there is a `before`. */
export function checkAgainst(
  snapshot: string,
  manifests: string,
  { before, ...request }: Partial<LintRequest> & { before?: string } = {},
) {
  const files = { "a.yaml": manifests, "live.yaml": snapshot };
  return before === undefined
    ? lintIn(createFolder(files), { snapshot: "live.yaml", ...request })
    : lintIn(createChange({ "a.yaml": before }, files), { snapshot: "live.yaml", base: "main", ...request });
}

/** "error field-conflict .spec.replicas kubectl" for each finding. */
export function summariesOf({ findings }): string[] {
  return findings.map(({ severity, rule, field, manager, isNew }) =>
    [severity, rule, field, manager, !isNew && "(old)"].filter(Boolean).join(" "),
  );
}
