import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt } from "../../manifest/value.js";
import type { Sandbox } from "../../run/sandbox.js";
import { SourceFile } from "../../source/file.js";
import { Revision } from "../../source/revision.js";
import type { RenderedDocument } from "../rendered-document.js";
import { build } from "./build.js";
import { BuildDirectory } from "./build-directory.js";
import { editedKustomization } from "./edits.js";
import { KustomizationGraph } from "./graph.js";

/**
 * Runs a HelmRelease's Kustomize `postRenderers` over a chart's output. A field that no patch sets is still traced to
 * the chart.
 */
export async function postRender(
  outputs: readonly RenderedDocument[],
  renderers: readonly TracedValue[],
  sandbox: Sandbox,
): Promise<readonly RenderedDocument[]> {
  const [renderer, ...later] = renderers;
  if (!renderer || outputs.length === 0) return outputs;
  const printed = SourceFile.fromText("printed.yaml", outputs.map(({ document }) => document.text).join("\n---\n"));
  const start = { folder: ".", declaration: { value: { resources: [printed.path] }, trace: () => renderer.trace([]) } };
  const kustomization = editedKustomization(start, {
    patches: partOf(renderer, "kustomize", "patches"),
    images: partOf(renderer, "kustomize", "images"),
  });
  const built = await build(
    kustomization,
    new BuildDirectory(new KustomizationGraph(new Revision(new Map([[printed.path, printed]]))), sandbox),
    sandbox,
  );

  const keyOf = (body: Parameters<RenderedDocument["sourceOf"]>[0]): string =>
    `${textAt(body, "kind") ?? ""}/${textAt(body, "metadata", "name") ?? ""}`;
  const originals = new Map(
    outputs.flatMap(({ document, sourceOf }) =>
      document.objects().map(({ body }, index) => [keyOf(body), sourceOf(body, index)] as const),
    ),
  );
  const patched = built.outputs.map(({ document, sourceOf }): RenderedDocument => ({
    document,
    sourceOf(annotated, index) {
      const { body, trace } = sourceOf(annotated, index);
      const original = originals.get(keyOf(body));
      return {
        body,
        file: original?.file ?? renderer.trace([]).file.path,
        isChartCrd: original?.isChartCrd,
        trace(path) {
          const origin = trace(path);
          return origin.file === printed ? (original?.trace(path) ?? renderer.trace([])) : origin;
        },
      };
    },
  }));
  return postRender(patched, later, sandbox);
}
