// Finds the fields that Kubernetes' Go types leave out when they are empty. OpenAPI does not say which those are:
// `replicas: 0` is kept and `minReadySeconds: 0` is not. So Flux is given each type with all its fields empty.
import type { ApiClient } from "../../src/cluster/api.js";
import { compareText } from "../../src/collections.js";
import { hasGoType } from "../../src/kubernetes/go-types.js";
import { builtInTraits, groupKindOf } from "../../src/kubernetes/kinds.js";
import { Schema, SCHEMA_VERSION } from "../../src/kubernetes/schema.js";
import table from "../../src/kubernetes/schemas.generated.json" with { type: "json" };
import { type Mapping, mappingAt, type Path, textAt, type Value, valueAt } from "../../src/manifest/value.js";
import { diffWithFlux } from "./diff.js";

export interface OmittedFieldTable {
  kubernetesVersion: string;
  /** From a definition's name to its fields that are left out when they are empty. */
  definitions: Record<string, string[]>;
}

interface Probe {
  readonly definition: string;
  /** Where the type lies in the object. */
  readonly path: Path;
  readonly fields: readonly string[];
  readonly object: Mapping;
}

export async function probeOmittedFields(flux: string, api: ApiClient): Promise<OmittedFieldTable> {
  const probes = listProbes();
  const objects = probes.map(({ object }) => object);
  const applies = await diffWithFlux(flux, api, objects);
  const sentByName = new Map(applies.map(({ sent }) => [textAt(sent, "metadata", "name"), sent]));
  const entries = probes.map(({ definition, path, fields, object }): [string, string[]] => {
    const sent = sentByName.get(textAt(object, "metadata", "name"));
    if (!sent || MARKER in sent) throw new Error(`Flux did not decode the probe for ${definition}.`);
    return [definition, fields.filter((field) => valueAt(sent, [...path, field]) === undefined)];
  });
  const found = entries.filter(([, fields]) => fields.length > 0).sort(([a], [b]) => compareText(a, b));
  return { kubernetesVersion: SCHEMA_VERSION, definitions: Object.fromEntries(found) };
}

/** An unknown field. If Flux sends it, the object did not pass through its Go type. */
const MARKER = "notDecoded";

/** One object for each type that a manifest can hold. */
function listProbes(): Probe[] {
  const probes = new Map<string, Probe>();
  for (const key of Object.keys(table.kinds)) {
    const [apiVersion = "", kind = ""] = key.split(" ");
    const groupKind = groupKindOf(apiVersion, kind);
    const traits = builtInTraits(groupKind);
    if (!traits || !hasGoType(groupKind) || /^(?:Cluster)?Role$/.test(kind)) continue;
    const visit = (schema: Schema | undefined, path: Path): void => {
      // The object's own metadata needs a name, so that type is probed in a Pod template.
      if (!schema || path[0] === "metadata" || path[0] === "status") return;
      if (schema.type === "array") visit(schema.child(0), [...path, 0]);
      const definition = schema.definition;
      if (!definition || schema.fieldNames.length === 0 || probes.has(definition)) return;
      const empty = emptyFieldsOf(schema, path.length === 0 ? ["apiVersion", "kind"] : []);
      const metadata = { name: `probe-${probes.size}`, ...(traits.namespaced && { namespace: "default" }) };
      const content = path.reduceRight<Value>((inner, step) => (step === 0 ? [inner] : { [step]: inner }), empty);
      const object = { ...mappingAt(content), apiVersion, kind, metadata, [MARKER]: true };
      probes.set(definition, { definition, path, fields: Object.keys(empty), object });
      for (const field of schema.fieldNames) visit(schema.child(field), [...path, field]);
    };
    visit(Schema.ofBuiltIn(apiVersion, kind), []);
  }
  return [...probes.values()];
}

const EMPTY: Record<string, Value> = { string: "", integer: 0, number: 0, boolean: false, array: [], object: {} };

/** A field with a type of its own, such as a struct or a time, is skipped: Go never counts that as empty. */
function emptyFieldsOf(schema: Schema, except: readonly string[]): Mapping {
  const entries = schema.fieldNames.flatMap((field): [string, Value][] => {
    const child = schema.child(field);
    const empty = child?.definition || except.includes(field) ? undefined : EMPTY[child?.type ?? ""];
    return empty === undefined ? [] : [[field, empty]];
  });
  return Object.fromEntries(entries);
}
