// One deploy of one object, sent as its applier would send it.
import { APPLY_PATCH, type ApiResponse, type Method } from "../cluster/api.js";
import { APPLIERS, type WriteMode } from "../kubernetes/appliers.js";
import { Shape } from "../kubernetes/shape.js";
import type { Manifest } from "../manifest/unit.js";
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
} from "../manifest/value.js";
import type { Objects } from "./objects.js";
import { mergeThreeWay } from "./three-way.js";

const LAST_APPLIED = ["metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration"];
const VERSION = ["metadata", "resourceVersion"];
const ATTEMPTS = 5;

export interface Write {
  readonly manifest: Manifest;
  readonly body: Mapping;
  readonly isDryRun: boolean;
  /** What was deployed last time, for an applier that keeps its record outside the object. */
  readonly previous?: Mapping;
  /** Live fields that kapp's default rules carry over. */
  readonly rebased?: readonly Path[];
  /** Succeed if at all possible: force a conflict, and create what an update cannot. */
  readonly insists?: boolean;
}

export interface Exchange {
  readonly response: ApiResponse;
  /** The object before the write, for an applier that overwrites. */
  readonly live?: Mapping;
}

export function modeOf({ deployer, body }: Manifest): WriteMode {
  return textAt(body, "metadata", "name") ? APPLIERS[deployer.applier].mode : "create";
}

export async function send(objects: Objects, write: Write): Promise<Exchange> {
  for (let attempt = 1; ; attempt++) {
    const exchange = await sendOnce(objects, write);
    // A controller wrote between the read and the write.
    const isStale = exchange.response.status === 409 && exchange.live !== undefined;
    if (!isStale || attempt === ATTEMPTS) return exchange;
  }
}

async function sendOnce(objects: Objects, write: Write): Promise<Exchange> {
  const { manifest, body, isDryRun, insists } = write;
  const { applier, fieldManager } = manifest.deployer;
  const mode = modeOf(manifest);
  const request = (method: Method, content: Value, force?: boolean): Promise<ApiResponse> =>
    objects.request(method, manifest, {
      body: content,
      contentType: method === "PATCH" ? APPLY_PATCH : undefined,
      query: {
        fieldManager,
        dryRun: isDryRun ? "All" : undefined,
        force: force ? "true" : undefined,
        fieldValidation: method === "PATCH" || applier === "kubectl-client" ? "Strict" : "Ignore",
      },
    });
  if (mode === "apply") return { response: await request("PATCH", body, insists) };
  if (mode === "create") return { response: await request("POST", body) };

  const read = await objects.request("GET", manifest);
  if (!read.ok && read.status !== 404) return { response: read };
  const live = read.ok && isMapping(read.body) ? read.body : undefined;
  if (mode === "forced-apply") return { live, response: await request("PATCH", body, true) };
  if (applier === "update" && !insists) return { live, response: await request("PUT", body) };
  const recorded =
    mode === "patch" && applier !== "helm3"
      ? withValue(body, LAST_APPLIED, JSON.stringify(without(body, LAST_APPLIED)))
      : body;
  if (!live) return { response: await request("POST", recorded) };
  return {
    live,
    response: await request("PUT", mode === "patch" ? patched(live, recorded, write) : replaced(live, write)),
  };
}

/** Sending the merged object as an update leaves the same owners as the patch would. */
function patched(live: Mapping, next: Value, { manifest, previous }: Write): Value {
  const record = manifest.deployer.applier === "helm3" ? previous : lastAppliedOf(live);
  return mergeThreeWay(live, record, next, Shape.ofBuiltIn(manifest.apiVersion, manifest.kind));
}

function lastAppliedOf(live: Mapping): Value | undefined {
  try {
    return JSON.parse(textAt(live, ...LAST_APPLIED) ?? "null") as Value;
  } catch {
    return undefined;
  }
}

function replaced(live: Mapping, { body, rebased = [] }: Write): Value {
  const carried = rebased.filter((path) => valueAt(body, path) === undefined);
  return [VERSION, ...carried].reduce<Mapping>((result, path) => {
    const value = valueAt(live, path);
    return value === undefined ? result : mappingAt(withValue(result, path, value));
  }, body);
}
