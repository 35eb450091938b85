// What an object loses when a program decodes it into its Go type and encodes it again.
import { isPlaceholder, standsFor } from "../manifest/placeholders.js";
import { childrenOf, isTruthy, type Mapping, type Path, type Value } from "../manifest/value.js";
import { API_SERVICE, builtInTraits, CRD } from "./kinds.js";
import omitted from "./omitted-fields.generated.json" with { type: "json" };
import { fitsType, type Schema, typeOf } from "./schema.js";

const OMITTED_WHEN_EMPTY: Partial<Record<string, readonly string[]>> = omitted.definitions;

export interface RoundTrip {
  /** It is the given object itself if nothing is lost. */
  readonly body: Mapping;
  /** The fields that were lost because the type does not have them. */
  readonly unknownFields: readonly Path[];
}

/** Whether client-go has a type for the kind. Those of CRDs and APIServices are in other Go modules. */
export function hasGoType(groupKind: string): boolean {
  return builtInTraits(groupKind) !== undefined && groupKind !== CRD && groupKind !== API_SERVICE;
}

/**
 * Drops unknown fields, null fields, and the empty values that Go omits. Returns undefined if a value has the wrong
 * type, because decoding then fails. Go also adds empty values, such as `resources: {}`, which are not added here.
 */
export function throughGoType(body: Mapping, root: Schema): RoundTrip | undefined {
  const unknownFields: Path[] = [];
  const wrongTypes: Value[] = [];
  const path: (string | number)[] = [];

  function convert(value: Value, schema: Schema): Value {
    const { type } = schema;
    if (value === null) return value;
    if (type && !fitsType(typeOf(value), type)) {
      if (!standsFor(value, type)) wrongTypes.push(value);
      return value;
    }
    if (typeof value !== "object") return value;
    const children = childrenOf(value);
    const kept: typeof children = [];
    for (const [step, child] of children) {
      path.push(step);
      const converted = convertChild(child, step, schema);
      path.pop();
      if (converted !== undefined) kept.push([step, converted]);
    }
    if (kept.length === children.length && kept.every(([, child], index) => child === children[index]?.[1]))
      return value;
    return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
  }

  function convertChild(value: Value, step: string | number, parent: Schema): Value | undefined {
    const schema = parent.child(step);
    if (typeof step === "number" || parent.isOpen) {
      // An item of a list or a map is never dropped. A null one becomes the empty value of its type.
      if (value === null && schema?.type === "string") return "";
      if (value === null && schema?.definition && schema.type === "object" && isOptionalReference(schema)) return {};
      return schema ? convert(value, schema) : value;
    }
    // Another tool still has to replace such a key, or it is a directive of a patch.
    if (!schema && (isPlaceholder(step) || step.startsWith("$"))) return value;
    if (value === null) return undefined;
    if (!schema) {
      unknownFields.push([...path]);
      return undefined;
    }
    const converted = convert(value, schema);
    return !isTruthy(converted) && OMITTED_WHEN_EMPTY[parent.definition ?? ""]?.includes(step) ? undefined : converted;
  }

  const converted = convert(body, root) as Mapping;
  return wrongTypes.length > 0 ? undefined : { body: converted, unknownFields };
}

/**
 * The server accepts an empty item of this type, as in `imagePullSecrets`. A null item of another type is left as it is,
 * so that it is reported as a null: the server refuses its empty value too.
 */
function isOptionalReference({ definition }: Schema): boolean {
  return definition === "core.v1.LocalObjectReference";
}
