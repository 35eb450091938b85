// The layers of values that helmfile passes to Helm for a release, in Helm's order: files, then `--set` and its kin.
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { childrenOf, type Path, textAt, type Value } from "../../manifest/value.js";
import { scalarAt, type ValuesLayer, withAssignment, withStringAssignment } from "../../render/helm/release.js";
import type { CommandLine } from "./command-line.js";
import { textIn } from "./layers.js";
import { entriesOf, type Release } from "./releases.js";
import type { State } from "./state.js";
import { renderSetting, type Scope } from "./template/evaluate.js";
import { causeIn, placeholder, unresolvedAt } from "./unknown.js";
import { filesOf, inOrder, secretsFrom, valuesFrom, type ValuesScope, withoutReferences } from "./values.js";

export async function valuesOf(release: Release, state: State, commandLine: CommandLine): Promise<ValuesLayer[]> {
  const scope = valuesScopeOf(release, state);
  const prefix = textIn(release.layers, "valuesPathPrefix");
  const whole = (entry: TracedValue): Promise<TracedValue> => rendered(entry, scope);
  const ifPath = async (entry: TracedValue): Promise<TracedValue> =>
    typeof entry.value === "string" ? whole(entry) : entry;
  const prefixed = ({ value, trace }: TracedValue): TracedValue => ({
    value: typeof value === "string" ? prefix + value : value,
    trace,
  });
  const [values = [], secrets = [], assignments = []] = await inOrder([
    inOrder([...entriesOf(release, "valuesTemplate").map(whole), ...entriesOf(release, "values").map(ifPath)]),
    inOrder(entriesOf(release, "secrets").map(ifPath)),
    inOrder(entriesOf(release, "setTemplate").map(whole)),
  ]);
  let layers: ValuesLayer[] = [
    ...(await valuesFrom(values.map(prefixed), scope)),
    ...(await secretsFrom(secrets.map(prefixed), scope)),
  ];

  const sets = [...assignments, ...entriesOf(release, "set")];
  for (const entry of sets) {
    const text = textOf(entry);
    if (text) layers = withAssignment(layers, nameOf(entry), text, false);
  }
  for (const entry of entriesOf(release, "env")) {
    const value = placeholder("env", textAt(entry.value, "value") ?? "");
    layers = withAssignment(layers, nameOf(entry), { ...partOf(entry, "value"), value }, false);
  }
  for (const { flag, key, text } of commandLine.assignments)
    if (flag === "set") layers = withAssignment(layers, key, text, false);
  for (const entry of entriesOf(release, "setString")) {
    const text = textOf(entry);
    if (text) layers = withStringAssignment(layers, nameOf(entry), text);
  }
  for (const entry of sets.filter(({ value }) => textAt(value, "file") && !textAt(value, "value"))) {
    const path = partOf(entry, "file");
    const value = filesOf(path, { ...scope, handler: "Warn" })[0]?.[1].text ?? placeholder("file", nameOf(entry));
    layers = withAssignment(layers, nameOf(entry), { ...path, value }, true);
  }
  return layers;
}

export function valuesScopeOf({ layers, scope }: Release, state: State): ValuesScope {
  return { ...scope, isForHelm: true, handler: textIn([...state.layers, ...layers], "missingFileHandler") };
}

function nameOf({ value, trace }: TracedValue): string {
  const name = textAt(value, "name");
  if (name) return name;
  throw unresolvedAt(trace([]), `this entry ${causeIn(textAt(value) ?? "") ?? "has no name"}`);
}

/** What follows the `=` of the flag. helmfile passes nothing for an empty value. */
function textOf(entry: TracedValue): TracedValue | undefined {
  const escaped = (value: Value): string => (scalarAt(withoutReferences(value)) ?? "").replace(/[{},]/g, "\\$&");
  const [one, many] = [partOf(entry, "value"), itemsOf(entry, "values")];
  if (escaped(one.value)) return { ...one, value: escaped(one.value) };
  const list = `{${many.map(({ value }) => escaped(value)).join(",")}}`;
  return many.length > 0 ? { ...partOf(entry, "values"), value: list } : undefined;
}

/** Renders each text in an entry, keys too. The results stay texts. */
async function rendered({ value, trace }: TracedValue, scope: Scope): Promise<TracedValue> {
  async function render(part: Value, path: Path): Promise<Value> {
    if (typeof part === "string") return renderSetting(part, () => trace(path), scope);
    if (typeof part !== "object" || part === null) return part;
    const entries = await inOrder(
      childrenOf(part).map(([key, child]) => inOrder([render(key, path), render(child, [...path, key])])),
    );
    return Array.isArray(part)
      ? entries.map(([, child = null]) => child)
      : Object.fromEntries(entries.map(([key, child = null]) => [textAt(key) ?? "", child]));
  }
  return { value: await render(value, []), trace };
}
