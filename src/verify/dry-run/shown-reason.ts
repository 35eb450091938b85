// Removes secret values from a server's answer before a report quotes it.
import { inputsOfObject } from "../../manifest/inputs.js";
import { redact } from "../../manifest/redact.js";
import type { Manifest } from "../../units/unit.js";

/** From a message about a Secret's content, only known phrases are kept, because a webhook can quote any value. */
export function shownReason(reason: string, { kind, body }: Manifest, field = ""): string {
  if (kind === "Secret" && (field.includes("…") || !/^\.metadata\.(?:name|labels)\b/.test(field)))
    return SAFE_PHRASES.exec(reason)?.[0] ?? "the value is not valid";
  const { names, values } = inputsOfObject(body);
  // A Secret's value stays hidden even if one of its labels has the same text.
  return redact(shortened(reason), { names: kind === "Secret" ? [] : names, values });
}

/** The server quotes the whole of an immutable value, or a diff of it, which buries the reason. */
function shortened(reason: string): string {
  return reason.replace(/^(Invalid value): (?:\w[\w.]*)?[[{][^]{80,}[\]}]: /, "$1: ").replace(/\n[^]*/, "");
}

const SAFE_PHRASES = new RegExp(
  [
    String.raw`admission webhook "[\w.-]+" denied the request`,
    String.raw`ValidatingAdmissionPolicy '[\w.-]+' with binding '[\w.-]+' denied request`,
    String.raw`failed calling webhook "[\w.-]+"`,
    "field is immutable(?: when `immutable` is set)?",
    "field not declared in schema",
    "unknown field",
    "expected (?:string|map|list|boolean|numeric)",
    "cannot unmarshal (?:bool|number|string|array|object)",
    "illegal base64 data",
    "a valid config key must consist of alphanumeric characters, '-', '_' or '\\.'",
    "Required value",
    "must be specified for an update",
    "the object has been modified",
    "uid mismatch",
    "must be nil",
    "not found",
    "Too long",
  ].join("|"),
);
