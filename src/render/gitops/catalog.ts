// Every object as it is written, whoever deploys it. Deployers refer to sources and settings across units.
import { lazy, memoize } from "../../collections.js";
import { kindOf } from "../../kubernetes/kinds.js";
import { type Manifest, Unit } from "../../manifest/unit.js";
import { type Mapping, mappingAt, textAt } from "../../manifest/value.js";
import { ancestorsOf, FolderIndex } from "../../source/folders.js";
import { batchesIn, hasManifestExtension } from "../files.js";
import type { RenderContext } from "../rendering.js";

export const FLUX_KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io";
export const HELM_RELEASE = "HelmRelease.helm.toolkit.fluxcd.io";
export const APPLICATION = "Application.argoproj.io";
export const APPLICATION_SET = "ApplicationSet.argoproj.io";

export function objectsOf(unit: Unit, groupKind: string): Manifest[] {
  const group = groupKind.slice(kindOf(groupKind).length + 1);
  return unit.mentioning(kindOf(groupKind), [group]).filter((manifest) => manifest.groupKind === groupKind);
}

export class Catalog {
  readonly unit: Unit;

  constructor(readonly context: RenderContext) {
    const { revision, reads, deployerAt } = context;
    this.unit = new Unit({ id: "catalog", type: "plain", namespace: "default" }, (unit) =>
      [...revision.files].flatMap(([path, file]) =>
        hasManifestExtension(path) && reads(path)
          ? batchesIn(file, false, () => ({ unit, home: path, deployer: deployerAt(path) }))
          : [],
      ),
    );
  }

  /** From the referrer's own unit if it is there, else the nearest as written. Namespaces are often set later, so they only break ties. */
  resolve(referrer: Manifest, kind: string, name: string, namespace = referrer.namespace): Manifest | undefined {
    const own = referrer.unit.type === "plain" ? [] : referrer.unit.named(kind, name);
    const all = own.length > 0 ? own : this.unit.named(kind, name);
    const exact = all.filter((manifest) => manifest.namespace === namespace);
    return new FolderIndex(exact.length > 0 ? exact : all, ({ file }) => file).nearest(referrer.file)[0];
  }

  readonly argoSettings = lazy((): Mapping[] =>
    this.unit
      .mentioning("ConfigMap", ["argocd-cm"])
      .flatMap(({ name, body }) => (name === "argocd-cm" ? [mappingAt(body, "data")] : [])),
  );

  readonly folders = lazy(() => new Set([...this.context.revision.files.keys()].flatMap(ancestorsOf)));

  /** True unless both it and a git remote are known, and they differ. */
  isThisRepository(url: string | undefined): boolean {
    const ours = this.context.remotes().flatMap((remote) => repositoryName(remote) ?? []);
    const theirs = url === undefined ? undefined : repositoryName(url);
    return theirs === undefined || ours.length === 0 || ours.includes(theirs);
  }

  urlOfSource(referrer: Manifest, reference: Mapping): string | undefined {
    const [kind = "", name = "", namespace] = ["kind", "name", "namespace"].map((key) => textAt(reference, key));
    return textAt(this.resolve(referrer, kind, name, namespace)?.body, "spec", "url");
  }
}

export const catalogOf = memoize((context: RenderContext) => new Catalog(context));

/** Host and path, alike for HTTPS and SSH. Nothing for a local path, or an address with a variable in it. */
export function repositoryName(url: string): string | undefined {
  const [, host, path] =
    /^(?:https?|ssh|git):\/\/(?:[^/@]*@)?([\w.-]+)(?::\d+)?[/:]([\w./~-]+)$/.exec(url) ??
    /^[\w.-]+@([\w.-]+):([\w./~-]+)$/.exec(url) ??
    [];
  return host && path && `${host.replace(/^(?:ssh|www)\./, "")}/${path.replace(/(?:\.git)?\/*$/, "")}`.toLowerCase();
}
