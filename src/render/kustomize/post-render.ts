import { type Declaration, partOf } from "../../manifest/traced-value.js";
import { textAt } from "../../manifest/value.js";
import type { Workshop } from "../../run/sandbox.js";
import { SourceFile } from "../../source/file.js";
import { Revision } from "../../source/revision.js";
import type { Output } from "../rendered-document.js";
import { build } from "./build.js";
import { Staging } from "./build-directory.js";
import { editedLayer } from "./edits.js";
import { Graph } from "./graph.js";

/** Runs a HelmRelease's Kustomize patches over a chart's output. A field that no patch set is traced as before. */
export async function postRender(
  outputs: readonly Output[],
  renderers: readonly Declaration[],
  workshop: Workshop,
): Promise<readonly Output[]> {
  const [renderer, ...later] = renderers;
  if (!renderer || outputs.length === 0) return outputs;
  const printed = SourceFile.fromText("printed.yaml", outputs.map(({ document }) => document.text).join("\n---\n"));
  const start = { folder: ".", declaration: { value: { resources: [printed.path] }, trace: () => renderer.trace([]) } };
  const layer = editedLayer(start, {
    patches: partOf(renderer, "kustomize", "patches"),
    images: partOf(renderer, "kustomize", "images"),
  });
  const built = await build(
    layer,
    new Staging(new Graph(new Revision(new Map([[printed.path, printed]]))), workshop),
    workshop,
  );

  const keyOf = (body: Parameters<Output["explain"]>[0]): string =>
    `${textAt(body, "kind") ?? ""}/${textAt(body, "metadata", "name") ?? ""}`;
  const originals = new Map(
    outputs.flatMap(({ document, explain }) =>
      document.objects().map(({ body }, index) => [keyOf(body), explain(body, index)] as const),
    ),
  );
  const patched = built.outputs.map(({ document, explain }): Output => ({
    document,
    explain(annotated, index) {
      const { body, trace } = explain(annotated, index);
      const original = originals.get(keyOf(body));
      return {
        body,
        file: original?.file ?? renderer.trace([]).file.path,
        trace(path) {
          const origin = trace(path);
          return origin.file === printed ? (original?.trace(path) ?? renderer.trace([])) : origin;
        },
      };
    },
  }));
  return postRender(patched, later, workshop);
}
