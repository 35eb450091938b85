import { createHash } from "node:crypto";
import type { Finding } from "./finding.js";

export function digestOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 16);
}

/** What the finding is about, wherever it stands. Copies of an object share it, and their files tell them apart. */
export function fingerprintOf({ rule, object, field, message }: Finding): string {
  // A parser's message may count lines.
  if (!object) return digestOf([rule, message.replace(/\d+/g, "")]);
  const group = object.apiVersion.split("/").slice(0, -1);
  return digestOf([rule, group, object.kind, object.namespace, object.name, field]);
}
