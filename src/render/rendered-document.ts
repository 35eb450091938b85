import { lazy } from "../collections.js";
import type { Document } from "../manifest/document.js";
import type { Mapping } from "../manifest/value.js";
import type { Tree } from "../run/context.js";
import type { ApplySettings } from "../units/apply-settings.js";
import type { NotChecked } from "../units/not-checked.js";
import { type LazyDocument, manifestOf, type ObjectSource, Unit, type UnitInfo } from "../units/unit.js";

/** One document of a renderer's output. */
export interface RenderedDocument {
  readonly document: Document;
  /**
   * Tells where one of its objects came from. The returned body lacks any annotation that was added only for tracing.
   */
  readonly sourceOf: (
    body: Mapping,
    index: number,
  ) => Pick<
    ObjectSource,
    "file" | "trace" | "isChartCrd" | "upgrade" | "unsetVariables" | "uncertainFields" | "doubt" | "lacksPatches"
  > & {
    readonly body: Mapping;
  };
}

export function lazyDocumentsOf(
  outputs: readonly RenderedDocument[],
  { unit, sourceRoot, namespace }: Pick<ObjectSource, "unit" | "sourceRoot"> & { namespace?: string },
  applySettings: ApplySettings,
): LazyDocument[] {
  return outputs.map(({ document, sourceOf }) => ({
    kind: document.kind,
    text: document.text,
    sourceRoot,
    applySettings,
    isInScope: true,
    isOpen: true,
    manifests: lazy(() =>
      document.objects().map((written, index) => {
        const { body, ...source } = sourceOf(written.body, index);
        // Treat every line that sets a Secret's field as sensitive. A patch or a values file does not show that it sets
        // one.
        const trace: ObjectSource["trace"] =
          body.kind === "Secret" ? (path) => ({ ...source.trace(path), isSensitive: true }) : source.trace;
        return manifestOf(
          body,
          { ...source, trace, unit, sourceRoot, applySettings, text: document.text, isInScope: true },
          namespace,
        );
      }),
    ),
  }));
}

export function unitOf(
  info: UnitInfo,
  sourceRoot: string,
  outputs: readonly RenderedDocument[],
  applySettings: ApplySettings,
): Unit {
  return new Unit({ ...info, renderedFrom: { folder: sourceRoot, applySettings } }, (unit) =>
    lazyDocumentsOf(outputs, { unit, sourceRoot }, applySettings),
  );
}

export interface RenderOutput {
  readonly outputs: readonly RenderedDocument[];
  readonly notChecked: readonly NotChecked[];
}

/** Adds `usedBy` to each traced field: the units that use its file, and so may need its line. */
export function withUsedBy(outputs: readonly RenderedDocument[], usersOf: Tree["usersOf"]): RenderedDocument[] {
  return outputs.map(({ document, sourceOf }) => ({
    document,
    sourceOf(body, index) {
      const source = sourceOf(body, index);
      return {
        ...source,
        trace(path) {
          const origin = source.trace(path);
          return { ...origin, usedBy: () => usersOf(origin.file.path) };
        },
      };
    },
  }));
}

/** Gives each object the reason why it may be deployed differently, if there is one. */
export function withDoubt(
  outputs: readonly RenderedDocument[],
  doubt: string | undefined,
): readonly RenderedDocument[] {
  if (doubt === undefined) return outputs;
  return outputs.map(({ document, sourceOf }) => ({
    document,
    sourceOf: (body, index) => ({ ...sourceOf(body, index), doubt }),
  }));
}
