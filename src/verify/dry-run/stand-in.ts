// A stand-in makes the write that a rule describes, for a controller that is not running or has no reason to act yet.
import { rootCertificates } from "node:tls";
import { MERGE_PATCH } from "../../cluster/api.js";
import { formatPath, pathOf } from "../../kubernetes/field-path.js";
import { isMapping, isSameValue, mappingAt, type Value, valueAt, withValue } from "../../manifest/value.js";
import type { Claim } from "../../rules/claims.js";
import { evaluate, holds } from "../../rules/expression.js";
import { applierOf } from "../../units/apply-settings.js";
import { fieldOf } from "../../units/unit.js";
import { type DynamicClient, MAX_ATTEMPTS } from "./dynamic-client.js";
import { fieldsOfOthers } from "./observe.js";
import { sanitize } from "./sanitize.js";

/** A real certificate in base64 is valid as text, as bytes, and where the server insists on PEM. */
const CERTIFICATES = rootCertificates.slice(0, 2).map((pem) => Buffer.from(pem).toString("base64"));

/** Valid as a name, as a label's value and as base64. */
const WORD = "standin1";

export function managerOf({ manager }: Claim): string {
  return manager ?? "stand-in";
}

/** Resolves to whether a write was made. */
export async function standIn(objects: DynamicClient, claim: Claim): Promise<boolean> {
  const { spec, bindings } = claim;
  // A stand-in owns what it writes, so it cannot play a write that leaves no owner. An expected reset needs no proof.
  const isExpected = applierOf(claim.target).mode === "apply" ? undefined : spec.expectsReset;
  const reasonsToSkip = [spec.unless, spec.leavesNoOwner, isExpected];
  if (reasonsToSkip.some((condition) => condition && holds(condition, bindings))) return false;
  for (const value of candidatesFor(claim)) {
    const status = await write(objects, claim, value);
    if (status !== 400 && status !== 422) return status === 200;
  }
  return false;
}

/**
 * Returns the server's status, or `undefined` if the object is gone or another manager has written the field already.
 */
async function write(objects: DynamicClient, claim: Claim, value: Value): Promise<number | undefined> {
  const { spec, target } = claim;
  const field = fieldOf(target, claim.path[0] === "stringData" ? ["data", ...claim.path.slice(1)] : claim.path);
  const options = { query: { fieldManager: managerOf(claim) }, subresource: spec.subresource };
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const live = await objects.get(target);
    if (!live) return undefined;
    const path = pathOf(live, field);
    const isTaken = fieldsOfOthers(live, target).some((other) => formatPath(other.field) === formatPath(field));
    if (isTaken && !isSameValue(valueAt(live, path), valueAt(target.body, claim.path))) return undefined;
    // The value is sanitized too, because a custom rule can come from the pull request.
    const body = sanitize(target.groupKind, mappingAt(withValue(live, path, value)));
    const { status } = await (spec.subresource === "scale"
      ? objects.request("PATCH", target, { ...options, contentType: MERGE_PATCH, body: { spec: { replicas: value } } })
      : objects.request("PUT", target, { ...options, body }));
    if (status !== 409) return status;
  }
  return undefined;
}

/** Unless the rule says what the controller writes, any other value of the same type that the server takes will do. */
export function candidatesFor({ spec, bindings }: Claim): Value[] {
  const written = spec.writes === undefined ? undefined : evaluate(spec.writes, bindings);
  // CEL's integers are BigInts, which JSON cannot hold.
  const plain = (_: string, part: unknown): unknown => (typeof part === "bigint" ? Number(part) : part);
  if (written !== undefined) return [JSON.parse(JSON.stringify(written, plain)) as Value];
  const value = bindings.value as Value;
  if (typeof value === "number") return [value + 1];
  if (typeof value === "boolean") return [!value];
  if (Array.isArray(value)) return [...value.slice(0, 1), WORD, { name: WORD }].map((item) => [...value, item]);
  if (isMapping(value)) return [{ ...value, [WORD]: WORD }];
  return [...CERTIFICATES, WORD].filter((text) => text !== value);
}
