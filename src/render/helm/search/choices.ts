// Proposes what to set a value to: what a comment gives as an example, what the schema allows, or something made up
// to fit the way in which the templates use it.
import { groupBy, lazy, memoize } from "../../../collections.js";
import { tracedValueIn } from "../../../manifest/traced-value.js";
import {
  childrenOf,
  isMapping,
  isTruthy,
  listAt,
  type Mapping,
  type Path,
  startsWith,
  textAt,
  type Value,
  valueAt,
} from "../../../manifest/value.js";
import { textOf } from "../../files.js";
import { MADE_UP, type ValueSetting } from "../../trial.js";
import { type Chart, withSubcharts } from "../chart.js";
import { defaultsOf, effectiveValues } from "../values.js";
import { examplesIn } from "./examples.js";
import { FLAGS, ITEM } from "./expression.js";
import type { Use } from "./outline.js";

type Shape = "boolean" | "number" | "string" | "list" | "map";

const TESTS = /^(?:if|with|and|or|not|isSet|ternary|kindIs|typeIs|kindOf|typeOf|dict|list)$/;
const MAP_NAME =
  /(?:annotations|labels|selector|resources|limits|requests|context|affinity|config|strategy|probe|hooks)$/i;
const NUMBER_NAME =
  /(?:port|replicas|count|seconds|limit|percentage|threshold|number|weight|^min|^max)$|^m(?:in|ax)[A-Z]/i;
const SECRET_NAME = /(?:password|token|secret|key|credentials?)$/i;
const MAX_DEPTH = 5;

/** A tree of the paths that the templates read. */
interface Usage {
  readonly uses: Use[];
  readonly members: Map<string | number, Usage>;
}

export class Choices {
  private readonly usage: Usage = { uses: [], members: new Map() };
  private readonly defaults: Mapping;

  constructor(
    private readonly chart: Chart,
    uses: readonly Use[],
  ) {
    this.defaults = effectiveValues(defaultsOf(chart));
    for (const use of uses) {
      let node = this.usage;
      for (const step of use.path) {
        const member = node.members.get(step) ?? { uses: [], members: new Map() };
        node.members.set(step, member);
        node = member;
      }
      node.uses.push(use);
    }
  }

  settingOf(path: Path, value: Value, source: ValueSetting["source"]): ValueSetting {
    const isDeclared = valueAt(this.defaults, path) !== undefined;
    return { path, value, source: path[0] === FLAGS ? "cluster" : source, isDeclared };
  }

  /** Whether the key is missing from a map that has other defaults, and from the comments and the schema too. */
  isUnheardOf(path: Path): boolean {
    const files = this.members().flatMap(({ chart }) => chart.files.get("values.yaml") ?? []);
    return (
      isTruthy(valueAt(this.defaults, path.slice(0, -1))) &&
      this.schemaOf(path) === undefined &&
      !files.some((file) => textOf(file).includes(String(path.at(-1))))
    );
  }

  /** The values that are not empty, the best first. */
  truthy(path: Path, current: Value): ValueSetting[] {
    const [shape = "string", ...others] = new Set([...this.shapesOf(path, current), ...this.testedShapesOf(path)]);
    if (shape === "boolean") return [this.settingOf(path, true, "switch")];
    const examples = this.examplesOf(path).filter(
      (value) => shapeOf(value) === shape || others.includes(shapeOf(value)),
    );
    return [
      ...examples.slice(0, 1).map((value) => this.settingOf(path, value, "example")),
      ...this.words(path)
        .slice(0, 1)
        .map((word) => this.settingOf(path, word, "switch")),
      ...[shape, ...others].map((each) => this.madeUp(path, each)),
    ];
  }

  falsy(path: Path, current: Value): ValueSetting[] {
    const empty = { boolean: false, number: 0, string: "", list: [], map: null }[shapeOf(current)];
    return [this.settingOf(path, empty, typeof empty === "boolean" ? "switch" : "emptied")];
  }

  /** A value of each type, for a condition that tests the type. */
  ofEachType(path: Path): ValueSetting[] {
    return (["string", "map", "list", "boolean", "number"] as const).map((shape) => this.madeUp(path, shape));
  }

  /** The words that the schema allows, or else those that the templates compare the value with. */
  words(path: Path): string[] {
    const allowed = listAt(this.schemaOf(path), "enum");
    const compared = this.usesOf(path)
      .flatMap(({ by, beside }) => (by === "eq" || by === "ne" ? beside : []))
      .flatMap((other) => (other.type === "literal" ? [other.value] : []));
    return [...new Set((allowed.length > 0 ? allowed : compared).flatMap((word) => textAt(word) || []))];
  }

  private madeUp(path: Path, shape: Shape): ValueSetting {
    return this.settingOf(path, this.invent(path, shape, 0), "madeUp");
  }

  private invent(path: Path, shape: Shape | undefined, depth: number): Value {
    const inner = (step: string | number): Value =>
      this.invent([...path, step], depth < MAX_DEPTH ? this.shapesOf([...path, step], null)[0] : "string", depth + 1);
    // Two lists that are printed one after the other must not get items of the same name.
    const word =
      `${MADE_UP.word}-${path.findLast((step) => typeof step === "string" && !step.includes(MADE_UP.word)) ?? ""}`
        .toLowerCase()
        .replace(/[^a-z\d-]/g, "");
    if (shape === "boolean") return true;
    if (shape === "number") return MADE_UP.number;
    if (shape === "list") return [inner(0)];
    if (shape !== "map") return listAt(this.schemaOf(path), "enum").find(isTruthy) ?? word;
    // A member that the templates test for is optional, and gets a turn of its own.
    const named = this.usagesOf(path).flatMap(({ members }) =>
      [...members].filter(([step]) => typeof step === "string"),
    );
    const needed = named.filter(([, { uses }]) => !uses.some(({ by }) => TESTS.test(by))).map(([step]) => step);
    const required = listAt(this.schemaOf(path), "required").flatMap((key) => textAt(key) ?? []);
    const keys = [...required, ...needed];
    return Object.fromEntries((keys.length > 0 ? keys : [named[0]?.[0] ?? word]).map((key) => [key, inner(key)]));
  }

