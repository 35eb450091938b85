// Turns a release's values files and `--set` flags into layers of values.
import { namesCredential } from "../../credentials.js";
import type { Origin } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import { childrenOf, isMapping, type Path, type Value, valueAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import type { Chart } from "../../render/helm/chart.js";
import {
  pathOfKey,
  scalarAt,
  type ValuesLayer,
  withAssignment,
  withStringAssignment,
} from "../../render/helm/release.js";
import { defaultsOf, effectiveValues, valuesIn } from "../../render/helm/values.js";
import { isKnown, UNKNOWN, withPlaceholders } from "../../shell/words.js";
import type { Revision } from "../../source/revision.js";
import { code } from "../../words.js";
import { shownPath, type Unknown, unknownPart, type ValuesSource } from "./step.js";

export interface ReleaseValues {
  readonly layers: readonly ValuesLayer[];
  readonly files: readonly string[];
  readonly unknowns: readonly Unknown[];
  /** Present if some values are placeholders: the layers without those. */
  readonly knownLayers?: readonly ValuesLayer[];
}

/** Nearly every pipeline passes in what it has built, and a template prints that without looking at it. */
const NAMES_BUILD =
  /(?:image|tag|digest|sha|commit|revision|version|repository|registry|host|domain|url|arn)s?(?:_?name)?\W*\d*\W*$|annotations\.|labels\./i;

/** Whether a value under this key can stay unknown without leaving anything unchecked. */
export function isOnlyPrinted(key: string): boolean {
  return NAMES_BUILD.test(key) || namesCredential(key);
}

export function valuesOf(
  sources: readonly ValuesSource[],
  chart: Chart | undefined,
  revision: Revision,
): ReleaseValues {
  const { layers, unknowns, hasPlaceholders } = layersOf(sources, chart, revision, withPlaceholders);
  return {
    layers,
    unknowns,
    files: sources.flatMap((source) => ("path" in source ? (source.path ?? []) : [])),
    knownLayers: hasPlaceholders ? layersOf(sources, chart, revision, () => undefined).layers : undefined,
  };
}

/** `fill` gives the stand-in for a text that is not known, or nothing to leave the value as it was. */
function layersOf(
  sources: readonly ValuesSource[],
  chart: Chart | undefined,
  { files }: Revision,
  fill: (text: string) => string | undefined,
): { layers: ValuesLayer[]; unknowns: Unknown[]; hasPlaceholders: boolean } {
  let layers: ValuesLayer[] = [];
  const unknowns: Unknown[] = [];
  let hasPlaceholders = false;

  /** A placeholder is text. Where the chart expects a switch, a number or a map, this gives nothing, and that value stays. */
  function placeholderFor(path: Path, text: string, origin: Origin): string | undefined {
    const key = path.join(".");
    const present = valueAt(effectiveValues([...(chart ? defaultsOf(chart) : []), ...layers]), path) ?? "";
    const isInert = isOnlyPrinted(key);
    const isList = Array.isArray(present) && /^\{.*\}$/.test(text);
    const fits = typeof present === "string" || isList || (isInert && typeof present === "number");
    const isText = fits && path.length > 0 && isKnown(key) && !/enabled?$/i.test(key);
    const reason = key
      ? `the value of ${code(withPlaceholders(key))} is known only when it runs`
      : "some values are known only when it runs";
    if (!isInert || !isText) unknowns.push(unknownPart(reason, { origin, editsObjects: !isText }));
    hasPlaceholders ||= isText;
    return isText ? fill(text) : undefined;
  }

  function known({ value, trace }: TracedValue, path: Path = []): Value | undefined {
    if (typeof value === "string") return isKnown(value) ? value : placeholderFor(path, value, trace(path));
    const children = childrenOf(value).flatMap(([key, child]) => {
      const own = known({ value: isKnown(String(key)) ? child : UNKNOWN, trace }, [...path, key]);
      return own === undefined ? [] : [[key, own] as const];
    });
    if (Array.isArray(value)) return children.map(([, child]) => child);
    return isMapping(value) ? Object.fromEntries(children) : value;
  }

  for (const source of sources.map((each) => withFileRead(each, files))) {
    if (source.type === "unknown") unknowns.push({ ...source, editsObjects: true });
    else if (source.type === "inline") layers.push({ ...source.values, value: known(source.values) ?? {} });
    else if (source.type === "file") {
      const file = files.get(source.path);
      const reason = `the values file ${shownPath(source.path)} is not in this repository`;
      if (file) layers.push(...valuesIn(file));
      else unknowns.push(unknownPart(reason, { editsObjects: true }));
    } else {
      const { type, key, text } = source;
      const written = scalarAt(text.value) ?? "";
      const value = isKnown(key + written) ? written : placeholderFor(pathOfKey(key), written, text.trace([]));
      if (value === undefined) continue;
      layers =
        type === "set-string"
          ? withStringAssignment(layers, key, { ...text, value })
          : withAssignment(layers, key, { ...text, value }, type === "set-literal");
    }
  }
  return { layers, unknowns, hasPlaceholders };
}

function withFileRead(source: ValuesSource, files: Revision["files"]): Exclude<ValuesSource, { type: "set-file" }> {
  if (source.type !== "set-file") return source;
  const file = files.get(source.path);
  return { type: "set-literal", key: source.key, text: { value: file ? textOf(file) : UNKNOWN, trace: source.trace } };
}
