// Some rejections name no field, or only a part of its path. This searches the object for the value that is meant.
import { childrenOf, isMapping, type Mapping, type Path, type Value } from "../../manifest/value.js";

interface Node {
  readonly path: Path;
  /** The path without list positions, as Go's decoder spells it. */
  readonly names: string;
  readonly value: Value;
}

const QUANTITY_FIELD =
  /(?:^|\.)(?:(?:limits|requests|capacity|hard|overhead)\..+|sizeLimit|divisor|averageValue|target\.value)$/;
const QUANTITY = /^[+-]?[\d.]+(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/;
const BYTES_FIELD = /^binaryData\.|\.caBundle$|^spec\.request$/;
const BASE64 = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

type Test = (node: Node, match: RegExpExecArray, root: Mapping) => boolean;

const TESTS: readonly (readonly [match: RegExp, Test])[] = [
  [/^metadata\.(\w+) must/, ({ names }, [, name = ""]) => names === `metadata.${name}`],
  [/uid mismatch|UID in precondition/, ({ names }) => names === "metadata.uid"],
  [/the object has been modified|^resourceVersion should/, ({ names }) => names === "metadata.resourceVersion"],
  [
    /quantities must match|unable to parse (?:quantity|numeric part)/,
    ({ names, value }) => QUANTITY_FIELD.test(names) && typeof value === "string" && !QUANTITY.test(value.trim()),
  ],
  [
    /illegal base64 data/,
    ({ names, value }, _, { kind }) =>
      (BYTES_FIELD.test(names) || (kind === "Secret" && names.startsWith("data."))) &&
      typeof value === "string" &&
      !BASE64.test(value.replace(/[\r\n]/g, "")),
  ],
  [
    /cannot convert float64/,
    ({ names, value }) => typeof value === "number" && !Number.isInteger(value) && !QUANTITY_FIELD.test(names),
  ],
  [/^parsing time "([^"]*)"/, ({ value }, [, text]) => value === text],
  [
    /cannot unmarshal (\w+) (?:(\S+) )?into Go struct field \w*\.(\S+) of type/,
    ({ path, names, value }, [, type, literal, field]) =>
      // The decoder names a map where it means one of its values.
      (names === field || names === `${field ?? ""}.${String(path.at(-1))}`) &&
      jsonTypeOf(value) === type &&
      (literal === undefined || Number(literal) === value),
  ],
];

export function findInvalidFields(reason: string, body: Mapping): Path[] {
  for (const [pattern, test] of TESTS) {
    const match = pattern.exec(reason);
    if (match) return nodesOf(body, [], "").flatMap((node) => (test(node, match, body) ? [node.path] : []));
  }
  return [];
}

function nodesOf(parent: Value, parentPath: Path, parentNames: string): Node[] {
  return childrenOf(parent).flatMap(([key, value]) => {
    const path = [...parentPath, key];
    const names = typeof key === "number" ? parentNames : parentNames ? `${parentNames}.${key}` : key;
    return [{ path, names, value }, ...nodesOf(value, path, names)];
  });
}

function jsonTypeOf(value: Value): string {
  if (typeof value === "boolean") return "bool";
  if (typeof value !== "object") return typeof value;
  return isMapping(value) ? "object" : Array.isArray(value) ? "array" : "null";
}