  /** The types that a value may have, the likeliest first. */
  private shapesOf(path: Path, current: Value): Shape[] {
    const known = current ?? valueAt(this.defaults, path) ?? null;
    const name = String(path.at(-1));
    const isUsed = (pattern: RegExp): boolean => this.usesOf(path).some(({ by }) => pattern.test(by));
    if (known === "" && NUMBER_NAME.test(name) && !isUsed(/^(?:tpl|eq|ne|b64enc)$/)) return ["number", "string"];
    if (known !== null) return [shapeOf(known)];
    const type = valueAt(this.schemaOf(path), ["type"]);
    const declared = [type].flat().flatMap((each) => SHAPE_OF_TYPE[textAt(each) ?? ""] ?? []);
    if (declared.length > 0) return declared;
    const members = this.usagesOf(path).flatMap((usage) => [...usage.members.keys()]);
    if (members.some((step) => typeof step === "string")) return ["map"];
    if (isUsed(/^(?:rangeKeys|keys|omit|pick|merge)$/)) return ["map", "list"];
    if (members.length > 0 || isUsed(/^(?:range|join|has|concat)$/)) return ["list", "map"];
    const isItem = typeof path.at(-1) === "number";
    if (isUsed(/^toYaml$/))
      return name.endsWith("s") && !MAP_NAME.test(name) ? ["list", "map", "string"] : ["map", "list", "string"];
    if (isItem && this.usesOf(path).length === 0)
      return this.usesOf(path.slice(0, -1)).some(({ by }) => by === "toYaml") ? ["map", "string"] : ["string", "map"];
    if (name === "cpu" || name === "memory") return ["number", "string"];
    const isOnlyTested = this.usesOf(path).length > 0 && this.usesOf(path).every(({ by }) => TESTS.test(by));
    if (isOnlyTested || /^(?:enabled?|create)$/.test(name) || path[0] === FLAGS) return ["boolean"];
    return NUMBER_NAME.test(name) || isUsed(/^(?:int|[lg][te])$/) ? ["number", "string"] : ["string", "number"];
  }

  /** Some charts take either a map or a list, and test which it is. */
  private testedShapesOf(path: Path): Shape[] {
    const kinds = this.usesOf(path).flatMap(({ by, beside: [kind] }) =>
      by === "kindIs" && kind?.type === "literal" ? [kind.value] : [],
    );
    return [...(kinds.includes("map") ? ["map" as const] : []), ...(kinds.includes("slice") ? ["list" as const] : [])];
  }

  private usagesOf(path: Path): Usage[] {
    return path.reduce(
      (usages, step) => usages.flatMap(({ members }) => [members.get(step) ?? [], members.get(ITEM) ?? []].flat()),
      [this.usage],
    );
  }

  private usesOf(path: Path): Use[] {
    return this.usagesOf(path).flatMap(({ uses }) => uses);
  }

  private schemaOf(path: Path): Value | undefined {
    const owner = this.members().findLast(
      ({ chart, prefix }) => startsWith(path, prefix) && chart.files.has("values.schema.json"),
    );
    const file = owner?.chart.files.get("values.schema.json");
    if (!owner || !file) return undefined;
    const root = tracedValueIn(file).value;
    const resolved = (schema: Value | undefined): Value | undefined => {
      const reference = textAt(schema, "$ref");
      return reference?.startsWith("#/") ? valueAt(root, reference.slice(2).split("/")) : schema;
    };
    return path
      .slice(owner.prefix.length)
      .reduce(
        (schema, step) =>
          resolved(
            typeof step === "number"
              ? valueAt(schema, ["items"])
              : (valueAt(schema, ["properties", step]) ?? valueAt(schema, ["additionalProperties"])),
          ),
        resolved(root),
      );
  }

  private examplesOf(path: Path): Value[] {
    return this.parsedExamples(path.join("\n"));
  }

  private readonly members = lazy(() => withSubcharts(this.chart));

  private readonly examples = lazy(() =>
    groupBy(
      this.members().flatMap(({ chart, prefix }) => {
        const file = chart.files.get("values.yaml");
        return file ? examplesIn(file).map(({ path, value }) => ({ path: [...prefix, ...path], value })) : [];
      }),
      ({ path }) => path.join("\n"),
    ),
  );

  // A finding prints the values that show it, and someone may have commented out a real password.
  private readonly parsedExamples = memoize((key: string): Value[] =>
    (this.examples().get(key) ?? [])
      .map(({ value }) => value() ?? null)
      .filter((value) => isTruthy(value) && !holdsSecret(key, value)),
  );
}

const SHAPE_OF_TYPE: Readonly<Record<string, Shape>> = {
  boolean: "boolean",
  integer: "number",
  number: "number",
  string: "string",
  array: "list",
  object: "map",
};

function shapeOf(value: Value): Shape {
  if (typeof value === "object") return Array.isArray(value) ? "list" : "map";
  return typeof value as Shape;
}

function holdsSecret(name: string, value: Value): boolean {
  if (typeof value !== "object") return name !== "key" && SECRET_NAME.test(name);
  const variable = isMapping(value) ? textAt(value, "name") : undefined;
  return childrenOf(value).some(([key, child]) =>
    holdsSecret(key === "value" && variable ? variable : String(key), child),
  );
}
