import { lazy } from "../collections.js";
import type { Document } from "../manifest/document.js";
import { writtenKind } from "../manifest/sniff.js";
import { type Batch, type Deployer, manifestOf, type Provenance, Unit, type UnitInfo } from "../manifest/unit.js";
import { type Mapping, textAt } from "../manifest/value.js";

/** One document of a renderer's output. */
export interface Output {
  readonly document: Document;
  /** Tells where each of its objects came from, and removes what was added only for that purpose. */
  readonly explain: (
    body: Mapping,
    index: number,
  ) => Pick<Provenance, "file" | "trace" | "isChartCrd"> & { readonly body: Mapping };
}

export function unitOf(
  info: UnitInfo,
  home: string,
  outputs: readonly Output[],
  deployerOf: (body: Mapping) => Deployer,
): Unit {
  return new Unit(info, (unit) =>
    outputs.map(({ document, explain }): Batch => ({
      kind: writtenKind(document),
      text: document.text,
      isSubject: true,
      manifests: lazy(() =>
        document.objects().map((written, index) => {
          const { body, ...provenance } = explain(written.body, index);
          return manifestOf(body, { ...provenance, unit, home, deployer: deployerOf(body) });
        }),
      ),
    })),
  );
}

/** Helm deletes and recreates a hook instead of upgrading it. */
export function withHelmHooks(deployer: Deployer): (body: Mapping) => Deployer {
  return (body) =>
    textAt(body, "metadata", "annotations", "helm.sh/hook") ? { ...deployer, applier: "create" } : deployer;
}
