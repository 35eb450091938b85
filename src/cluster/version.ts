import { SetupError } from "../errors.js";
import { printable } from "../words.js";

export interface KubernetesVersion {
  readonly minor: number;
  /** If it is absent, any patch release will do. */
  readonly patch?: number;
}

/** Kubernetes 1.27 is the first release that serves aggregated discovery by default. */
const OLDEST_MINOR = 27;

/** Parses the version that a user asks for: 1.34, 1.34.3 or v1.34.3. */
export function parseVersion(text: string): KubernetesVersion {
  const [, minor, patch] = /^v?1\.(\d+)(?:\.(\d+))?$/.exec(text) ?? [];
  if (minor === undefined) {
    throw new SetupError(`"${printable(text)}" is not a Kubernetes version. Write it as 1.34 or 1.34.3.`);
  }
  if (minor.length === 1) {
    throw new SetupError(
      `Kubernetes ${text} is too old. If you meant 1.${minor}0, quote it: YAML drops the last zero.`,
    );
  }
  return { minor: Number(minor), patch: patch === undefined ? undefined : Number(patch) };
}

export function parseDryRunVersion(text: string): KubernetesVersion {
  const version = parseVersion(text);
  if (version.minor < OLDEST_MINOR) {
    throw new SetupError(`Kubernetes ${text} is too old for a dry run, which needs 1.${OLDEST_MINOR} or later.`);
  }
  return version;
}

/** Finds a version such as v1.34.3 in `--version` output, an image tag or a folder name. */
export function versionIn(text: string): Required<KubernetesVersion> | undefined {
  const [, minor, patch] = /\bv1\.(\d+)\.(\d+)/.exec(text) ?? [];
  return minor === undefined ? undefined : { minor: Number(minor), patch: Number(patch) };
}

export function fits(version: KubernetesVersion | undefined, wanted: KubernetesVersion): boolean {
  return version?.minor === wanted.minor && (wanted.patch === undefined || version.patch === wanted.patch);
}

export function tagOf({ minor, patch }: Required<KubernetesVersion>): string {
  return `v1.${minor}.${patch}`;
}
