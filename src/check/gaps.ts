// Says what the checks cannot judge in an object that was read and rendered. None of it is a fault of the object.
import { deployerOf } from "../deployers/deployers.js";
import { HELM_RELEASE } from "../deployers/flux/helm-release.js";
import { RESOURCE_SET } from "../deployers/flux/resource-set/objects.js";
import { isBuiltInKindName, isCustomKind } from "../kubernetes/kinds.js";
import { Schema, SCHEMA_VERSION } from "../kubernetes/schema.js";
import { isPlaceholder } from "../manifest/placeholders.js";
import { type Path, valueAt } from "../manifest/value.js";
import { STREAM_NAME } from "../source/file.js";
import type { Gap } from "../units/coverage.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { code, listOf } from "../words.js";
import { skippedIn } from "./custom-resources.js";
import { differencesOf } from "./differences.js";
import { encryptedEditOf } from "./encryption.js";
import { failedRulesOn } from "./failed-rules.js";
import type { CheckContext } from "./problem.js";
import { checkRemovedApi } from "./removed-api.js";
import { schemaGapsOf } from "./schema.js";

export type FileGap = { readonly file: string } & Omit<ObjectGap, "fields">;

/** `fields` are the parts of the object that were not judged. An empty path is the whole object. */
interface ObjectGap extends Gap {
  readonly fields: readonly Path[];
  /** A dry run judges what was skipped. */
  readonly isLeftToServer?: boolean;
}

/** With a base version, a gap counts only if the change edits a field in it, and belongs to the file that sets that field. */
export function gapsOf(manifest: Manifest, before: () => Manifest | undefined, context: CheckContext): FileGap[] {
  if (manifest.unit.valuesOverride) return [];
  const own = hiddenKindOf(manifest) ?? unrenderedContentOf(manifest) ?? unknownVersionOf(manifest, context);
  const ofChecks = (): Gap[] => [...schemaGapsOf(manifest, context), ...failedRulesOn(manifest, context)];
  const gaps = own ? [own] : ofChecks().map((gap): ObjectGap => ({ ...gap, fields: [[]] }));
  gaps.push(...skippedRulesOf(manifest, before, context));
  const encrypted = encryptedEditOf(manifest, before, context);
  if (encrypted) gaps.push({ ...encrypted, fields: [["data"], ["stringData"]] });
  return gaps.flatMap(({ fields, ...gap }): FileGap | [] => {
    const earlier = before();
    if (!earlier) return { ...gap, file: manifest.file };
    const edited = fields
      .flatMap((field) =>
        differencesOf(valueAt(earlier.body, field), valueAt(manifest.body, field)).map((below) => [...field, ...below]),
      )
      // A chart's version is in a label of each of its objects, so every release would count.
      .find(([top, key]) => top !== "metadata" || key !== "labels");
    return edited ? { ...gap, file: manifest.trace(edited).file.path } : [];
  });
}

function skippedRulesOf(manifest: Manifest, before: () => Manifest | undefined, context: CheckContext): ObjectGap[] {
  const skipped = skippedIn(manifest, before, context);
  if (skipped.length === 0) return [];
  const lacking = [...new Set(skipped.flatMap((each) => each.lacking ?? []))];
  const why = lacking.length > 0 ? `ssa-lint cannot evaluate ${listOf(lacking)}` : "that takes too many steps";
  return [
    {
      fields: skipped.map(({ path }) => path),
      isLeftToServer: true,
      cause: "Some of a CRD's validation rules were skipped.",
      reason: `${titleOf(manifest)} was not held against every validation rule of its CRD, as ${why}.`,
      help: "Add `--dry-run local`, so that an API server runs them.",
    },
  ];
}

function hiddenKindOf({ apiVersion, kind, body }: Manifest): ObjectGap | undefined {
  if (!isPlaceholder(apiVersion) && !isPlaceholder(kind)) return undefined;
  return body.sops === undefined
    ? {
        fields: [[]],
        cause: "The object's kind or API version is a placeholder.",
        reason: "The `kind` or `apiVersion` of an object is a placeholder, so it has no schema to be checked against.",
        help: "Fill in the placeholders, and pipe the result to `ssa-lint -`.",
      }
    : {
        fields: [[]],
        cause: "SOPS encrypts the whole object.",
        reason: "SOPS encrypts the `kind` of an object too, so no rule or schema applies to it.",
        help: "Encrypt only the values, as with `--encrypted-regex '^(data|stringData)$'`.",
      };
}

