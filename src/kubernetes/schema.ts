import { lazy, memoize } from "../collections.js";
import { isMapping, listAt, type Mapping, mappingAt, textAt, type Value, valueAt } from "../manifest/value.js";
import generated from "./schemas.generated.json" with { type: "json" };

/** The built-in schemas. They are OpenAPI, except that a bare string names a type or a definition. */
const table = generated as unknown as {
  kubernetesVersion: string;
  kinds: Record<string, string>;
  definitions: Mapping;
};

export const SCHEMA_VERSION = table.kubernetesVersion;

/** The root fields that every object has, even if its CRD does not list them. */
const ROOT_FIELDS: Mapping = { apiVersion: "string", kind: "string", metadata: "meta.v1.ObjectMeta" };

/** The parts of a value's OpenAPI schema that decide how the value is merged and owned. */
export class Schema {
  private readonly schema: Mapping;
  readonly type: string | undefined;
  /** The name of a built-in type, such as `core.v1.PodSpec`. A plain string, list or map has none. */
  readonly definition: string | undefined;
  /** Cached, because the same child is looked up for every object of a kind. */
  private readonly children = new Map<string, Schema>();
  private readonly rest = lazy(() => this.wrap(this.schema.items ?? this.schema.additionalProperties));

  private constructor(
    written: Value,
    /** Whether the schema comes from a CRD, whose rules for null are stricter. */
    readonly isCustom = false,
  ) {
    const name = typeof written === "string" ? written : textAt(written, "$ref");
    const base = name === undefined || isCustom ? {} : (valueAt(table.definitions, [name]) ?? name);
    const resolved = isMapping(base) ? base : { type: base };
    this.schema = !isMapping(written) ? resolved : name === undefined ? written : { ...resolved, ...written };
    this.definition = !isCustom && name !== undefined && Object.hasOwn(table.definitions, name) ? name : undefined;
    const mixed = name === "api.resource.Quantity" ? "quantity" : "int-or-string";
    this.type = this.schema["x-kubernetes-int-or-string"] ? mixed : textAt(this.schema, "type");
  }

  private static readonly named = memoize((name: string) => new Schema(name));

  private static readonly inVersion = memoize((apiVersion: string) =>
    memoize((kind: string) => {
      const name = table.kinds[`${apiVersion} ${kind}`];
      return name === undefined ? undefined : Schema.named(name);
    }),
  );

  static ofBuiltIn(apiVersion: string, kind: string): Schema | undefined {
    return Schema.inVersion(apiVersion)(kind);
  }

  static builtInTypes(): { apiVersion: string; kind: string }[] {
    return Object.keys(table.kinds).map((type) => {
      const [apiVersion = "", kind = ""] = type.split(" ");
      return { apiVersion, kind };
    });
  }

  /** Looks up a built-in type, such as `core.v1.Container`. */
  static ofType(name: string): Schema | undefined {
    return Object.hasOwn(table.definitions, name) ? Schema.named(name) : undefined;
  }

  static ofCustom(crd: Mapping, apiVersion: string): Schema | undefined {
    const schema = valueAt(versionOf(crd, apiVersion), ["schema", "openAPIV3Schema"]);
    return isMapping(schema) ? Schema.ofSchema(schema) : undefined;
  }

  /** What is known about an object without its CRD: its metadata, which is the same in every kind. */
  static readonly ofAnyKind = lazy(
    () => new Schema({ properties: { metadata: "meta.v1.ObjectMeta" }, "x-kubernetes-preserve-unknown-fields": true }),
  );

  static ofSchema(schema: Mapping): Schema {
    return new Schema({ ...schema, "x-kubernetes-embedded-resource": true }, true);
  }

  /** Returns `undefined` if the schema does not describe the child. */
  child(step: string | number): Schema | undefined {
    if (typeof step === "number") return this.rest();
    let child = this.children.get(step);
    if (child) return child;
    const inEnvelope = this.schema["x-kubernetes-embedded-resource"] ? textAt(ROOT_FIELDS, step) : undefined;
    child = inEnvelope ? Schema.named(inEnvelope) : this.wrap(valueAt(this.schema.properties, [step]));
    if (child) this.children.set(step, child);
    return child ?? (this.schema.additionalProperties ? this.rest() : undefined);
  }

  get fieldNames(): string[] {
    return Object.keys(mappingAt(this.schema, "properties"));
  }

  /** Whether the server accepts keys that the schema does not list. */
  get isOpen(): boolean {
    const { properties, additionalProperties } = this.schema;
    return (
      Boolean(this.schema["x-kubernetes-preserve-unknown-fields"] ?? additionalProperties) || properties === undefined
    );
  }

  /** The fields that identify an item in a list of type `map`. */
  get keys(): string[] | undefined {
    return this.schema["x-kubernetes-list-type"] === "map"
      ? (listAt(this.schema, "x-kubernetes-list-map-keys") as string[])
      : undefined;
  }

  get isSet(): boolean {
    return this.schema["x-kubernetes-list-type"] === "set";
  }

  /** Whether the value is owned and replaced as a whole, instead of being merged entry by entry. */
  get isAtomic(): boolean {
    return this.type === "array" ? !this.keys && !this.isSet : this.schema["x-kubernetes-map-type"] === "atomic";
  }

  /** Whether a `self == oldSelf` validation rule makes the value immutable. */
  get isFrozen(): boolean {
    return listAt(this.schema, "x-kubernetes-validations").some((validation) =>
      /^(?:self==oldSelf|oldSelf==self)$/.test(textAt(validation, "rule")?.replace(/\s/g, "") ?? ""),
    );
  }

  /** The values that a built-in field's OpenAPI lists. The server does not enforce every such list. */
  get choices(): readonly Value[] | undefined {
    return Array.isArray(this.schema.enum) ? this.schema.enum : undefined;
  }

  get default(): Value | undefined {
    return this.schema.default;
  }

  has(trait: "nullable" | "retainKeys" | "x-kubernetes-preserve-unknown-fields"): boolean {
    return this.schema[trait] === true;
  }

  /** Returns the key of an item in this list, with defaults filled in. */
  keyOf(item: Value): Mapping | undefined {
    const entries = this.keys?.toSorted().flatMap((name): [string, Value][] => {
      const value = valueAt(item, [name]) ?? this.child(0)?.child(name)?.default;
      return value === undefined ? [] : [[name, value]];
    });
    return entries && Object.fromEntries(entries);
  }

  private wrap(schema: Value | undefined): Schema | undefined {
    if (typeof schema === "string" && !this.isCustom) return Schema.named(schema);
    return isMapping(schema) ? new Schema(schema, this.isCustom) : undefined;
  }
}

export function versionOf(crd: Mapping, apiVersion: string): Value | undefined {
  return listAt(crd, "spec", "versions").find((version) => textAt(version, "name") === apiVersion.split("/").at(-1));
}

/** The OpenAPI type of a value. */
export function typeOf(value: Value): string {
  return Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;
}

export function fitsType(actual: string, wanted: string): boolean {
  const isNumeric = actual === "integer" || actual === "number";
  return (
    actual === wanted ||
    (wanted === "number" && isNumeric) ||
    (wanted === "int-or-string" && (actual === "integer" || actual === "string")) ||
    (wanted === "quantity" && (isNumeric || actual === "string"))
  );
}
