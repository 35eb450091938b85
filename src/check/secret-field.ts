// A template that prints a multi-line value without quotes turns the value's later lines into keys. So a key of a rendered
// Secret can be a part of a password, and is reported only if the Secret's source has it too.
import { formatPath } from "../kubernetes/field-path.js";
import { Schema } from "../kubernetes/schema.js";
import { shownSecretField } from "../kubernetes/secrets.js";
import type { Path } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";

/** `field` is the written form of `path`. Returns it in a form that is safe to report. */
export function shownField(manifest: Manifest, path: Path, field: string): string {
  if (manifest.kind !== "Secret") return field;
  const hiddenFrom = ["plain", "stream"].includes(manifest.unit.type) ? -1 : firstKeyNotInSource(manifest, path);
  return shownSecretField(hiddenFrom < 0 ? field : `${formatPath(path.slice(0, hiddenFrom))}.…`);
}

function firstKeyNotInSource({ apiVersion, kind, unit, trace }: Manifest, path: Path): number {
  // A Kustomize patch can add a key. A chart's key can be traced to its values, which is where the secret stands.
  const origins = [trace(["kind"]), ...(unit.type === "kustomize" ? [trace(path)] : [])];
  const sources = origins.filter(({ isThirdParty, isUnreadable }) => !isThirdParty && !isUnreadable);
  const words = new Set(sources.flatMap(({ file }) => file.text.split(/[^\w./-]+/).flatMap(withPathSteps)));
  let schema = Schema.ofBuiltIn(apiVersion, kind);
  return path.findIndex((step) => {
    const isKnown = typeof step === "number" || schema?.fieldNames.includes(step) === true || words.has(step);
    schema = schema?.child(step);
    return !isKnown;
  });
}

/** A key can stand in a JSON pointer, or be the name of a generator's file. */
function withPathSteps(word: string): string[] {
  return [word, ...word.split("/")];
}
