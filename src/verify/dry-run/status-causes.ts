// Reads the Status of a rejected request, to learn which fields are at fault and why.
import type { ApiResponse } from "../../cluster/api.js";
import { compareText } from "../../collections.js";
import { formatPath, locateField } from "../../kubernetes/field-path.js";
import { LIMITS } from "../../limits.js";
import { childrenOf, listAt, type Mapping, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { Manifest } from "../../units/unit.js";
import type { ContestedField } from "../observation.js";
import { findInvalidFields } from "./invalid-fields.js";

export interface StatusCause {
  /** The field's path as the server writes it. */
  readonly field?: string;
  /** The nearest field that the manifest has. */
  readonly path: Path;
  /** The field's value, if the manifest has exactly that field. */
  readonly value?: Value;
  /** The server's message, which may quote a Secret's value. */
  readonly reason: string;
}

interface Cause {
  readonly type?: string;
  readonly field: string;
  readonly reason: string;
}

export function messageIn({ body, status }: ApiResponse): string {
  return (typeof body === "string" ? body.trim() : textAt(body as Value, "message")) || `status ${status}`;
}

/**
 * Whether the server itself failed. Status 500 alone does not tell, as an object that cannot be decoded gets it too.
 */
export function isServerError(response: ApiResponse): boolean {
  const { status } = response;
  const isAboutObject = /^failed to (?:create typed|convert new)|^resourceVersion should not|request is too large/;
  return status === 429 || (status >= 500 && !isAboutObject.test(messageIn(response)));
}

export function conflictsIn(response: ApiResponse, manifest: Manifest): ContestedField[] {
  return causesIn(response)
    .filter(({ type }) => type === "FieldManagerConflict")
    .map(({ field, reason }) => ({
      outcome: "conflict",
      manifest,
      field,
      path: locateField(manifest.body, field).path,
      manager: /^conflict with "((?:[^"\\]|\\.)*)"/.exec(reason)?.[1] ?? "",
    }));
}

export function statusCausesIn(response: ApiResponse, body: Mapping): StatusCause[] {
  // The server adds a cause without a field to say that it skipped the remaining checks.
  const listed = causesIn(response).filter(({ reason }) => !reason.includes("validation rules were not checked"));
  const causes = listed.length > 0 ? listed : causesInText(messageIn(response));
  // The server's order is random. Sorting makes the limit keep the same causes for the base and the head.
  causes.sort((a, b) => compareText(a.field, b.field));
  return causes.slice(0, LIMITS.causes).flatMap(({ field, reason }): StatusCause[] => {
    if (field !== "" && field !== "<nil>") {
      const { path, isWhole } = locate(body, field, reason);
      return [{ field: field.replace(/^\.?/, "."), path, value: isWhole ? valueAt(body, path) : undefined, reason }];
    }
    const invalidFields = findInvalidFields(reason, body).slice(0, LIMITS.causes);
    return invalidFields.length > 0
      ? invalidFields.map((path) => ({ field: formatPath(path), path, value: valueAt(body, path), reason }))
      : [{ path: [], value: body, reason }];
  });
}

function causesIn({ body }: ApiResponse): Cause[] {
  return listAt(body as Value, "details", "causes").map((cause) => ({
    type: textAt(cause, "reason"),
    field: textAt(cause, "field") ?? "",
    reason: textAt(cause, "message") ?? "",
  }));
}

const DECODING = /^(?:failed to convert new object .*Kind=\w+|\w+ in version "[^"]*" cannot be handled as a \w+): /;

function causesInText(message: string): Cause[] {
  const typed = /^failed to create typed (?:patch|live) object \([^)]*\): (?:errors:\n)?([^]*)/.exec(message)?.[1];
  if (typed !== undefined) {
    return typed.split("\n").map((line) => {
      const [, field = "", reason = line] =
        /^\s*(\..*?): ((?:expected|field not|duplicate|element|associative)\b.*)/.exec(line) ?? [];
      return { field, reason: reason.replace(/&(?:value\.valueUnstructured)?\{(?:Value:)?(.*)\}$/, "$1") };
    });
  }
  const reason = message.replace(DECODING, "");
  const unknown = reason.startsWith("strict decoding error") ? [...reason.matchAll(/unknown field "([^"]+)"/g)] : [];
  return unknown.length > 0
    ? unknown.map(([, field = ""]) => ({ field, reason: "unknown field" }))
    : [{ field: "", reason }];
}

function locate(body: Mapping, field: string, reason: string): { path: Path; isWhole: boolean } {
  // A repeated entry is reported on its list, with the key in the reason.
  const key = /^duplicate entries for key (\[.*\])$/.exec(reason)?.[1] ?? "";
  const found = locateField(body, field + key);
  // If the server rejects a map or a list for one of its keys or values, point at that entry.
  const quoted = /^Invalid value: "([^"]*)"/.exec(reason)?.[1];
  const entry =
    found.isWhole && quoted
      ? childrenOf(valueAt(body, found.path)).find((pair) => pair.some((part) => part === quoted))
      : undefined;
  return entry ? { path: [...found.path, entry[0]], isWhole: true } : found;
}
