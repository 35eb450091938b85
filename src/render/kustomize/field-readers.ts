// Searches the repository's text for patches and replacements that may need a field that a fix deletes. False matches
// are harmless: a match only means that the fix is tested with a build.
import { lazy, memoize } from "../../collections.js";
import type { SourceFile } from "../../source/file.js";
import { hasManifestExtension, textOf } from "../files.js";
import { type Kustomization, type KustomizationGraph, pathFrom, isComponent } from "./graph.js";
import { isGeneratorInput, referencesIn } from "./references.js";

/** JSON patches, replacements, vars and selectors read an object. Kustomize's other settings only write to it. */
const READS_FIELDS = /\bop\\*["']?\s*:|\bfieldpath|(?:label|annotation)Selector/i;

export const FLUX_OR_ARGO = /\b(?:toolkit\.fluxcd|argoproj)\.io\//;

/** A JSON patch can give a Flux Kustomization, a HelmRelease or an Application a patch of its own. */
const PATCHES_A_DEPLOYER = /\/(?:patches|postRenderers|kustomize)\b(?![.])/;

/** The keys in the path of a field that is to be deleted. */
export interface FieldKeys {
  /** The deleted keys, and the key of a list whose items shift. Any path through one of them is affected. */
  readonly removed: readonly string[];
  /** The keys above the field. Only a path that ends at one of them is affected. */
  readonly parents: readonly string[];
}

export class FieldReaders {
  constructor(private readonly graph: KustomizationGraph) {}

  /** The files with a patch, a replacement, a variable or a selector that seems to name a field of `file`. */
  filesReferringTo(file: SourceFile, { removed, parents }: FieldKeys): readonly SourceFile[] {
    // Match only a key's last word, because paths escape the dots and slashes in a key in several ways.
    const wordsOf = (keys: readonly string[]): string =>
      keys.map((key) => key.match(/[a-z\d]+/gi)?.at(-1) ?? "").join("|");
    const through = String.raw`(?:${wordsOf(removed)})(?![\w:])`;
    const endingAt = String.raw`(?:${wordsOf(parents)})(?:[/.](?:\d+|\*|\[[^\]\n]{0,200}\]))?(?![\w:/.])`;
    const named = this.matching(parents.length > 0 ? `${through}|${endingAt}` : through);
    return named.length > 0 && this.affectedBy(named)(file) ? named : [];
  }

  /** Whether a generator packs the file's text into a ConfigMap or a Secret. */
  isGeneratorInput(file: SourceFile): boolean {
    return this.generatorInputs().has(file);
  }

  /**
   * Those of `files` that affect a kustomization's build: its own files, and those of a deployer that names its folder.
   */
  filesAffecting(kustomization: Kustomization, files: readonly SourceFile[]): SourceFile[] {
    const own = new Set(this.filesOf(this.graph.closureOf(kustomization)));
    return files.filter(
      (file) => own.has(file) || (FLUX_OR_ARGO.test(file.text) && file.text.includes(kustomization.folder)),
    );
  }

  private readonly matching = memoize((source: string) => {
    const pattern = new RegExp(source);
    return this.candidates().filter(({ text }) => pattern.test(text));
  });

  /**
   * Tests whether these patches can affect a file. A kustomization's patches affect only the builds that include it.
   */
  private readonly affectedBy = memoize((patches: readonly SourceFile[]): ((file: SourceFile) => boolean) => {
    const { graph } = this;
    const wanted = new Set(patches);
    const holders = new Set(
      graph.kustomizations().filter((kustomization) => this.filesOf([kustomization]).some((file) => wanted.has(file))),
    );
    const usedBy = graph
      .kustomizations()
      .filter((kustomization) => graph.closureOf(kustomization).some((member) => holders.has(member)));
    const members = [...new Set(usedBy.flatMap(graph.closureOf))];
    const built = new Set(this.filesOf(members));
    const isForDeployer = (file: SourceFile): boolean =>
      !built.has(file) || FLUX_OR_ARGO.test(file.text) || PATCHES_A_DEPLOYER.test(file.text);
    // A deployer's patch can apply to any file. So can a component's, because a deployer can add it to any build.
    if (patches.some(isForDeployer) || usedBy.some(isComponent)) return () => true;
    const usesCharts = members.some((kustomization) => graph.linksOf(kustomization).charts.length > 0);
    return (file) => usesCharts || built.has(file);
  });

  private readonly candidates = lazy(() => {
    const manifests = [...this.graph.revision.files.values()].filter(({ path }) => hasManifestExtension(path));
    const files = new Set([...manifests, ...this.filesOf(this.graph.kustomizations())]);
    return [...files].filter((file) => READS_FIELDS.test(textOf(file)));
  });

  private readonly generatorInputs = lazy(() => {
    const paths = this.graph
      .kustomizations()
      .flatMap(({ folder, declaration }) =>
        referencesIn(declaration.value).flatMap(({ at, target }) =>
          isGeneratorInput(at) ? pathFrom(folder, target) : [],
        ),
      );
    return new Set(paths.map((path) => this.graph.revision.files.get(path)));
  });

  private filesOf(kustomizations: readonly Kustomization[]): SourceFile[] {
    const { graph } = this;
    return kustomizations
      .flatMap((kustomization) => graph.pathsOf(kustomization))
      .flatMap((path) => graph.revision.files.get(path) ?? []);
  }
}
