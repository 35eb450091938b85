// Reads a server's refusal: which field, and why.
import type { Observation } from "../check/observation.js";
import type { ApiResponse } from "../cluster/api.js";
import { locateSpelling, spell } from "../kubernetes/field-path.js";
import { holdsPlaceholder } from "../manifest/placeholders.js";
import type { Manifest } from "../manifest/unit.js";
import { listAt, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { code } from "../words.js";

/** Refusals that come from how a cluster is set up, and so say nothing when the cluster is a throwaway. */
const SETUP_DEPENDENT = /not in the valid range|not configured on this cluster|already allocated|feature.?gate/i;

export function messageIn({ body, status }: ApiResponse): string {
  return (typeof body === "string" ? body.trim() : textAt(body as Value, "message")) || `status ${status}`;
}

export function observationsIn(response: ApiResponse, manifest: Manifest, isThrowaway: boolean): Observation[] {
  const causes = listAt(response.body as Value, "details", "causes").map((cause) => ({
    type: textAt(cause, "reason"),
    field: textAt(cause, "field") ?? "",
    reason: textAt(cause, "message") ?? "",
  }));
  const conflicts = causes.filter(({ type }) => type === "FieldManagerConflict");
  if (conflicts.length > 0) {
    return conflicts.map(({ field, reason }) => ({
      outcome: "conflict",
      manifest,
      field,
      path: locateSpelling(manifest.body, field).path,
      manager: /^conflict with "((?:[^"\\]|\\.)*)"/.exec(reason)?.[1] ?? "",
    }));
  }
  const message = messageIn(response);
  if (response.status === 404 && textAt(response.body as Value, "details", "kind") === "namespaces") {
    return [
      {
        outcome: "unknown",
        manifest,
        path: [],
        reason: `the namespace ${code(manifest.namespace)} does not exist there`,
      },
    ];
  }
  // The server adds a cause without a field to say that it skipped the remaining checks.
  const named = causes.filter(({ reason }) => !reason.includes("validation rules were not checked"));
  return (named.length > 0 ? named : faultsIn(message)).map(({ field, reason }) => {
    const spelling = field === "<nil>" ? "" : field;
    const { path, isWhole } = locate(manifest, spelling, reason);
    const told = manifest.kind === "Secret" ? withoutValues(reason) : shortened(reason);
    const suspect = isWhole || spelling === "" ? valueAt(manifest.body, path) : undefined;
    const isValueFault = !/immutable|not declared|unknown field|^Required|^Forbidden|duplicate|not found/i.test(reason);
    if (isValueFault && holdsPlaceholder(suspect))
      return { outcome: "unknown", manifest, path, reason: "it holds a placeholder for another tool" };
    if (isThrowaway && SETUP_DEPENDENT.test(reason)) {
      return {
        outcome: "unknown",
        manifest,
        path,
        reason: `the answer, ${code(told)}, depends on how a cluster is set up`,
      };
    }
    return {
      outcome: "rejected",
      manifest,
      path,
      field: spelling ? spelling.replace(/^\.?/, ".") : path.length > 0 ? spell(path) : undefined,
      reason: told,
    };
  });
}

/** Faults that the server lists only inside its message. */
export function faultsIn(message: string): { field: string; reason: string }[] {
  const typed = /^failed to create typed (?:patch|live) object \([^)]*\): (?:errors:\n)?([^]*)/.exec(message)?.[1];
  if (typed !== undefined) {
    return typed.split("\n").map((line) => {
      const [, field = "", reason = line] =
        /^\s*(\..*?): ((?:expected|field not|duplicate|element|associative)\b.*)/.exec(line) ?? [];
      return { field, reason: reason.replace(/&?(?:value\.valueUnstructured)?\{(?:Value:)?(.*)\}$/, "$1") };
    });
  }
  const unknown = Array.from(message.matchAll(/unknown field "([^"]+)"/g), ([, field = ""]) => ({
    field,
    reason: "unknown field",
  }));
  if (unknown.length > 0) return unknown;
  const field =
    /Go struct field \w*\.(\S+) of type/.exec(message)?.[1] ?? /^(metadata\.\w+) must/.exec(message)?.[1] ?? "";
  return [{ field, reason: message.replace(/^failed to convert new object .*Kind=\w+: /, "") }];
}

function locate({ body }: Manifest, spelling: string, reason: string): { path: Path; isWhole: boolean } {
  const found = locateSpelling(body, spelling);
  // A repeated entry is reported on its list, with the key in the reason.
  const key = /^duplicate entries for key (\[.*\])$/.exec(reason)?.[1];
  if (key) return locateSpelling(body, spelling + key);
  // Of a map that is refused for one key or value, point at that entry.
  const quoted = /^Invalid value: "([^"]*)"/.exec(reason)?.[1];
  const parent = valueAt(body, found.path);
  const isMap = found.isWhole && typeof parent === "object" && parent !== null;
  const entry = isMap
    ? Object.entries(parent).find((pair) => quoted !== undefined && pair.includes(quoted))
    : undefined;
  return entry ? locateSpelling(body, `${spelling}[${entry[0]}]`) : found;
}

/** The server quotes the whole of an immutable value, which buries the reason. */
function shortened(reason: string): string {
  return reason.replace(/^(Invalid value): (?:\w[\w.]*)?[[{][^]{80,}[\]}]: /, "$1: ");
}

/** Only wording that is known to quote nothing passes. */
function withoutValues(reason: string): string {
  const harmless =
    /field is immutable(?: when `immutable` is set)?|illegal base64 data|field not declared in schema|unknown field|expected \w+|Required value|must be specified for an update|must be nil|not found|Too long/;
  return harmless.exec(reason)?.[0] ?? "the value is not valid";
}
