// A search of the text for what may need a field. It errs towards yes, and only decides whether a trial build is worth
// its time.
import { lazy, memoize } from "../../collections.js";
import type { SourceFile } from "../../source/file.js";
import { hasManifestExtension, textOf } from "../files.js";
import { type Kustomization, type KustomizationGraph, pathFrom } from "./graph.js";
import { isComponent } from "./job.js";
import { isGeneratorInput, referencesIn } from "./references.js";

/** JSON patches, replacements, vars and selectors read an object. Kustomize's other settings only write to it. */
const READS_FIELDS = /\bop\\*["']?\s*:|\bfieldpath|(?:label|annotation)Selector/i;

export const FLUX_OR_ARGO = /\b(?:toolkit\.fluxcd|argoproj)\.io\//;

/** A JSON patch can give a Flux Kustomization, a HelmRelease or an Application a patch of its own. */
const PATCHES_A_DEPLOYER = /\/(?:patches|postRenderers|kustomize)\b(?![.])/;

/** The keys on the way to a field that is to be deleted. */
export interface FieldKeys {
  /** Those that go, and that of a list whose items move up. A path through one of them leads elsewhere afterwards. */
  readonly removed: readonly string[];
  /** Those above. Only a path that ends at one of them gives another value afterwards. */
  readonly parents: readonly string[];
}

export class FieldReaders {
  constructor(private readonly graph: KustomizationGraph) {}

  /** The files with a patch, a replacement, a variable or a selector that seems to name a field of `file`. */
  naming(file: SourceFile, { removed, parents }: FieldKeys): readonly SourceFile[] {
    // Paths escape the dots and slashes of a key in several ways, all of which leave its last word as it is.
    const wordsOf = (keys: readonly string[]): string =>
      keys.map((key) => key.match(/[a-z\d]+/gi)?.at(-1) ?? "").join("|");
    const through = String.raw`(?:${wordsOf(removed)})(?![\w:])`;
    const endingAt = String.raw`(?:${wordsOf(parents)})(?:[/.](?:\d+|\*|\[[^\]\n]{0,200}\]))?(?![\w:/.])`;
    const named = this.matching(parents.length > 0 ? `${through}|${endingAt}` : through);
    return named.length > 0 && this.reachOf(named)(file) ? named : [];
  }

  /** Whether a generator packs the file's text into a ConfigMap or a Secret. */
  isGeneratorInput(file: SourceFile): boolean {
    return this.generatorInputs().has(file);
  }

  /** Those of the files that have a say in a kustomization's build: its own, and those of a deployer that names it. */
  bearingOn(kustomization: Kustomization, files: readonly SourceFile[]): SourceFile[] {
    const own = new Set(this.filesOf(this.graph.closureOf(kustomization)));
    return files.filter(
      (file) => own.has(file) || (FLUX_OR_ARGO.test(file.text) && file.text.includes(kustomization.folder)),
    );
  }

  private readonly matching = memoize((source: string) => {
    const pattern = new RegExp(source);
    return this.candidates().filter(({ text }) => pattern.test(text));
  });

  /** Tells which files these patches can act on. Those of a kustomization act only on the builds that include it. */
  private readonly reachOf = memoize((patches: readonly SourceFile[]): ((file: SourceFile) => boolean) => {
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
    // A deployer can add a component to any build.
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
