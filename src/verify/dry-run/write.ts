// Sends one object to the server in the way that its applier would.
import { APPLIERS, type WriteMode } from "../../appliers/appliers.js";
import { mergeThreeWay, mergeTwoWay, supportsStrategicMerge } from "../../appliers/client-side-merge.js";
import { type ApiResponse, APPLY_PATCH, type Method } from "../../cluster/api.js";
import { LAST_APPLIED } from "../../kubernetes/last-applied.js";
import { asStored } from "../../kubernetes/normalize.js";
import { Schema } from "../../kubernetes/schema.js";
import {
  isMapping,
  type Mapping,
  mappingAt,
  type Path,
  textAt,
  type Value,
  valueAt,
  without,
  withValue,
} from "../../manifest/value.js";
import { applierOf, type ApplySettings } from "../../units/apply-settings.js";
import type { Manifest } from "../../units/unit.js";
import { type DynamicClient, MAX_ATTEMPTS } from "./dynamic-client.js";
import { withIgnoredFieldsFrom } from "./ignored-fields.js";
import { dropsCount } from "./observe.js";

const VERSION = ["metadata", "resourceVersion"];

export interface Write {
  readonly manifest: Manifest;
  readonly applySettings: ApplySettings;
  /** Overrides the applier's own mode. */
  readonly mode?: WriteMode;
  readonly body: Mapping;
  readonly isDryRun: boolean;
  /** What was deployed last time, for an applier that keeps its record outside the object. */
  readonly previous?: Mapping;
  /** Live fields that kapp's default rules carry over. */
  readonly rebased?: readonly Path[];
  /** Succeed if at all possible: force a conflict, and create what an update cannot. */
  readonly force?: boolean;
}

export interface Exchange {
  readonly response: ApiResponse;
  /** The object before the write, where the write could overwrite something. */
  readonly live?: Mapping;
}

export function modeOf({ applySettings, body }: Pick<Manifest, "applySettings" | "body">): WriteMode {
  const { mode } = APPLIERS[applySettings.applier];
  if (textAt(body, "metadata", "name")) return mode;
  // kubectl refuses to patch an object without a name. An apply is sent instead, as the server refuses it likewise.
  return mode === "put" || mode === "create" ? "create" : "apply";
}

export async function send(objects: DynamicClient, write: Write): Promise<Exchange> {
  for (let attempt = 1; ; attempt++) {
    const exchange = await sendOnce(objects, write);
    // A controller wrote between the read and the write.
    const isRace =
      exchange.response.status === 409 && exchange.live && modeOf(write) !== "apply" && !hasPrecondition(write);
    if (!isRace || attempt === MAX_ATTEMPTS) return exchange;
  }
}

/** Whether the request carries the manifest's own `resourceVersion` or `uid`, which may not match the live object. */
export function hasPrecondition(write: Write): boolean {
  const mode = modeOf(write);
  const sendsOwnVersion = mode !== "put" || applierOf(write).writesWithoutReading;
  const preconditions = [["metadata", "uid"], ...(sendsOwnVersion ? [VERSION] : [])];
  return preconditions.some((path) => textAt(write.body, ...path));
}

async function sendOnce(objects: DynamicClient, write: Write): Promise<Exchange> {
  const { manifest, previous, isDryRun, force } = write;
  const { fieldManager, sendsStringDataAsData } = write.applySettings;
  const body = sendsStringDataAsData ? mappingAt(without(asStored(write.body), ["stringData"])) : write.body;
  const applier = applierOf(write);
  const merge = applier.mergeFor?.(manifest.groupKind);
  const mode = write.mode ?? modeOf(write);
  const request = (method: Method, content: Value, force?: boolean): Promise<ApiResponse> =>
    objects.request(method, manifest, {
      // Clients remove `resourceVersion` from an object that they create.
      body: method === "POST" ? without(content, VERSION) : content,
      contentType: method === "PATCH" ? APPLY_PATCH : undefined,
      query: {
        fieldManager,
        dryRun: isDryRun ? "All" : undefined,
        force: force ? "true" : undefined,
        fieldValidation: method === "PATCH" || (merge && applier.refusesUnknownFields) ? "Strict" : "Ignore",
      },
    });
  if (mode === "apply") {
    // A dropped count and `stringData` change live values without a conflict, so only a comparison shows it.
    const mayOverwrite = dropsCount(previous, body) || [previous, body].some((object) => object?.stringData);
    const live = mayOverwrite ? await objects.get(manifest) : undefined;
    return { live, response: await request("PATCH", body, force) };
  }
  if (mode === "create") return { response: await request("POST", body) };

  const read = await objects.request("GET", manifest);
  if (!read.ok && read.status !== 404) return { response: read };
  const live = read.ok && isMapping(read.body) ? read.body : undefined;
  const sent = live ? withIgnoredFieldsFrom(live, body, manifest) : body;
  if (mode === "forced-apply") return { live, response: await request("PATCH", sent, true) };
  if (applier.writesWithoutReading && !force) return { live, response: await request("PUT", body) };
  const recorded =
    mode === "patch" && merge === "last-applied"
      ? withValue(sent, LAST_APPLIED, JSON.stringify(without(sent, LAST_APPLIED)))
      : sent;
  if (!live) return { response: await request("POST", recorded) };
  return {
    live,
    response: await request(
      "PUT",
      mode === "patch" ? patched(live, recorded, write) : replaced(live, { ...write, body: sent }),
    ),
  };
}

/** Sending the merged object as an update leaves the same owners as the patch would. */
function patched(live: Mapping, next: Value, { manifest, applySettings, previous }: Write): Value {
  const { apiVersion, kind, groupKind } = manifest;
  const merge = APPLIERS[applySettings.applier].mergeFor?.(groupKind);
  // Flux's drift correction writes the unchanged fields that a two-way merge leaves out.
  if (merge === "two-way" && !applySettings.correctsDrift) return mergeTwoWay(live, previous, next);
  const schema = supportsStrategicMerge(groupKind) ? Schema.ofBuiltIn(apiVersion, kind) : undefined;
  return mergeThreeWay(live, merge === "last-applied" ? lastAppliedOf(live) : previous, next, schema);
}

function lastAppliedOf(live: Mapping): Value | undefined {
  try {
    return JSON.parse(textAt(live, ...LAST_APPLIED) ?? "null") as Value;
  } catch {
    return undefined;
  }
}

function replaced(live: Mapping, { body, rebased = [] }: Write): Value {
  return [VERSION, ...rebased].reduce<Mapping>((result, path) => {
    const value = valueAt(live, path);
    return value === undefined ? result : mappingAt(withValue(result, path, value));
  }, body);
}
