// Makes a claim's write for a controller that is not running, or has no cause to act yet.
import { rootCertificates } from "node:tls";
import { MERGE_PATCH } from "../cluster/api.js";
import { pathOf, spell } from "../kubernetes/field-path.js";
import { fieldOf } from "../manifest/unit.js";
import { isSameValue, type Value, valueAt, withValue } from "../manifest/value.js";
import type { Claim } from "../rules/claims.js";
import { evaluate, holds } from "../rules/expression.js";
import type { Objects } from "./objects.js";
import { fieldsOfOthers } from "./observe.js";

const ATTEMPTS = 5;

/** Resolves to whether a write was made. */
export async function standIn(objects: Objects, claim: Claim): Promise<boolean> {
  const { spec, target, bindings } = claim;
  if (spec.unless && holds(spec.unless, bindings)) return false;
  const field = fieldOf(target, claim.path);
  const value = valueToWrite(claim);
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const live = await objects.get(target);
    if (!live) return false;
    const path = pathOf(live, field);
    const isTaken = fieldsOfOthers(live, target).some((other) => spell(other.field) === spell(field));
    if (isTaken && !isSameValue(valueAt(live, path), valueAt(target.body, claim.path))) return false;
    const options = { query: { fieldManager: spec.manager }, subresource: spec.subresource };
    const { ok, status } = await (spec.subresource === "scale"
      ? objects.request("PATCH", target, { ...options, contentType: MERGE_PATCH, body: { spec: { replicas: value } } })
      : objects.request("PUT", target, { ...options, body: withValue(live, path, value) }));
    if (status !== 409) return ok;
  }
  return false;
}

/** Unless the rule says what the controller writes, any other value of the same type will do. */
function valueToWrite({ spec, bindings }: Claim): Value {
  const written = spec.writes === undefined ? undefined : evaluate(spec.writes, bindings);
  // CEL's integers are big ones.
  if (written !== undefined)
    return JSON.parse(
      JSON.stringify(written, (_, part: unknown) => (typeof part === "bigint" ? Number(part) : part)),
    ) as Value;
  const { value } = bindings;
  if (typeof value === "number") return value + 1;
  if (typeof value === "boolean") return !value;
  // A real certificate in base64 is valid as text, as bytes, and where the server insists on PEM.
  return (
    rootCertificates
      .slice(0, 2)
      .map((pem) => Buffer.from(pem).toString("base64"))
      .find((text) => text !== value) ?? ""
  );
}
