import { lazy } from "../collections.js";
import type { Document } from "../manifest/document.js";
import type { Mapping } from "../manifest/value.js";
import type { Deployer } from "../units/apply-settings.js";
import type { Batch } from "../units/lazy-documents.js";
import type { Obstacle } from "../units/not-checked.js";
import { manifestOf, type Provenance, Unit, type UnitInfo } from "../units/unit.js";

/** One document of a renderer's output. */
export interface Output {
  readonly document: Document;
  /** Tells where each of its objects came from, and removes what was added only for that purpose. */
  readonly explain: (
    body: Mapping,
    index: number,
  ) => Pick<Provenance, "file" | "trace" | "isChartCrd"> & { readonly body: Mapping };
}

export function batchesOf(
  outputs: readonly Output[],
  { unit, home, namespace }: Pick<Provenance, "unit" | "home"> & { namespace?: string },
  deployer: Deployer,
): Batch[] {
  return outputs.map(({ document, explain }) => ({
    kind: document.kind,
    text: document.text,
    home,
    deployer,
    isSubject: true,
    isOpen: true,
    manifests: lazy(() =>
      document.objects().map((written, index) => {
        const { body, ...provenance } = explain(written.body, index);
        // A patch or a values file can set a Secret's field without saying that it is one.
        const trace: Provenance["trace"] =
          body.kind === "Secret" ? (path) => ({ ...provenance.trace(path), isSensitive: true }) : provenance.trace;
        return manifestOf(
          body,
          { ...provenance, trace, unit, home, deployer, text: document.text, isSubject: true },
          namespace,
        );
      }),
    ),
  }));
}

export function unitOf(info: UnitInfo, home: string, outputs: readonly Output[], deployer: Deployer): Unit {
  return new Unit(info, (unit) => batchesOf(outputs, { unit, home }, deployer));
}

export interface Inflated {
  readonly outputs: readonly Output[];
  readonly obstacles: readonly Obstacle[];
}

/** Adds which units build on the line's file, and so may need the line. */
export function withUsers(outputs: readonly Output[], usersOf: (path: string) => readonly string[]): Output[] {
  return outputs.map(({ document, explain }) => ({
    document,
    explain(body, index) {
      const explained = explain(body, index);
      return {
        ...explained,
        trace(path) {
          const origin = explained.trace(path);
          return { ...origin, users: () => usersOf(origin.file.path) };
        },
      };
    },
  }));
}
