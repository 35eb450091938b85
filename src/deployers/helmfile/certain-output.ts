// A placeholder is a text that is not empty, so it switches on whatever a chart makes depend on it. The chart is
// therefore rendered with other values in its place too, and what depends on the choice is taken out.
import { groupBy } from "../../collections.js";
import {
  childrenOf,
  isMapping,
  isSameValue,
  type Path,
  mappingAt,
  textAt,
  type Value,
  valueAt,
} from "../../manifest/value.js";
import type { ValuesLayer } from "../../render/helm/release.js";
import type { RenderedDocument, RenderOutput } from "../../render/rendered-document.js";
import { RenderError } from "../../units/not-checked.js";
import { isPlaceholder, mapScalars, placeholder } from "./unknown.js";

/** One is false in a condition, and the other survives a conversion to a number. */
const ALTERNATIVES = ["", "7"];

export async function certainOutput(
  output: RenderOutput,
  values: readonly ValuesLayer[],
  render: (values: readonly ValuesLayer[]) => Promise<RenderOutput>,
): Promise<RenderOutput> {
  let { outputs } = output;
  for (const alternative of ALTERNATIVES) {
    const replaced = values.map((layer) => ({
      ...layer,
      value: mapScalars(layer.value, (scalar) =>
        typeof scalar === "string" && isPlaceholder(scalar) ? alternative : scalar,
      ),
    }));
    if (replaced.every(({ value }, index) => isSameValue(value, values[index]?.value))) break;
    const other = await render(replaced).catch((error: unknown) => {
      // A chart that refuses the alternative is not deployed with it.
      if (!(error instanceof RenderError)) throw error;
    });
    if (other) outputs = sharedWith(outputs, other.outputs);
  }
  return { ...output, outputs };
}

function sharedWith(own: readonly RenderedDocument[], others: readonly RenderedDocument[]): RenderedDocument[] {
  // An object's name may be among what differs.
  const keyOf = ({ document }: RenderedDocument): string =>
    `${/^# Source: .*/m.exec(document.text)?.[0] ?? ""} ${document.kind ?? ""}`;
  const nameOf = ({ document }: RenderedDocument): string | undefined => textAt(document.value, "metadata", "name");
  const [ownGroups, otherGroups] = [groupBy(own, keyOf), groupBy(others, keyOf)];
  return own.flatMap((output): RenderedDocument[] => {
    const [group = [], candidates = []] = [ownGroups, otherGroups].map(
      (groups): RenderedDocument[] => groups.get(keyOf(output)) ?? [],
    );
    const twin =
      candidates.find((each) => nameOf(each) === nameOf(output)) ??
      (group.length === candidates.length ? candidates[group.indexOf(output)] : undefined);
    if (!twin) return [];
    const sourceOf: RenderedDocument["sourceOf"] = (written, index) => {
      const source = output.sourceOf(written, index);
      const uncertainFields = [...(source.uncertainFields ?? [])];
      const body = mappingAt(sharedPart(source.body, twin.document.objects()[index]?.body, [], uncertainFields));
      return isSameValue(body, source.body) ? source : { ...source, body, uncertainFields, upgrade: undefined };
    };
    return [{ document: output.document, sourceOf }];
  });
}

/** Adds the path of each field that it takes out to `dropped`. */
function sharedPart(own: Value, other: Value | undefined, path: Path, dropped: Path[]): Value {
  if (typeof own === "number" || typeof own === "boolean")
    return typeof other === typeof own && other !== own ? placeholder("branch", "") : own;
  const child = (value: Value, step: string | number): Value =>
    sharedPart(value, valueAt(other, [step]), [...path, step], dropped);
  if (Array.isArray(own)) return own.length === childrenOf(other).length ? own.map(child) : own;
  if (!isMapping(own) || !isMapping(other)) return own;
  // If each has a field that the other lacks, they are alternatives such as `value` and `valueFrom`, and one is needed.
  const onlyAdds = Object.keys(other).every((key) => key in own);
  const added = Object.keys(own).filter((key) => onlyAdds && !(key in other));
  dropped.push(...added.map((key) => [...path, key]));
  const kept = Object.entries(own).filter(([key]) => !added.includes(key));
  return Object.fromEntries(kept.map(([key, value]) => [key, child(value, key)]));
}
