import { groupBy, lazy, memoize } from "../collections.js";
import type { ApplierName } from "../kubernetes/appliers.js";
import { fieldAt, type FieldPath } from "../kubernetes/field-path.js";
import { builtInTraits, groupKindOf } from "../kubernetes/kinds.js";
import { Shape } from "../kubernetes/shape.js";
import { environmentOf } from "../source/environments.js";
import { FolderIndex } from "../source/folders.js";
import { code } from "../words.js";
import type { Origin } from "./origin.js";
import { type Mapping, type Path, textAt, valueAt } from "./value.js";

/** Who applies an object. */
export interface Deployer {
  readonly applier: ApplierName;
  readonly fieldManager: string;
  /** Nothing says so: the applier is the default. */
  readonly isAssumed: boolean;
}

/** What a renderer knows about one object besides its content. */
export interface Provenance {
  readonly unit: Unit;
  /** The file of a plain manifest; the unit's id otherwise. Tells copies of an object apart. */
  readonly home: string;
  /** The file that declares it. */
  readonly file: string;
  readonly deployer: Deployer;
  /** It lies in a chart's `crds/`, which Helm installs once. */
  readonly isChartCrd?: boolean;
  /** The template that a committed copy of a chart's output names as its source. */
  readonly copyOf?: string;
  readonly trace: (path: Path) => Origin;
}

/** An object as it will be sent to the cluster. */
export interface Manifest extends Provenance {
  readonly body: Mapping;
  readonly apiVersion: string;
  readonly kind: string;
  readonly groupKind: string;
  readonly name: string;
  /** Empty for a kind that is known to have none. */
  readonly namespace: string;
}

export function manifestOf(body: Mapping, provenance: Provenance): Manifest {
  const [apiVersion, kind] = [textAt(body, "apiVersion") ?? "", textAt(body, "kind") ?? ""];
  const groupKind = groupKindOf(apiVersion, kind);
  const name = valueAt(body, ["metadata", "name"]) ?? valueAt(body, ["metadata", "generateName"]);
  const namespace = textAt(body, "metadata", "namespace") || provenance.unit.namespace;
  return {
    ...provenance,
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
  return fieldAt(body, path, Shape.ofBuiltIn(apiVersion, kind));
}

export function titleOf({ kind, name }: Manifest): string {
  return `${/^\w+$/.test(kind) ? kind : code(kind)} ${code(name)}`;
}

/** A few objects that are parsed together, such as one document. */
export interface Batch {
  /** Their kind, if it is known without parsing. */
  readonly kind: string | undefined;
  /** Their source, in which a search is far cheaper than a parse. */
  readonly text: string;
  /** Whether they are to be checked for their own sake, and not only read as evidence. */
  readonly isSubject: boolean;
  readonly manifests: () => readonly Manifest[];
}

export interface UnitInfo {
  /** The same at the base and the head. */
  readonly id: string;
  readonly type: "plain" | "stream" | "kustomize" | "helm";
  /** Of objects that name none. */
  readonly namespace: string;
  /** What findings call it, and which of a chart's sets of values it was rendered with. */
  readonly label?: string;
  readonly variant?: string;
  readonly chartName?: string;
  /** The switch that was turned on to make it, such as `autoscaling.enabled=true`. */
  readonly trial?: string;
  /** Why it may not be deployed as it is seen here. */
  readonly doubt?: string;
}

/** Objects that are deployed together, or the loose pool of all plain files. Evidence counts only inside its unit. */
export class Unit implements UnitInfo {
  declare readonly id: string;
  declare readonly type: UnitInfo["type"];
  declare readonly namespace: string;
  declare readonly label?: string;
  declare readonly variant?: string;
  declare readonly chartName?: string;
  declare readonly trial?: string;
  declare readonly doubt?: string;
  private readonly batches: () => readonly Batch[];

  constructor(info: UnitInfo, load: (unit: Unit) => readonly Batch[]) {
    Object.assign(this, info);
    this.batches = lazy(() => load(this));
  }

  readonly subjects = lazy(() => this.batches().flatMap((batch) => (batch.isSubject ? batch.manifests() : [])));

  /** By bare kind, in any group. */
  readonly ofKind = memoize((kind: string) => this.mentioning(kind, []));

  /** Parses only the objects whose source has all of these words. */
  mentioning(kind: string, words: readonly string[]): Manifest[] {
    return [kind, undefined]
      .flatMap((written) => this.batchesByKind().get(written) ?? [])
      .flatMap((batch) => (words.every((word) => batch.text.includes(word)) ? batch.manifests() : []))
      .filter((manifest) => manifest.kind === kind);
  }

  named(kind: string, name: string): readonly Manifest[] {
    return this.byName(kind).get(name) ?? [];
  }

  /** The objects that a reference from `source` means: among plain files, the nearest copies in the folder tree. */
  nearest(
    source: Manifest,
    { kind, namespace, name }: Pick<Manifest, "kind" | "namespace" | "name">,
  ): { items: readonly Manifest[]; isContested: boolean } {
    const byNamespace = this.byNamespace(this.named(kind, name));
    const copies = byNamespace.get("") ?? byNamespace.get(namespace) ?? [];
    return this.type === "plain" && copies.length > 0
      ? this.indexOf(copies)(environmentOf(source.home)).match(source.home)
      : { items: copies, isContested: false };
  }

  private readonly batchesByKind = lazy(() => groupBy(this.batches(), (batch) => batch.kind));
  private readonly byName = memoize((kind: string) => groupBy(this.ofKind(kind), (manifest) => manifest.name));
  private readonly byNamespace = memoize((named: readonly Manifest[]) =>
    groupBy(named, (manifest) => manifest.namespace),
  );
  /** Production's autoscaler never means staging's workload, however near it lies. */
  private readonly indexOf = memoize((copies: readonly Manifest[]) =>
    memoize((environment: string | undefined) => {
      const fitting = copies.filter(({ home }) => !environment || (environmentOf(home) ?? environment) === environment);
      return new FolderIndex(fitting, (copy) => copy.home);
    }),
  );
}
