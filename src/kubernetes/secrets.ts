import { type Mapping, type Path, textAt } from "../manifest/value.js";

/** A basic-auth Secret needs only one of its two keys. Both are listed, because a fix for each would leave neither. */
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

/** Whether the field holds Helm values or Flux variables, in a HelmRelease, an Application or a Flux Kustomization. */
export function isAmongValues(field: string): boolean {
  return /^\.spec\.(?:values\b|postBuild\b|.*\.helm\b)/.test(field);
}

/**
 * Returns a Secret's field path in a form that is safe to report. A typo such as `{password:hunter2}` makes the value
 * part of the key, so a key with characters that Secrets do not allow is hidden.
 */
export function shownSecretField(field: string): string {
  const [, start = "", key = ""] = /^(\.(?:data|stringData)[.[]|\.)(.*?)\]?$/s.exec(field) ?? [];
  if (field.startsWith(".metadata") || /^[\w.-]*$/.test(key)) return field;
  return `${start}…${start.endsWith("[") ? "]" : ""}`;
}

/** Whether a key or a variable is named like something that a program stores, or encrypts its data with. */
export function namesPassword(name: string): boolean {
  return /(?:password|passwd|passphrase|(?:^|[._-])(?:pass|pwd)|encryption[._-]?key)$/i.test(name);
}
