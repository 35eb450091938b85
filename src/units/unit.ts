import { flatMap, groupBy, lazy, memoize } from "../collections.js";
import { fieldAt, type FieldPath } from "../kubernetes/field-path.js";
import { builtInTraits, groupKindOf } from "../kubernetes/kinds.js";
import { Schema } from "../kubernetes/schema.js";
import type { Origin, UnitRef } from "../manifest/origin.js";
import { type Mapping, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { environmentOf } from "../source/environments.js";
import { FolderIndex } from "../source/folders.js";
import { code } from "../words.js";
import type { ApplySettings } from "./apply-settings.js";
import { DocumentIndex, type IndexedDocument } from "./document-index.js";
import type { KubernetesObject } from "./object.js";
import type { UpgradeRenders } from "./upgrade-renders.js";

/** The `${variables}` in one field that the deployer substitutes, and has no value for. */
export interface UnsetVariables {
  readonly path: Path;
  readonly names: readonly string[];
}

/** What a renderer knows about one object besides its content. */
export interface ObjectSource {
  readonly unit: Unit;
  /**
   * The file of a plain manifest, or the folder of the chart or kustomization that printed it. It tells copies of an
   * object apart.
   */
  readonly sourceRoot: string;
  /** The file that declares it. */
  readonly file: string;
  readonly applySettings: ApplySettings;
  /** It lies in a chart's `crds/`, which Helm installs once. */
  readonly isChartCrd?: boolean;
  /** What its chart prints for it in an upgrade, where that may differ from the install. */
  readonly upgrade?: UpgradeRenders;
  readonly unsetVariables?: readonly UnsetVariables[];
  /** The fields that were left out, because its chart prints them only for some of the values that are not known. */
  readonly uncertainFields?: readonly Path[];
  /** It was built without a patch, a component or a plugin that may edit it, such as a remote one. */
  readonly lacksPatches?: boolean;
  /** If the file is a committed copy of a chart's output, the template that its `# Source:` comment names. */
  readonly copyOf?: string;
  /** Why this object, unlike the rest of its unit, may be deployed differently from how it was rendered here. */
  readonly doubt?: string;
  /** The object from which a controller makes it, such as a ResourceSet. */
  readonly madeBy?: Manifest;
  /** All that the controller makes from that object. */
  readonly siblings?: Unit;
  /** The text of its document, which is cheaper to search than the parsed object. */
  readonly text: string;
  /** It is checked for its own sake, and not only read as evidence. */
  readonly isInScope: boolean;
  readonly trace: (path: Path) => Origin;
}

/** An object as it will be sent to the cluster. */
export interface Manifest extends ObjectSource, KubernetesObject {
  /** The unknown fields that are written in the source, but that the deployer removes. `body` lacks them. */
  readonly droppedFields?: readonly Path[];
}

/** A YAML document whose objects are parsed on first use. */
export interface LazyDocument
  extends IndexedDocument<Manifest>, Pick<ObjectSource, "sourceRoot" | "applySettings" | "isInScope"> {}

export function manifestOf(body: Mapping, source: ObjectSource, defaultNamespace = source.unit.namespace): Manifest {
  const [apiVersion, kind] = [textAt(body, "apiVersion") ?? "", textAt(body, "kind") ?? ""];
  const groupKind = groupKindOf(apiVersion, kind);
  const name = valueAt(body, ["metadata", "name"]) ?? valueAt(body, ["metadata", "generateName"]);
  const namespace = textAt(body, "metadata", "namespace") || defaultNamespace;
  const { unit, sourceRoot, file, isChartCrd, copyOf, doubt, text, isInScope, trace, applySettings } = source;
  const ownSettings = applySettings.forObject?.(applySettings, body, unit.type === "helm") ?? applySettings;
  const normalized = ownSettings.normalize?.(body);
  return {
    unit,
    sourceRoot,
    file,
    isChartCrd,
    upgrade: source.upgrade,
    unsetVariables: source.unsetVariables,
    uncertainFields: source.uncertainFields,
    lacksPatches: source.lacksPatches,
    madeBy: source.madeBy,
    siblings: source.siblings,
    copyOf,
    doubt,
    text,
    isInScope,
    trace,
    applySettings: ownSettings,
    body: normalized?.body ?? body,
    droppedFields: normalized?.unknownFields,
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
  /** The namespace of objects that name none. */
  readonly namespace: string;
  /** `label` is what findings call the unit. `variant` names the set of values that a chart was rendered with. */
  readonly label?: string;
  readonly variant?: string;
  readonly chartName?: string;
  /** The files that a chart's variant takes its values from, besides the chart's own `values.yaml`. */
  readonly valuesFiles?: readonly string[];
  /** Present if a renderer made the unit. It is known even where that printed no object. */
  readonly renderedFrom?: { readonly folder: string; readonly applySettings: ApplySettings };
  /** The values that ssa-lint set to turn one of the chart's features on, such as `autoscaling.enabled=true`. */
  readonly valuesOverride?: string;
  /** The values that ssa-lint made up because the chart demands them, and the placeholders in its values file. */
  readonly madeUpValues?: readonly Value[];
  /** The `helm template` command that renders the chart with the override. */
  readonly command?: string;
  /** The keys of the faults that the override was kept for. Any other fault needs fewer values, or lies in them. */
  readonly faults?: ReadonlySet<string>;
  /** The chart's `values.yaml` declares each value of the override, or gives it as an example. */
  readonly isDocumented?: boolean;
  /** Why the objects may be deployed differently from how they were rendered here. */
  readonly doubt?: string;
  /** It holds the resources of a kustomization that could not be built, without its patches and replacements. */
  readonly isUnbuilt?: boolean;
  /** It is a Kustomize base, whose overlays could not be built or are presumably in another repository. */
  readonly overlays?: "unbuilt" | "elsewhere";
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

/** Objects that are deployed together, or all plain files as one group. A claim counts only within its unit. */
export class Unit implements UnitInfo {
  declare readonly id: string;
  declare readonly deployedFrom?: string;
  declare readonly type: UnitInfo["type"];
  declare readonly namespace: string;
  declare readonly label?: string;
  declare readonly variant?: string;
  declare readonly chartName?: string;
  declare readonly valuesFiles?: readonly string[];
  declare readonly renderedFrom?: UnitInfo["renderedFrom"];
  declare readonly valuesOverride?: string;
  declare readonly madeUpValues?: readonly Value[];
  declare readonly command?: string;
  declare readonly faults?: ReadonlySet<string>;
  declare readonly isDocumented?: boolean;
  declare readonly doubt?: string;
  declare readonly isUnbuilt?: boolean;
  declare readonly overlays?: UnitInfo["overlays"];
  private contents: () => Contents;

  constructor(info: UnitInfo, load: (unit: Unit) => readonly LazyDocument[]) {
    Object.assign(this, info);
    this.contents = lazy(() => contentsOf(load(this)));
  }

  /** Adds objects that one of the unit's own objects deploys, as a HelmRelease does. */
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

  /** The objects of a kind, in any API group. */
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

  /**
   * The objects that a reference from `source` means. Among plain files, those are the nearest copies in the folder
   * tree.
   */
  nearest(
    source: Manifest,
    { kind, namespace, name }: Pick<Manifest, "kind" | "namespace" | "name">,
  ): { items: readonly Manifest[]; isContested: boolean } {
    const named = this.named(kind, name);
    const byNamespace = this.byNamespace(named);
    const mayFollowSource = this.type === "plain" && namespace === source.namespace && !namesNamespace(source);
    const copies =
      byNamespace.get("") ??
      byNamespace.get(namespace) ??
      (mayFollowSource ? this.withOpenNamespace(named)(namespace === this.namespace) : []);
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
  /**
   * A file that names no namespace, and gets none from a command, may be applied to any. So it may share the one that a
   * command gives to another file.
   */
  private readonly withOpenNamespace = memoize((named: readonly Manifest[]) =>
    memoize((isSourceOpen: boolean) =>
      named.filter((copy) => !namesNamespace(copy) && (isSourceOpen || copy.namespace === this.namespace)),
    ),
  );
  /** An autoscaler in a production folder never refers to a workload in a staging folder, however near that is. */
  private readonly byFolder = memoize((copies: readonly Manifest[]) =>
    memoize((environment: string | undefined) => {
      const fitting = copies.filter(
        ({ sourceRoot }) => !environment || (environmentOf(sourceRoot) ?? environment) === environment,
      );
      return new FolderIndex(fitting, (copy) => copy.sourceRoot);
    }),
  );
}

function namesNamespace({ body }: Manifest): boolean {
  return Boolean(textAt(body, "metadata", "namespace"));
}
