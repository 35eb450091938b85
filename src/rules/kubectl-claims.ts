// The claims of a Job that runs kubectl: which objects its commands name, and which of their fields they change.
import { posix } from "node:path";
import { groupBy, memoizeWeakly } from "../collections.js";
import { type KubectlWrite, kubectlWritesOf, namesKind, namesWritingVerb } from "../kubernetes/kubectl-writes.js";
import { ownedFieldOf, patchedFieldsOf } from "../kubernetes/patched-fields.js";
import type { Schema } from "../kubernetes/schema.js";
import type { PatternMatch } from "../manifest/field-pattern.js";
import { childrenOf, isSameValue, listAt, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { commandsRunBy } from "../shell/container.js";
import { UNKNOWN, type Words } from "../shell/words.js";
import type { Manifest, Unit } from "../units/unit.js";

/** A container's writes to the objects of one kind and name, in the order in which it makes them. */
export interface KubectlTarget {
  readonly path: Path;
  readonly reference: Value;
  readonly writes: readonly KubectlWrite[];
}

const POD_SPECS: readonly Path[] = [
  ["spec", "jobTemplate", "spec", "template", "spec"],
  ["spec", "template", "spec"],
  ["spec"],
];

const kindsIn = memoizeWeakly((documents: ReturnType<Unit["documents"]>) => [
  ...new Set(documents.flatMap((document) => document.kind ?? document.manifests().map(({ kind }) => kind))),
]);

export function kubectlTargetsOf(job: Manifest): KubectlTarget[] {
  const pod = POD_SPECS.find((path) => valueAt(job.body, path)) ?? [];
  const scripts = mountedFilesOf(job, pod);
  const texts = [job.text, ...scripts.values()];
  if (!texts.some((text) => text.includes("kubectl")) || !texts.some(namesWritingVerb)) return [];
  const kindOf = ({ type }: KubectlWrite): string | undefined =>
    kindsIn(job.unit.documents()).find((kind) => namesKind(type, kind));
  return ["initContainers", "containers"].flatMap((list) =>
    listAt(job.body, ...pod, list).flatMap((container, index) => {
      const writes = commandsOf(container, scripts).flatMap(kubectlWritesOf).filter(kindOf);
      const path = [...pod, list, index, valueAt(container, ["args"]) ? "args" : "command"];
      const referenceOf = (write: KubectlWrite): Value => ({
        kind: kindOf(write) ?? "",
        name: write.name ?? "*",
        namespace: write.namespace ?? "",
      });
      const byTarget = groupBy(writes, (write) => JSON.stringify(referenceOf(write)));
      return [...byTarget.values()].map((group) => ({ path, reference: referenceOf(group[0]), writes: group }));
    }),
  );
}

/** The keys of the ConfigMaps that the pod has as volumes, each with its text. */
function mountedFilesOf(job: Manifest, pod: Path): Map<string, string> {
  const configMaps = listAt(job.body, ...pod, "volumes").flatMap((volume) => {
    const name = textAt(volume, "configMap", "name");
    return name ? job.unit.nearest(job, { kind: "ConfigMap", namespace: job.namespace, name }).items : [];
  });
  const entries = configMaps.flatMap(({ body }) => childrenOf(body.data));
  return new Map(entries.map(([key, text]) => [String(key), textAt(text) ?? ""]));
}

function commandsOf(container: Value, scripts: ReadonlyMap<string, string>): Words[] {
  const variables = new Map(
    listAt(container, "env").map((entry) => [textAt(entry, "name") ?? "", textAt(entry, "value") ?? UNKNOWN]),
  );
  // The kubelet fills in `$(NAME)` before any shell sees it.
  const wordsAt = (key: string): string[] =>
    listAt(container, key).map((word) =>
      (textAt(word) ?? JSON.stringify(word)).replace(
        /\$\((\w+)\)/g,
        (whole, name: string) => variables.get(name) ?? whole,
      ),
    );
  const [command, args] = [wordsAt("command"), wordsAt("args")];
  // The images that are named after kubectl have it as their entry point.
  const startsKubectl = command.length === 0 && /kubectl(?:[:@]|$)/.test(textAt(container, "image") ?? "");
  const scriptAt = (path: string): string | undefined =>
    path.includes("/") ? scripts.get(posix.basename(path)) : undefined;
  return commandsRunBy([...(startsKubectl ? ["kubectl"] : command), ...args], { variables, scriptAt });
}

/** The fields that the manifest sets, and that the writes leave with another value. `item` describes the write. */
export function fieldsChangedBy(
  writes: readonly KubectlWrite[],
  body: Value,
  schema: Schema | undefined,
): PatternMatch[] {
  const selects = ({ labels }: KubectlWrite): boolean =>
    childrenOf(labels).every(([key, value]) => valueAt(body, ["metadata", "labels", key]) === value);
  const patched = writes
    .filter(selects)
    .flatMap((write) =>
      patchedFieldsOf(body, write.patch, schema, write.isStrategic).map((field) => ({ ...field, write })),
    );
  const changed = [...groupBy(patched, ({ path }) => JSON.stringify(path)).values()].flatMap((history) => {
    const last = history.at(-1) ?? history[0];
    const own = valueAt(body, last.path);
    // A script that scales down for a backup ends by restoring the count, often one that it has read from the cluster.
    const isRestored = isSameValue(last.value, own) || (last.value === UNKNOWN && history[0].value !== UNKNOWN);
    return own === undefined || isRestored ? [] : { ...last, path: ownedFieldOf(last.path, schema) };
  });
  return [...groupBy(changed, ({ path }) => JSON.stringify(path)).values()].map(([{ path, value, write }]) => ({
    path,
    item: { value, verb: write.verb, manager: write.manager.includes(UNKNOWN) ? "" : write.manager },
    key: "",
  }));
}