/**
 * An unknown kind in one of these groups is misspelt or was removed. In another, it may be newer than the schemas, or
 * belong to another tool, and is then treated like a custom resource without its CRD.
 */
const OLDEST_GROUPS = /^(?:v1$|(?:apps|autoscaling|batch|extensions|policy)\/)/;

function unknownVersionOf(manifest: Manifest, context: CheckContext): ObjectGap | undefined {
  const { apiVersion, kind, groupKind } = manifest;
  if (Schema.ofBuiltIn(apiVersion, kind) || isCustomKind(groupKind)) return undefined;
  if (!OLDEST_GROUPS.test(apiVersion) && !isBuiltInKindName(kind)) return undefined;
  if (checkRemovedApi(manifest, context).length > 0) return undefined;
  return {
    fields: [[]],
    cause: "The kind has no schema in this API version.",
    reason: `${titleOf(manifest)} was not checked against a schema, as Kubernetes ${SCHEMA_VERSION} does not serve that kind in ${code(apiVersion)} by default.`,
    help: "Correct `apiVersion` or `kind`. If your cluster does serve them, add the file to `exclude`.",
  };
}

/** Kinds whose controller deploys other objects that ssa-lint does not render, with the fields that say which. */
const UNRENDERED_FIELDS = new Map(
  Object.entries({
    Template: ["objects", "parameters"],
    "Template.template.openshift.io": ["objects", "parameters"],
    "HelmRelease.helm.fluxcd.io": ["spec"],
    "HelmChart.helm.cattle.io": ["spec"],
    "HelmChartConfig.helm.cattle.io": ["spec"],
    "Release.helm.crossplane.io": ["spec.forProvider"],
    "Object.kubernetes.crossplane.io": ["spec.forProvider.manifest"],
    "App.kappctrl.k14s.io": ["spec.fetch", "spec.template"],
    "ManifestWork.work.open-cluster-management.io": ["spec.workload"],
    "SyncSet.hive.openshift.io": ["spec.resources"],
    "SelectorSyncSet.hive.openshift.io": ["spec.resources"],
  }),
);

const DEPLOYER_KIND = /^(?:Kustomization\.kustomize\.toolkit\.fluxcd\.io|Application(?:Set)?\.argoproj\.io)$/;

/** Deployers are searched for before HelmReleases are rendered, and only in this repository's files. */
function isDeployerFoundTooLate(manifest: Manifest): boolean {
  const isDeployer = DEPLOYER_KIND.test(manifest.groupKind);
  if (!isDeployer && manifest.groupKind !== HELM_RELEASE && manifest.groupKind !== RESOURCE_SET) return false;
  const { unit, applySettings, kind } = manifest;
  if (applySettings.followedKinds?.includes(kind)) return false;
  // Tracing a template's line takes another render.
  const mayBeThirdParty = isDeployer && unit.type !== "plain" && !/(?:^|\/)templates\//.test(manifest.file);
  return (
    deployerOf(manifest)?.addReleases !== undefined ||
    (mayBeThirdParty && manifest.trace(["kind"]).isThirdParty === true)
  );
}

function unrenderedContentOf(manifest: Manifest): ObjectGap | undefined {
  const isPipedSet = manifest.groupKind === RESOURCE_SET && manifest.file === STREAM_NAME;
  const names = isPipedSet || isDeployerFoundTooLate(manifest) ? ["spec"] : UNRENDERED_FIELDS.get(manifest.groupKind);
  const fields = names?.map((name) => name.split(".")).filter((field) => valueAt(manifest.body, field) != null);
  if (!fields?.length) return undefined;
  return {
    fields,
    cause: "An object deploys other objects, which are not rendered.",
    reason: `${titleOf(manifest)} was checked, but the objects that it deploys were not rendered.`,
    help: "Render them yourself, and pipe the output to `ssa-lint -`.",
  };
}
