// Reads settings from layers, of which the later ones win: the documents of a state, or a release and its templates.
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { type Path, textAt } from "../../manifest/value.js";

export type Layers = readonly TracedValue[];

/** helmfile's merge never lets an empty value override another. */
export function settingIn(layers: Layers, ...path: Path): TracedValue | undefined {
  return layers.map((layer) => partOf(layer, ...path)).findLast(({ value }) => value !== null && value !== "");
}

export function textIn(layers: Layers, ...path: Path): string {
  return textAt(settingIn(layers, ...path)?.value) ?? "";
}

/** Lists are joined. */
export function listIn(layers: Layers, ...path: Path): TracedValue[] {
  return layers.flatMap((layer) => itemsOf(layer, ...path));
}

export function textsIn(layers: Layers, ...path: Path): string[] {
  return listIn(layers, ...path).flatMap(({ value }) => textAt(value) ?? []);
}

export function withKeys({ value, trace }: TracedValue, isKept: (key: string) => boolean): TracedValue {
  return { value: Object.fromEntries(Object.entries(value ?? {}).filter(([key]) => isKept(key))), trace };
}
