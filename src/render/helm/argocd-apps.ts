// The chart `argocd-apps` only copies its values into Argo CD's objects. So they are known without fetching it, and each
// field leads back to its value: charts/argocd-apps/templates in argoproj/argo-helm, versions 0.0.1 to 2.0.5.
import { LIMITS } from "../../limits.js";
import type { Origin } from "../../manifest/origin.js";
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import {
  childrenOf,
  isMapping,
  type Mapping,
  mappingAt,
  type Path,
  startsWith,
  textAt,
  type Value,
  valueAt,
  withValue,
} from "../../manifest/value.js";
import { isTrue, printed, toYaml } from "../go-template/functions.js";
import { objectMakerOf, renderedDocumentOf, type TracedObject } from "../go-template/objects.js";
import type { RenderedDocument } from "../rendered-document.js";
import { effectiveValues, traceValue } from "./values.js";

export const ARGO_APPS = "argocd-apps";

export function isArgoApps({ name }: { readonly name: string }): boolean {
  return name === ARGO_APPS || name.endsWith(`/${ARGO_APPS}`);
}

const SYNC_FIELDS = [
  "project",
  "source",
  "sources",
  "destination",
  "syncPolicy",
  "ignoreDifferences",
  "info",
  "sourceHydrator",
];

/** For each key of the values: the kind that it makes, and the fields of an entry that are copied into `spec`. */
const KINDS: Readonly<Record<string, { kind: string; fields: readonly string[] }>> = {
  applications: { kind: "Application", fields: [...SYNC_FIELDS, "revisionHistoryLimit"] },
  applicationsets: {
    kind: "ApplicationSet",
    fields: [
      ...["goTemplate", "goTemplateOptions", "generators", "ignoreApplicationDifferences", "strategy", "syncPolicy"],
      ...["annotations", "labels", "name", "namespace"].map((key) => `template.metadata.${key}`),
      ...SYNC_FIELDS.map((key) => `template.spec.${key}`),
      "templatePatch",
    ],
  },
  projects: {
    kind: "AppProject",
    fields: [
      ...["description", "sourceRepos", "sourceNamespaces", "destinations", "permitOnlyProjectScopedClusters"],
      ...["cluster", "namespace"].flatMap((scope) => [`${scope}ResourceWhitelist`, `${scope}ResourceBlacklist`]),
      ...["orphanedResources", "roles", "syncWindows", "signatureKeys"],
    ],
  },
};

const METADATA = {
  annotations: "additionalAnnotations",
  labels: "additionalLabels",
  namespace: "namespace",
  finalizers: "finalizers",
};

export interface ArgoApps {
  readonly outputs: readonly RenderedDocument[];
  /** The real chart would print nothing else. */
  readonly isComplete: boolean;
}

/** `prefix` is where the chart's values are among the layers', if it is a dependency. */
export function renderArgoApps(layers: readonly TracedValue[], version = "", prefix: Path = []): ArgoApps {
  const trace = (path: Path): Origin => {
    const origin = traceValue(layers, path);
    return origin ? { ...origin, field: undefined } : trace(path.slice(0, -1));
  };
  const values = partOf({ value: effectiveValues(layers), trace }, ...prefix);
  const major = Number(/\d+/.exec(version)?.[0] ?? 2);
  const copied = Object.entries(KINDS).flatMap(([key, { kind, fields }]) =>
    childrenOf(valueAt(values.value, [key]))
      .filter(([, entry]) => isMapping(entry) && isTrue(entry))
      .map(([step, entry]) => {
        // Before 2.0 the entries were a list, and each had a `name`.
        const name = typeof step === "string" && major >= 2 ? step : (textAt(entry, "name") ?? String(step));
        return objectOf(kind, name, fields, partOf(values, key, step));
      }),
  );
  const budget = { steps: LIMITS.templateSteps };
  const functions = { toYaml: (value: Value) => toYaml(value).trimEnd() };
  const made = itemsOf(values, "itemTemplates").flatMap((entry) => {
    const make = objectMakerOf(partOf(entry, "template"), ["{{", "}}"]);
    return itemsOf(entry, "items").map(({ value }) =>
      make({ dot: value, functions, refusesMissingKeys: false, budget }),
    );
  });
  return {
    outputs: [...copied, ...made.flatMap(({ objects }) => objects)].map((object) =>
      renderedDocumentOf(object, object.trace(["kind"]).file.path),
    ),
    isComplete:
      major <= 2 && !isTrue(partOf(values, "extensions").value) && made.every(({ gaps }) => gaps.length === 0),
  };
}

function objectOf(kind: string, name: string, fields: readonly string[], entry: TracedValue): TracedObject {
  const copies = [
    ...Object.entries(METADATA).map(([key, from]) => ({ to: ["metadata", key], from: [from] })),
    ...fields.map((field) => ({ to: ["spec", ...field.split(".")], from: field.split(".") })),
  ];
  let body: Value = { apiVersion: "argoproj.io/v1alpha1", kind, metadata: { name }, spec: {} };
  for (const { to, from } of copies) {
    const value = valueAt(entry.value, from) ?? null;
    if (value && (typeof value !== "object" || isTrue(value)))
      body = withValue(body, to, to.at(-1) === "annotations" ? quoted(value) : value);
  }
  return {
    value: mappingAt(body),
    trace(path) {
      const copy = copies.find(({ to }) => startsWith(path, to));
      return entry.trace(
        copy ? [...copy.from, ...path.slice(copy.to.length)] : path[0] === "spec" ? path.slice(1) : [],
      );
    },
  };
}

function quoted(annotations: Value): Mapping {
  return Object.fromEntries(childrenOf(annotations).map(([key, value]) => [key, printed(value)]));
}

/** Gives the objects that the real chart printed the lines of their values. */
export function withLinesOf({ outputs: known }: ArgoApps, outputs: readonly RenderedDocument[]): RenderedDocument[] {
  const keyOf = (body: Value): string => JSON.stringify([textAt(body, "kind"), textAt(body, "metadata", "name")]);
  const byKey = new Map(known.map((output) => [keyOf(output.document.value), output.sourceOf]));
  return outputs.map(({ document, sourceOf }) => ({
    document,
    sourceOf: (body, index) => (byKey.get(keyOf(body)) ?? sourceOf)(body, index),
  }));
}
