import { type Mapping, type Path, textAt } from "../manifest/value.js";

/** A basic-auth Secret needs only one of its two, but deleting each in turn would leave none. */
const REQUIRED_KEYS = new Map([
  ["kubernetes.io/tls", ["tls.crt", "tls.key"]],
  ["kubernetes.io/dockerconfigjson", [".dockerconfigjson"]],
  ["kubernetes.io/dockercfg", [".dockercfg"]],
  ["kubernetes.io/ssh-auth", ["ssh-privatekey"]],
  ["kubernetes.io/basic-auth", ["username", "password"]],
]);

/** Whether the server refuses a Secret of this type without the key. */
export function isRequiredSecretKey(body: Mapping, [root, key]: Path): boolean {
  const required = REQUIRED_KEYS.get(textAt(body, "type") ?? "") ?? [];
  return body.kind === "Secret" && (root === "data" || root === "stringData") && required.includes(String(key));
}

/** Whether a field holds a chart's values or a variable of Flux, in a HelmRelease, an Application or a Kustomization. */
export function isAmongValues(field: string): boolean {
  return /^\.spec\.(?:values\b|postBuild\b|.*\.helm\b)/.test(field);
}

/**
 * A Secret's field as a report may spell it. A slip such as `{password:hunter2}` makes the value part of a key, so a
 * key is left out if no Secret may have it.
 */
export function shownSecretField(field: string): string {
  const [, start = "", key = ""] = /^(\.(?:data|stringData)[.[]|\.)(.*?)\]?$/s.exec(field) ?? [];
  if (field.startsWith(".metadata") || /^[\w.-]*$/.test(key)) return field;
  return `${start}…${start.endsWith("[") ? "]" : ""}`;
}
