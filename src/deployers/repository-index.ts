// Every object as it is written, whoever deploys it. Deployers refer to sources and settings across units.
import { flatMap, lazy, memoize, memoizeWeakly } from "../collections.js";
import { groupOf, kindOf } from "../kubernetes/kinds.js";
import { tracedValuesIn } from "../manifest/traced-value.js";
import { hasManifestExtension, lazyDocumentsIn, textOf } from "../render/files.js";
import type { Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import { FolderIndex } from "../source/folders.js";
import type { Revision } from "../source/revision.js";
import { type Manifest, Unit } from "../units/unit.js";
import { ARGO_SETTING, argoSettingsIn } from "./argocd/argocd-cm.js";

export const FLUX_KUSTOMIZATION = "Kustomization.kustomize.toolkit.fluxcd.io";
export const HELM_RELEASE = "HelmRelease.helm.toolkit.fluxcd.io";
export const APPLICATION = "Application.argoproj.io";
export const APPLICATION_SET = "ApplicationSet.argoproj.io";

export function objectsOf(unit: Unit, groupKind: string): Manifest[] {
  return unit
    .mentioning(kindOf(groupKind), [groupOf(groupKind)])
    .filter((manifest) => manifest.groupKind === groupKind);
}

export const mentionsArgoSetting = memoizeWeakly((file: SourceFile) => ARGO_SETTING.test(textOf(file)));

const namersOf = memoize((group: string) => memoizeWeakly((file: SourceFile) => textOf(file).includes(group)));

export class RepositoryIndex {
  readonly unit: Unit;
  /** Those that may hold manifests, with their paths. */
  readonly files: readonly (readonly [string, SourceFile])[];

  constructor(readonly tree: Tree) {
    const { revision, reads, applySettingsAt } = tree;
    this.files = [...revision.files].filter(([path]) => hasManifestExtension(path) && reads(path));
    this.unit = new Unit({ id: "catalog", type: "plain", namespace: "default" }, (unit) =>
      flatMap(this.files, ([path, file]) =>
        lazyDocumentsIn(file, { unit, sourceRoot: path, applySettings: applySettingsAt(path), isInScope: false }),
      ),
    );
  }

  /** Where no file names the group, none is split into documents. */
  written(groupKind: string): Manifest[] {
    const isNamedIn = namersOf(groupOf(groupKind));
    return this.files.some(([, file]) => isNamedIn(file)) ? objectsOf(this.unit, groupKind) : [];
  }

  /** Namespaces are often set later, so they only break ties. */
  resolve(referrer: Manifest, kind: string, name: string, namespace = referrer.namespace): Manifest | undefined {
    return this.nearest(referrer, (unit) => {
      const all = unit.named(kind, name);
      const exact = all.filter((manifest) => manifest.namespace === namespace);
      return exact.length > 0 ? exact : all;
    });
  }

  /** From the referrer's own unit if it is there, else the nearest as written. */
  nearest(referrer: Manifest, search: (unit: Unit) => readonly Manifest[]): Manifest | undefined {
    const own = referrer.unit.type === "plain" ? [] : search(referrer.unit);
    const candidates = own.length > 0 ? own : search(this.unit);
    return candidates.length < 2
      ? candidates[0]
      : new FolderIndex(candidates, ({ file }) => file).nearest(referrer.file)[0];
  }

  readonly argoSettings = lazy(() => {
    const files = this.files.map(([, file]) => file).filter(mentionsArgoSetting);
    return argoSettingsIn(files.flatMap(tracedValuesIn).map(({ value }) => value));
  });

  /** True unless both it and a git remote are known, and they differ. */
  readonly isThisRepository = memoize((url: string | undefined): boolean => {
    const theirs = url === undefined ? undefined : repositoryName(url);
    const ours = theirs === undefined ? [] : this.tree.remotes().flatMap((remote) => repositoryName(remote) ?? []);
    return ours.length === 0 || ours.some((name) => name === theirs);
  });
}

const catalogs = new WeakMap<Revision, RepositoryIndex>();

/** It reads only what all contexts of a revision share. */
export function repositoryIndexOf(tree: Tree): RepositoryIndex {
  const repository = catalogs.get(tree.revision) ?? new RepositoryIndex(tree);
  catalogs.set(tree.revision, repository);
  return repository;
}

/** Host and path, alike for HTTPS and SSH. Nothing for a local path, or an address with a variable in it. */
function repositoryName(url: string): string | undefined {
  const [, host, path] =
    /^(?:https?|ssh|git):\/\/(?:[^/@]*@)?([\w.-]+)(?::\d+)?[/:]([\w./~-]+)$/.exec(url) ??
    /^[\w.-]+@([\w.-]+):([\w./~-]+)$/.exec(url) ??
    [];
  return host && path && `${host.replace(/^(?:ssh|www)\./, "")}/${path.replace(/(?:\.git)?\/*$/, "")}`.toLowerCase();
}
