// Platforms whose own controllers write to users' objects, and the signs by which an object shows one.
import { childrenOf, type Mapping, type Path, textAt, valueAt } from "../manifest/value.js";

export const PLATFORMS = ["aks", "eks", "gke", "openshift"] as const;

export type Platform = (typeof PLATFORMS)[number];

interface Signs {
  readonly title: string;
  /** Matches an API version, a provisioner, or the key of a label, an annotation or a node selector. */
  readonly names: RegExp;
}

/**
 * Only names that are of no use elsewhere. Portable manifests often carry `admissions.enforcer/disabled` or an
 * `openshift.io` annotation just in case, so those show nothing.
 */
const SIGNS: Record<Platform, Signs> = {
  aks: {
    title: "AKS",
    names:
      /azure\.workload\.identity\/|kubernetes\.azure\.com\/|service\.beta\.kubernetes\.io\/azure-|(?:disk|file|blob)\.csi\.azure\.com/,
  },
  eks: { title: "EKS", names: /eks\.amazonaws\.com\b/ },
  gke: { title: "GKE", names: /\.gke\.io\/|cloud\.google\.com\/gke-/ },
  openshift: { title: "OpenShift", names: /\.openshift\.io\/v\d/ },
};

export function titleOfPlatform(platform: Platform): string {
  return SIGNS[platform].title;
}

const ANY_SIGN = new RegExp([...Object.values(SIGNS).map(({ names }) => names.source), "aws-auth"].join("|"));

/** Every sign has one of these parts. Their first letters are rare, so they are found ten times as fast. */
const PARTS_OF_SIGNS = ["zure.workload", "zure.com", "zure-", "zonaws", "gke", "ft.io/v", "ws-auth"];

/** A quick test, before the text is parsed. */
export function mayShowPlatform(text: string): boolean {
  return PARTS_OF_SIGNS.some((part) => text.includes(part)) && ANY_SIGN.test(text);
}

export interface PlatformSign {
  readonly platform: Platform;
  readonly name: string;
  readonly path: Path;
}

const MAPS: readonly Path[] = [[], ["spec", "template"], ["spec", "jobTemplate", "spec", "template"]].flatMap(
  (root) => [
    [...root, "metadata", "labels"],
    [...root, "metadata", "annotations"],
    [...root, "spec", "nodeSelector"],
  ],
);

export function platformSignOf(body: Mapping): PlatformSign | undefined {
  if (body.kind === "ConfigMap" && textAt(body, "metadata", "name") === "aws-auth")
    return { platform: "eks", name: "aws-auth", path: ["metadata", "name"] };
  const candidates = [
    ...[["apiVersion"], ["provisioner"], ["spec", "csi", "driver"]].map((path) => ({
      path,
      name: textAt(body, ...path) ?? "",
    })),
    ...MAPS.flatMap((map) =>
      childrenOf(valueAt(body, map)).map(([key]) => ({ path: [...map, key], name: String(key) })),
    ),
  ];
  for (const candidate of candidates) {
    const platform = PLATFORMS.find((each) => SIGNS[each].names.test(candidate.name));
    if (platform) return { platform, ...candidate };
  }
  return undefined;
}
