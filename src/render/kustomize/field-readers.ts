// A search of the text for what may need a field. It errs towards yes, and only decides whether a trial build is worth
// its time.
import { lazy, memoize } from "../../collections.js";
import type { SourceFile } from "../../source/file.js";
import { hasManifestExtension, textOf } from "../files.js";
import { type Graph, type Layer, pathFrom } from "./graph.js";
import { isGeneratorInput, referencesIn } from "./references.js";

/** JSON patches, replacements, vars and selectors read an object. Kustomize's other settings only write to it. */
const READS_FIELDS = /\bop\\*["']?\s*:|\bfieldpath|(?:label|annotation)Selector/i;

export const FLUX_OR_ARGO = /\b(?:toolkit\.fluxcd|argoproj)\.io\//;

/** The keys on the way to a field that is to be deleted. */
export interface FieldKeys {
  /** Those that go, and that of a list whose items move up. A path through one of them leads elsewhere afterwards. */
  readonly removed: readonly string[];
  /** Those above. Only a path that ends at one of them gives another value afterwards. */
  readonly parents: readonly string[];
}

export class FieldReaders {
  constructor(private readonly graph: Graph) {}

  /** The files with a patch, a replacement, a variable or a selector that seems to name the field. */
  naming({ removed, parents }: FieldKeys): readonly SourceFile[] {
    // Paths escape the dots and slashes of a key in several ways, all of which leave its last word as it is.
    const wordsOf = (keys: readonly string[]): string =>
      keys.map((key) => key.match(/[a-z\d]+/gi)?.at(-1) ?? "").join("|");
    const through = String.raw`(?:${wordsOf(removed)})(?![\w:])`;
    const endingAt = String.raw`(?:${wordsOf(parents)})(?:[/.](?:\d+|\*|\[[^\]\n]{0,200}\]))?(?![\w:/.])`;
    return this.matching(parents.length > 0 ? `${through}|${endingAt}` : through);
  }

  /** Whether a generator packs the file's text into a ConfigMap or a Secret. */
  isGeneratorInput(file: SourceFile): boolean {
    return this.generatorInputs().has(file);
  }

  /** Those of the files that have a say in a kustomization's build: its own, and those of a deployer that names it. */
  bearingOn(layer: Layer, files: readonly SourceFile[]): SourceFile[] {
    const own = new Set(this.filesOf(this.graph.closureOf(layer)));
    return files.filter((file) => own.has(file) || (FLUX_OR_ARGO.test(file.text) && file.text.includes(layer.folder)));
  }

  private readonly matching = memoize((source: string) => {
    const pattern = new RegExp(source);
    return this.candidates().filter(({ text }) => pattern.test(text));
  });

  private readonly candidates = lazy(() => {
    const manifests = [...this.graph.revision.files.values()].filter(({ path }) => hasManifestExtension(path));
    const files = new Set([...manifests, ...this.filesOf(this.graph.layers())]);
    return [...files].filter((file) => READS_FIELDS.test(textOf(file)));
  });

  private readonly generatorInputs = lazy(() => {
    const paths = this.graph
      .layers()
      .flatMap(({ folder, declaration }) =>
        referencesIn(declaration.value).flatMap(({ at, target }) =>
          isGeneratorInput(at) ? pathFrom(folder, target) : [],
        ),
      );
    return new Set(paths.map((path) => this.graph.revision.files.get(path)));
  });

  private filesOf(layers: readonly Layer[]): SourceFile[] {
    const { graph } = this;
    return layers.flatMap((layer) => graph.pathsOf(layer)).flatMap((path) => graph.revision.files.get(path) ?? []);
  }
}
