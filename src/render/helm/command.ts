// Builds the arguments of `helm template`, and splits its output into documents.
import { fullVersionOf } from "../../kubernetes/api-versions.js";
import { type Document, documentsOf } from "../../manifest/document.js";
import { mayBeManifest } from "../../manifest/sniff.js";
import { mappingAt } from "../../manifest/value.js";
import { digestOf } from "../../run/cache/render-cache.js";
import type { Sandbox } from "../../run/sandbox.js";
import { SourceFile } from "../../source/file.js";
import type { Revision } from "../../source/revision.js";
import { RenderError } from "../../units/not-checked.js";
import { hasManifestExtension, manifestTextOf } from "../files.js";
import { flagsForApis } from "./capabilities.js";
import { integerArguments, type ValuesLayer } from "./release.js";

export interface Release {
  readonly name: string;
  readonly namespace: string;
  /** In the order of `--values` flags: later ones override earlier ones. */
  readonly values: readonly ValuesLayer[];
  /** Present if the release comes only from these files, the chart and the configuration, as without a deployer. */
  readonly sources?: readonly SourceFile[];
  /** Whether to pass `--is-upgrade`. Argo CD and Kustomize never do. */
  readonly isUpgrade: boolean;
  /** How its deployer renders an upgrade: with a cluster for `lookup` to read, or without. If absent, none is checked. */
  readonly upgrades?: "in-cluster" | "offline";
  /** The templates for whose objects an upgrade is rendered. By default, it is for all. */
  readonly checksUpgradeOf?: (template: SourceFile) => boolean;
  /** Whether `crds/` is part of the output. */
  readonly includesCrds?: boolean;
  /** Extra `--api-versions` that this cluster is known to serve. */
  readonly apiVersions?: readonly string[];
  /** The version that the chart sees in `.Capabilities`. By default, it is that of the run. */
  readonly kubeVersion?: string;
  readonly skipsSchemaValidation?: boolean;
  readonly skipsTests?: boolean;
  /** The APIs that the cluster lacks, although it is assumed to serve those that the chart tests for. */
  readonly absentApiVersions?: readonly string[];
  /** The values are a guess, so a failure is not shown, and is thrown as the `ProgramError` that it is. */
  readonly isTrial?: boolean;
  /** Whether to find out which branches of the templates run. */
  readonly tracksBranches?: boolean;
}

export interface HelmDocument {
  /** Identifies the document in the render with markers too. It does not use the object's name, which may be random. */
  readonly id: string;
  /** Its template, as Helm names it. */
  readonly source: string;
  readonly document: Document;
}

export function helmOf(sandbox: Sandbox): string {
  const helm = sandbox.find("helm");
  if (!helm) throw new RenderError("helm", "tool");
  return helm;
}

/** The arguments of `helm template`, except the chart's path, which the caller appends. */
export function argumentsFor(release: Release, flags: readonly string[], sandbox: Sandbox): string[] {
  const files = release.values.map(({ value }) => valuesFileOf(JSON.stringify(mappingAt(value)), sandbox));
  const absent = flagsForApis(release.absentApiVersions ?? []);
  return [
    "template",
    `--namespace=${release.namespace}`,
    `--kube-version=${release.kubeVersion ?? fullVersionOf(sandbox.clusterVersion)}`,
    ...(release.skipsSchemaValidation ? ["--skip-schema-validation"] : []),
    // With this flag, Helm prints its output even if that is not valid YAML.
    ...(release.isTrial ? ["--debug"] : []),
    ...(release.skipsTests ? ["--skip-tests"] : []),
    ...(release.isUpgrade ? ["--is-upgrade"] : []),
    ...(release.includesCrds ? ["--include-crds"] : []),
    ...flagsForApis(release.apiVersions ?? []),
    ...files.map((file) => `--values=${file}`),
    ...integerArguments(release.values),
    ...flags.filter((flag) => !absent.includes(flag)),
    "--",
    release.name,
  ];
}

const valuesFiles = (): Map<string, string> => new Map();

/** Equal values get the same file, so that equal renders have equal arguments. */
function valuesFileOf(json: string, sandbox: Sandbox): string {
  const [known, digest] = [sandbox.once(valuesFiles), digestOf(json)];
  const file = known.get(digest) ?? sandbox.write(`${sandbox.reserve()}.json`, json);
  known.set(digest, file);
  return file;
}

export function splitOutput(output: string): HelmDocument[] {
  const seen = new Map<string, number>();
  let source = "";
  return documentsOf(SourceFile.fromText("", output)).flatMap((document) => {
    source = /^# Source: (.*)/m.exec(document.text)?.[1] ?? source;
    if (!mayBeManifest(document)) return [];
    const key = `${source} ${document.kind ?? ""}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return { id: `${key} ${seen.get(key) ?? 0}`, source, document };
  });
}

const OPENSHIFT_OBJECT = /^apiVersion: *["']?[\w.]+\.openshift\.io\//m;

/**
 * OpenShift's APIs, if the repository has OpenShift objects and so deploys to it. Many charts render differently there.
 */
export function platformApisOf(revision: Revision): string[] {
  return revision.once(findPlatformApis);
}

function findPlatformApis({ files }: Revision): string[] {
  const isDeployed = (path: string): boolean =>
    hasManifestExtension(path) && !/(?:^|\/)(?:templates|vendor|testdata)\//.test(path);
  const usesOpenShift = [...files].some(
    ([path, file]) => isDeployed(path) && OPENSHIFT_OBJECT.test(manifestTextOf(file)),
  );
  return usesOpenShift ? ["security.openshift.io/v1", "route.openshift.io/v1"] : [];
}
