import { createHash } from "node:crypto";
import type { Finding } from "./finding.js";

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

/** Identifies a finding across commits, whatever its file and line. Copies of an object in several files share it. */
export function fingerprintOf({ rule, object, field, message }: Finding): string {
  // A parser's message may contain line numbers, which change with unrelated edits.
  if (!object) return digestOf([rule, message.replace(/\d+/g, "")]);
  const group = object.apiVersion.split("/").slice(0, -1);
  return digestOf([rule, group, object.kind, object.namespace, object.name, field]);
}
