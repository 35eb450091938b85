// Downloads and caches the official builds of the control plane.
import { chmodSync, copyFileSync, existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import path from "node:path";
import { cacheFolder, makeFolder } from "../cache.js";
import { withoutCredentials } from "../credentials.js";
import { messageOf, SetupError } from "../errors.js";
import { type ProcessGroup, withProcessGroup } from "../processes/process-group.js";
import { findProgram } from "../processes/programs.js";
import type { Environment } from "../source/git.js";
import type { ControlPlaneBinaries } from "./binaries.js";
import { downloadText, downloadVerified } from "./download.js";
import type { TargetOptions } from "./target.js";
import { fits, type KubernetesVersion, tagOf, versionIn } from "./version.js";

export interface ReleaseOptions extends Pick<TargetOptions, "env" | "signal" | "progress" | "parentFolder"> {
  /** The platform as Node names it, such as `linux-x64`. The default is this machine's. */
  readonly platform?: string;
}

export const DEFAULT_KUBERNETES = { minor: 34, patch: 3 };
export const ETCD_TAG = "v3.6.5";

const KUBERNETES_RELEASES = "https://dl.k8s.io/release";
const ETCD_RELEASES = "https://github.com/etcd-io/etcd/releases/download";
const ARCHITECTURES: Partial<Record<string, string>> = { "linux-x64": "amd64", "linux-arm64": "arm64" };

export async function releasedKubernetes(
  wanted: KubernetesVersion,
  options: ReleaseOptions,
): Promise<Omit<ControlPlaneBinaries, "etcd">> {
  const architecture = architectureOf(options);
  const base = mirrorOr(KUBERNETES_RELEASES, options.env.SSA_LINT_KUBERNETES_MIRROR);
  const cache = path.join(cacheOf(options.env), `kubernetes-linux-${architecture}`);
  const patch = wanted.patch ?? cachedPatch(cache, wanted) ?? (await latestPatch(base, wanted, options));
  const tag = tagOf({ minor: wanted.minor, patch });
  const program = (name: string): Promise<string> =>
    cached(path.join(cache, tag, name), options, async ({ folder }) => {
      const url = `${base}/${tag}/bin/linux/${architecture}/${name}`;
      options.progress(`Downloading ${withoutCredentials(url)}`);
      await downloadVerified(url, `${url}.sha256`, path.join(folder, name), options);
      return path.join(folder, name);
    });
  return {
    apiServer: await program("kube-apiserver"),
    controllerManager: await program("kube-controller-manager"),
    minorVersion: wanted.minor,
  };
}

export async function releasedEtcd(options: ReleaseOptions): Promise<string> {
  const architecture = architectureOf(options);
  const file = path.join(cacheOf(options.env), `etcd-linux-${architecture}`, ETCD_TAG, "etcd");
  return cached(file, options, async (group) => {
    const tar = findProgram("tar", options.env);
    if (tar === undefined) throw new SetupError("Cannot find tar on PATH, to unpack etcd. Install tar, or etcd.");
    const release = `${mirrorOr(ETCD_RELEASES, options.env.SSA_LINT_ETCD_MIRROR)}/${ETCD_TAG}`;
    const name = `etcd-${ETCD_TAG}-linux-${architecture}`;
    const url = `${release}/${name}.tar.gz`;
    const archive = path.join(group.folder, "etcd.tar.gz");
    options.progress(`Downloading ${withoutCredentials(url)}`);
    await downloadVerified(url, `${release}/SHA256SUMS`, archive, options);
    const { ok, log } = await group.runTool("tar", tar, ["-xzof", archive, `${name}/etcd`]);
    if (!ok) throw new SetupError(`Could not unpack ${url}:\n${log}`);
    return path.join(group.folder, name, "etcd");
  });
}

function architectureOf({ platform = `${process.platform}-${process.arch}` }: ReleaseOptions): string {
  const architecture = ARCHITECTURES[platform];
  if (architecture !== undefined) return architecture;
  throw new SetupError(
    `The local control plane is not installed, and can be downloaded only for Linux on x64 or arm64, not for ${platform}. ` +
      "Set KUBEBUILDER_ASSETS to a folder with etcd and kube-apiserver (setup-envtest makes one), or use the dry run on kind.",
  );
}

function mirrorOr(official: string, mirror: string | undefined): string {
  return mirror ? mirror.replace(/\/+$/, "") : official;
}

function cacheOf({ RUNNER_TOOL_CACHE, XDG_CACHE_HOME, HOME }: Environment): string {
  return cacheFolder([RUNNER_TOOL_CACHE, XDG_CACHE_HOME], HOME);
}

function cachedPatch(cache: string, wanted: KubernetesVersion): number | undefined {
  const versions = (existsSync(cache) ? readdirSync(cache) : []).flatMap((name) => versionIn(name) ?? []);
  const patches = versions.filter((version) => fits(version, wanted)).map(({ patch }) => patch);
  return patches.length > 0 ? Math.max(...patches) : undefined;
}

async function latestPatch(base: string, wanted: KubernetesVersion, options: ReleaseOptions): Promise<number> {
  const url = `${base}/stable-1.${wanted.minor}.txt`;
  const latest = versionIn(await downloadText(url, options));
  if (!latest || !fits(latest, wanted)) throw new SetupError(`${url} names no release of 1.${wanted.minor}.`);
  return latest.patch;
}

/**
 * Returns the cached program, downloading it first if needed. `obtain` downloads into a temporary folder and returns
 * the path there.
 */
async function cached(
  file: string,
  options: ReleaseOptions,
  obtain: (group: ProcessGroup) => Promise<string>,
): Promise<string> {
  if (existsSync(file)) return file;
  await withProcessGroup(options, async (group) =>
    install(await obtain(group), file, `${file}.${path.basename(group.folder)}`),
  );
  return file;
}

/**
 * Adds a program to the cache with a rename, so that another run never sees half of it. It is synchronous so that no
 * signal handler can interrupt it.
 */
function install(program: string, file: string, partial: string): void {
  try {
    makeFolder(path.dirname(file));
    copyFileSync(program, partial);
    chmodSync(partial, 0o755);
    renameSync(partial, file);
  } catch (error) {
    if (existsSync(partial)) rmSync(partial);
    throw new SetupError(
      `Could not cache the download: ${messageOf(error)}. Make the cache writable, or move it with XDG_CACHE_HOME.`,
    );
  }
}
