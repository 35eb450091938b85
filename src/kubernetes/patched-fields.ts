// The fields of an object to which a patch gives a value.
import {
  childrenOf,
  isMapping,
  isSameValue,
  listAt,
  type Path,
  textAt,
  type Value,
  valueAt,
} from "../manifest/value.js";
import type { Schema } from "./schema.js";

export interface PatchedField {
  readonly path: Path;
  readonly value: Value;
}

/** A field that the patch removes is left out. Nobody owns it afterwards, so the next apply simply sets it again. */
export function patchedFieldsOf(
  body: Value,
  patch: Value,
  schema: Schema | undefined,
  isStrategic: boolean,
): PatchedField[] {
  const merged = (path: Path, value: Value | undefined, mergesLists: boolean): PatchedField[] => {
    if (value == null) return [];
    if (isMapping(value))
      return childrenOf(value).flatMap(([key, child]) => merged([...path, key], child, mergesLists));
    const list = schemaAt(schema, path);
    if (!Array.isArray(value) || !list?.keys || !mergesLists) return [{ path, value }];
    return value.flatMap((item) => {
      const index = listAt(body, ...path).findIndex((own) => isSameValue(list.keyOf(own), list.keyOf(item)));
      return index < 0 ? [] : merged([...path, index], item, true);
    });
  };
  if (!Array.isArray(patch)) return isMapping(patch) ? merged([], patch, isStrategic) : [];
  return patch.flatMap((operation) => {
    const [op, pointer = ""] = [textAt(operation, "op"), textAt(operation, "path")];
    if (op !== "add" && op !== "replace") return [];
    const [path, value] = [pathOfPointer(body, pointer), valueAt(operation, ["value"]) ?? null];
    const parent = path.slice(0, -1);
    if (op === "replace" || !Array.isArray(valueAt(body, parent))) return merged(path, value, true);
    // A new item takes nothing from the other items' owner, unless the list is owned as a whole.
    const isShared = schemaAt(schema, parent)?.isAtomic === false;
    return isShared ? [] : [{ path: parent, value: [...listAt(body, ...parent), value] }];
  });
}

/** Whoever changes a part of an atomic list or map owns all of it. */
export function ownedFieldOf(path: Path, schema: Schema | undefined): Path {
  const depth = path.findIndex((_, index) => schemaAt(schema, path.slice(0, index))?.isAtomic);
  return depth < 0 ? path : path.slice(0, depth);
}

function schemaAt(root: Schema | undefined, path: Path): Schema | undefined {
  return path.reduce((schema, step) => schema?.child(step), root);
}

function pathOfPointer(body: Value, pointer: string): Path {
  const path: (string | number)[] = [];
  for (const step of pointer.split("/").slice(1))
    path.push(Array.isArray(valueAt(body, path)) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return path;
}
