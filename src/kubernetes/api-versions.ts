// Which API versions of the built-in kinds a release of Kubernetes serves. scripts/generate-api-lifecycle.ts writes the table.
import { lazy, memoize } from "../collections.js";
import generated from "./api-lifecycle.generated.json" with { type: "json" };
import { groupKindOf } from "./kinds.js";
import { SCHEMA_VERSION } from "./schema.js";

/** The numbers are minor versions: 25 is Kubernetes 1.25. */
export interface Lifecycle {
  readonly introduced: number;
  readonly removed?: number;
  /** An API version and a kind, with a space between them. It may have been removed in its turn. */
  readonly replacement?: string;
}

/** The version of the cluster that the manifests are meant for. */
export interface ClusterVersion {
  readonly minor: number;
  readonly patch?: number;
  /** The user named none. */
  readonly isAssumed?: boolean;
}

export const ASSUMED_VERSION: ClusterVersion = { minor: Number(SCHEMA_VERSION.split(".")[1]), isAssumed: true };

export function fullVersionOf({ minor, patch = 0 }: ClusterVersion): string {
  return `1.${minor}.${patch}`;
}

interface Api extends Lifecycle {
  readonly apiVersion: string;
  readonly kind: string;
}

const TABLE: Readonly<Record<string, Lifecycle | undefined>> = generated;

const allApis = lazy(() =>
  Object.entries(generated).map(([key, lifecycle]): Api => {
    const [apiVersion = "", kind = ""] = key.split(" ");
    return { apiVersion, kind, ...lifecycle };
  }),
);

/** Beta APIs from this release on are off by default, except for new versions of flow control, which was on already. */
const BETAS_OFF_SINCE = 24;

function isOnByDefault({ apiVersion, introduced }: Api): boolean {
  if (!apiVersion.includes("beta")) return !apiVersion.includes("alpha");
  return introduced < BETAS_OFF_SINCE || apiVersion.startsWith("flowcontrol.");
}

const servedIn = memoize((minor: number) =>
  allApis().filter((api) => api.introduced <= minor && minor < (api.removed ?? Infinity) && isOnByDefault(api)),
);

/** Whether Kubernetes itself has, or once had, this API version. */
export const isBuiltInApiVersion = memoize((apiVersion: string) =>
  allApis().some((api) => api.apiVersion === apiVersion),
);

/** Whether a cluster with default settings serves the API version, and the kind in it if one is given. */
export function isServed(apiVersion: string, kind: string | undefined, { minor }: ClusterVersion): boolean {
  return servedIn(minor).some((api) => api.apiVersion === apiVersion && api.kind === (kind ?? api.kind));
}

export interface Removal {
  /** The first release without it. */
  readonly minor: number;
  /** The API version in which the cluster serves the kind. */
  readonly successor?: string;
}

/** Undefined unless the cluster is too new for this API version of the kind. */
export function removalOf(apiVersion: string, kind: string, version: ClusterVersion): Removal | undefined {
  const { removed = Infinity, replacement = apiVersion } = TABLE[`${apiVersion} ${kind}`] ?? {};
  if (version.minor < removed) return undefined;
  const successors = servedIn(version.minor).filter(
    (api) => groupKindOf(api.apiVersion, api.kind) === groupKindOf(replacement, kind),
  );
  return { minor: removed, successor: successors.toSorted((a, b) => b.introduced - a.introduced)[0]?.apiVersion };
}
