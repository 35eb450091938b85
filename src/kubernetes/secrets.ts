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
