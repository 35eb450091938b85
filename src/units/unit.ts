import { flatMap, groupBy, lazy, memoize } from "../collections.js";
import { fieldAt, type FieldPath } from "../kubernetes/field-path.js";
import { builtInTraits, groupKindOf } from "../kubernetes/kinds.js";
import { Schema } from "../kubernetes/schema.js";
import type { Origin, UnitRef } from "../manifest/origin.js";
import { type Mapping, type Path, textAt, valueAt } from "../manifest/value.js";
import { environmentOf } from "../source/environments.js";
import { FolderIndex } from "../source/folders.js";
import { code } from "../words.js";
import type { ApplySettings } from "./apply-settings.js";
import { DocumentIndex, type IndexedDocument } from "./document-index.js";
import type { KubernetesObject } from "./object.js";

/** What a renderer knows about one object besides its content. */
export interface ObjectSource {
  readonly unit: Unit;
  /** The file of a plain manifest; the unit's id otherwise. Tells copies of an object apart. */
  readonly sourceRoot: string;
  /** The file that declares it. */
  readonly file: string;
  readonly applySettings: ApplySettings;
  /** It lies in a chart's `crds/`, which Helm installs once. */
  readonly isChartCrd?: boolean;
  /** The template that a committed copy of a chart's output names as its source. */
  readonly copyOf?: string;
  /** The document that holds it, in which a search is cheap. */
  readonly text: string;
  /** It is checked for its own sake, and not only read as evidence. */
  readonly isInScope: boolean;
  readonly trace: (path: Path) => Origin;
}

/** An object as it will be sent to the cluster. */
export interface Manifest extends ObjectSource, KubernetesObject {}

/** A few objects that are parsed together, such as one document. */
export interface LazyDocument
  extends IndexedDocument<Manifest>, Pick<ObjectSource, "sourceRoot" | "applySettings" | "isInScope"> {}

export function manifestOf(body: Mapping, source: ObjectSource, defaultNamespace = source.unit.namespace): Manifest {
  const [apiVersion, kind] = [textAt(body, "apiVersion") ?? "", textAt(body, "kind") ?? ""];
  const groupKind = groupKindOf(apiVersion, kind);
  const name = valueAt(body, ["metadata", "name"]) ?? valueAt(body, ["metadata", "generateName"]);
  const namespace = textAt(body, "metadata", "namespace") || defaultNamespace;
  const { unit, sourceRoot, file, isChartCrd, copyOf, text, isInScope, trace, applySettings } = source;
  return {
    unit,
    sourceRoot,
    file,
    isChartCrd,
    copyOf,
    text,
    isInScope,
    trace,
    applySettings: applySettings.forObject?.(applySettings, body, unit.type === "helm") ?? applySettings,
    body,
    apiVersion,
    kind,
    groupKind,
    name: typeof name === "string" ? name : JSON.stringify(name),
    namespace: builtInTraits(groupKind)?.namespaced === false ? "" : namespace,
  };
}

export function identityOf({ groupKind, namespace, name }: Pick<Manifest, "groupKind" | "namespace" | "name">): string {
  return `${groupKind}/${namespace}/${name}`;
}

export function fieldOf({ body, apiVersion, kind }: Manifest, path: Path): FieldPath {
  return fieldAt(body, path, Schema.ofBuiltIn(apiVersion, kind));
}

export function titleOf({ kind, name }: Manifest): string {
  return `${/^\w+$/.test(kind) ? kind : code(kind)} ${code(name)}`;
}

export interface UnitInfo extends UnitRef {
  readonly type: "plain" | "stream" | "kustomize" | "helm";
  /** Of objects that name none. */
  readonly namespace: string;
  /** What findings call it, and which of a chart's sets of values it was rendered with. */
  readonly label?: string;
  readonly variant?: string;
  readonly chartName?: string;
  /** The switch that was turned on to make it, such as `autoscaling.enabled=true`. */
  readonly valuesOverride?: string;
  /** The trial also turns on an object, only to see whether the evidence refers to it. */
  readonly isSpeculative?: boolean;
  /** Why it may not be deployed as it is seen here. */
  readonly doubt?: string;
}

interface Contents {
  readonly documents: readonly LazyDocument[];
  readonly index: DocumentIndex<Manifest>;
  readonly objectsInScope: () => readonly Manifest[];
}

function contentsOf(documents: readonly LazyDocument[]): Contents {
  const objectsInScope = lazy(() => flatMap(documents, (document) => (document.isInScope ? document.manifests() : [])));
  return { documents, objectsInScope, index: DocumentIndex.of(documents) };
}

/** Objects that are deployed together, or the loose pool of all plain files. Evidence counts only inside its unit. */
export class Unit implements UnitInfo {
  declare readonly id: string;
  declare readonly deployedFrom?: string;
  declare readonly type: UnitInfo["type"];
  declare readonly namespace: string;
  declare readonly label?: string;
  declare readonly variant?: string;
  declare readonly chartName?: string;
  declare readonly valuesOverride?: string;
  declare readonly isSpeculative?: boolean;
  declare readonly doubt?: string;
  private contents: () => Contents;

  constructor(info: UnitInfo, load: (unit: Unit) => readonly LazyDocument[]) {
    Object.assign(this, info);
    this.contents = lazy(() => contentsOf(load(this)));
  }

  /** For objects that the unit's own objects bring along, as a HelmRelease does. */
  add(documents: readonly LazyDocument[]): void {
    const before = this.contents;
    if (documents.length > 0) this.contents = lazy(() => contentsOf([...before().documents, ...documents]));
  }

  documents(): readonly LazyDocument[] {
    return this.contents().documents;
  }

  objectsInScope(): readonly Manifest[] {
    return this.contents().objectsInScope();
  }

  /** By bare kind, in any group. */
  ofKind(kind: string): readonly Manifest[] {
    return this.index.ofKind(kind);
  }

  mayHold(kind: string): readonly IndexedDocument<Manifest>[] {
    return this.index.mayHold(kind);
  }

  /** Parses only the objects whose source has all of these words. */
  mentioning(kind: string, words: readonly string[]): Manifest[] {
    return this.index.select(kind, ({ text }) => words.every((word) => text.includes(word)));
  }

  named(kind: string, name: string): readonly Manifest[] {
    return this.index.named(kind, name);
  }

  /** The objects that a reference from `source` means: among plain files, the nearest copies in the folder tree. */
  nearest(
    source: Manifest,
    { kind, namespace, name }: Pick<Manifest, "kind" | "namespace" | "name">,
  ): { items: readonly Manifest[]; isContested: boolean } {
    const byNamespace = this.byNamespace(this.named(kind, name));
    const copies = byNamespace.get("") ?? byNamespace.get(namespace) ?? [];
    return this.type === "plain" && copies.length > 0
      ? this.byFolder(copies)(environmentOf(source.sourceRoot)).match(source.sourceRoot)
      : { items: copies, isContested: false };
  }

  private get index(): DocumentIndex<Manifest> {
    return this.contents().index;
  }

  private readonly byNamespace = memoize((named: readonly Manifest[]) =>
    groupBy(named, (manifest) => manifest.namespace),
  );
  /** Production's autoscaler never means staging's workload, however near it lies. */
  private readonly byFolder = memoize((copies: readonly Manifest[]) =>
    memoize((environment: string | undefined) => {
      const fitting = copies.filter(
        ({ sourceRoot }) => !environment || (environmentOf(sourceRoot) ?? environment) === environment,
      );
      return new FolderIndex(fitting, (copy) => copy.sourceRoot);
    }),
  );
}
