import type { TracedValue } from "../../manifest/traced-value.js";
import { mappingAt, valueAt, withValue } from "../../manifest/value.js";
import type { RenderedDocument } from "../../render/rendered-document.js";

/** Adds `commonMetadata` to each object. Unlike Kustomize's `commonLabels`, it changes no selector or Pod template. */
export function withCommonMetadata(
  outputs: readonly RenderedDocument[],
  common: TracedValue,
): readonly RenderedDocument[] {
  const maps = ["labels", "annotations"].filter((map) => valueAt(common.value, [map]));
  if (maps.length === 0) return outputs;
  return outputs.map(({ document, sourceOf }) => ({
    document,
    sourceOf(written, index) {
      const { body, trace, ...rest } = sourceOf(written, index);
      const metadata = maps.map(
        (map) => [map, { ...mappingAt(body, "metadata", map), ...mappingAt(common.value, map) }] as const,
      );
      return {
        ...rest,
        body: mappingAt(
          withValue(body, ["metadata"], { ...mappingAt(body, "metadata"), ...Object.fromEntries(metadata) }),
        ),
        trace: (path) =>
          path[0] === "metadata" && path.length === 3 && valueAt(common.value, path.slice(1)) !== undefined
            ? { ...common.trace(path.slice(1)), field: undefined }
            : trace(path),
      };
    },
  }));
}
