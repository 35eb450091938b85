// What a Kustomization removes from an object before it applies it. A HelmRelease removes nothing.
// https://github.com/fluxcd/pkg/blob/main/ssa/normalize/normalize.go
import { HELM_CONTROLLER } from "../../appliers/adoption.js";
import { memoizeWeakly } from "../../collections.js";
import { hasGoType, type RoundTrip, throughGoType } from "../../kubernetes/go-types.js";
import { CRD, groupKindOf } from "../../kubernetes/kinds.js";
import { Schema } from "../../kubernetes/schema.js";
import { isPlaceholder } from "../../manifest/placeholders.js";
import { type Mapping, mappingAt, textAt, without } from "../../manifest/value.js";
import type { ApplySettings } from "../../units/apply-settings.js";
import type { Normalization } from "../deployer.js";

/** Flux sends these as they are written, because their Go types would reset the rules of an aggregated role. */
const SENT_AS_WRITTEN = ["Role.rbac.authorization.k8s.io", "ClusterRole.rbac.authorization.k8s.io"];

const CONVERSION_CA_BUNDLE = ["spec", "conversion", "webhook", "clientConfig", "caBundle"];

export function normalizationFor(
  { declaredBy, fieldManager }: ApplySettings,
  isFromChart: boolean,
): Normalization | undefined {
  // The user can name Flux as the applier where no declaration is seen. A chart is then deployed by a HelmRelease.
  const isHelmRelease = !declaredBy && (isFromChart || fieldManager === HELM_CONTROLLER);
  return isHelmRelease ? undefined : { normalize: normalizeAsFlux, sendsStringDataAsData: true };
}

/** Equal documents share one parsed value, so each is converted once. */
export const normalizeAsFlux = memoizeWeakly((written: Mapping): RoundTrip => {
  const [apiVersion, kind] = [textAt(written, "apiVersion") ?? "", textAt(written, "kind") ?? ""];
  const groupKind = groupKindOf(apiVersion, kind);
  if (groupKind === CRD) return { body: withoutInvalidCaBundle(written), unknownFields: [] };
  // Flux decrypts an object first, so the `sops` key of an encrypted one is not an unknown field.
  if (SENT_AS_WRITTEN.includes(groupKind) || "sops" in written) return { body: written, unknownFields: [] };

  const schema = hasGoType(groupKind) ? Schema.ofBuiltIn(apiVersion, kind) : undefined;
  const { body, unknownFields } = (schema && throughGoType(written, schema)) ?? { body: written, unknownFields: [] };
  return {
    body: "status" in body ? mappingAt(without(body, ["status"])) : body,
    unknownFields: unknownFields.filter(([first, second]) => first !== "status" || second === undefined),
  };
});

/** Since 1.7, kustomize-controller removes a bundle that holds no certificate, such as the common stand-in `Cg==`. */
function withoutInvalidCaBundle(crd: Mapping): Mapping {
  const bundle = textAt(crd, ...CONVERSION_CA_BUNDLE);
  const isKept =
    !bundle || isPlaceholder(bundle) || Buffer.from(bundle, "base64").includes("-----BEGIN CERTIFICATE-----");
  return isKept ? crd : mappingAt(without(crd, CONVERSION_CA_BUNDLE));
}
