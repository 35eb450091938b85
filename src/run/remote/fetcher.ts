// Downloads remote charts, bases and files, so that the renderers themselves never need the network.
import { createHash, randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import validVersion from "semver/functions/valid.js";
import maxSatisfying from "semver/ranges/max-satisfying.js";
import { cacheFolder } from "../../cache.js";
import { memoize } from "../../collections.js";
import { credentialsIn } from "../../credentials.js";
import { ParseError, parseValue } from "../../manifest/parse.js";
import { redact } from "../../manifest/redact.js";
import { listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { Environment } from "../../source/git.js";
import { Revision } from "../../source/revision.js";
import { walk } from "../../source/working-tree.js";
import { ProgramError, RenderError } from "../../units/not-checked.js";
import type { Sandbox } from "../sandbox.js";
import { fetchAllowed } from "./http.js";
import { withoutCredentials } from "./permission.js";

export interface ChartAddress {
  readonly repository: string;
  readonly name: string;
  /** A version or a range. If it is absent, the latest version is used. */
  readonly version?: string;
}

/** The variables that a download needs to pass a proxy and use the runner's logins. They include no workflow token. */
const NETWORK_SETTINGS =
  /^(?:https?_proxy|no_proxy|SSL_CERT_\w+|SSH_AUTH_SOCK|DOCKER_CONFIG|XDG_CONFIG_HOME|HELM_CONFIG_HOME|HELM_REGISTRY_CONFIG)$/i;

const ARCHIVE = "chart.tgz";

/** Callers must first check that `--allow-remote` covers the URL. */
export class Fetcher {
  private readonly folders = new Map<string, Promise<string>>();

  constructor(private readonly sandbox: Sandbox) {}

  readonly file = memoize((url: string) => fetchAllowed(url, this.sandbox.options));

  async repository(url: string, ref: string): Promise<Revision> {
    const git = this.program("git");
    const env = {
      ...this.networkSettings(),
      GIT_ALLOW_PROTOCOL: "https:http:ssh",
      GIT_TERMINAL_PROMPT: "0",
      GIT_LFS_SKIP_SMUDGE: "1",
    };
    const folder = await this.folderFor([url, ref], /^[\da-f]{40}$/.test(ref), async (target) => {
      await this.run(url, git, ["init", "--quiet", "--template=", target], env);
      await this.run(
        url,
        git,
        ["-C", target, "-c", "http.followRedirects=false", "fetch", "--quiet", "--depth=1", "--", url, ref],
        env,
      );
      await this.run(url, git, ["-C", target, "checkout", "--quiet", "FETCH_HEAD"], env);
      rmSync(join(target, ".git"), { recursive: true });
    });
    return this.revisionOf(folder);
  }

  async chart({ repository, name, version }: ChartAddress): Promise<Buffer> {
    const base = repository.replace(/\/+$/, "");
    const isPinned = version !== undefined && (validVersion(version) !== null || version.startsWith("sha256:"));
    const folder = await this.folderFor([base, name, version ?? ""], isPinned, async (target) => {
      if (base.startsWith("oci://")) await this.pull(`${base}/${name}`, version, target);
      else this.sandbox.write(join(target, ARCHIVE), await this.file(await this.archiveUrl(base, name, version)));
    });
    return readFileSync(join(folder, readdirSync(folder)[0] ?? ARCHIVE));
  }

  private readonly revisionOf = memoize((folder: string) => new Revision(new Map(walk(folder, "."))));

  private readonly indexOf = memoize(async (base: string): Promise<Value> => {
    try {
      return parseValue((await this.file(`${base}/index.yaml`)).toString());
    } catch (error) {
      throw error instanceof ParseError
        ? new RenderError(`${withoutCredentials(base)} is not a chart repository`)
        : error;
    }
  });

  private async archiveUrl(base: string, name: string, range = "*"): Promise<string> {
    const releases = listAt(await this.indexOf(base), "entries", name);
    const versions = releases.map((release) => JSON.stringify(valueAt(release, ["version"]) ?? "").replaceAll('"', ""));
    const version = versions.includes(range)
      ? range
      : maxSatisfying(versions, range.replaceAll(",", " "), { loose: true });
    const url = textAt(releases[versions.indexOf(version ?? "")], "urls", 0);
    if (!url || !URL.canParse(url, `${base}/`))
      throw new RenderError(`${withoutCredentials(base)} has no chart ${name} of version ${range}`);
    return new URL(url, `${base}/`).href;
  }

  private async pull(address: string, version: string | undefined, target: string): Promise<void> {
    const isDigest = version?.startsWith("sha256:");
    const flags = [
      `--destination=${target}`,
      ...(version && !isDigest ? [`--version=${version}`] : []),
      ...(/^oci:\/\/(?:localhost|127\.0\.0\.1)[:/]/.test(address) ? ["--plain-http"] : []),
    ];
    const env = { HELM_CONFIG_HOME: undefined, ...this.networkSettings() };
    await this.run(
      address,
      this.program("helm"),
      ["pull", ...flags, "--", isDigest ? `${address}@${version ?? ""}` : address],
      env,
    );
  }

  /** Downloads once per run. A pinned commit or chart version cannot change, so it is also cached between runs. */
  private folderFor(
    key: readonly string[],
    isPinned: boolean,
    fill: (folder: string) => Promise<void>,
  ): Promise<string> {
    const name = createHash("sha256").update(JSON.stringify(key)).digest("hex").slice(0, 32);
    const fetchOnce = async (): Promise<string> => {
      const { env } = this.sandbox.options;
      const cache = join(cacheFolder([env.XDG_CACHE_HOME], env.HOME), "remote");
      if (isPinned && existsSync(join(cache, name))) return join(cache, name);
      const fetched = this.sandbox.reserve();
      mkdirSync(fetched, { recursive: true });
      await fill(fetched);
      if (isPinned) addToCache(fetched, join(cache, name));
      return fetched;
    };
    const folder = this.folders.get(name) ?? fetchOnce();
    this.folders.set(name, folder);
    return folder;
  }

  /** Hides the credentials of `address` in the program's error, because a server's reply may repeat them. */
  private async run(address: string, ...command: Parameters<Sandbox["run"]>): Promise<void> {
    try {
      await this.sandbox.run(...command);
    } catch (error) {
      if (!(error instanceof ProgramError)) throw error;
      throw new RenderError(redact(error.output, { names: [], values: credentialsIn(address) }));
    }
  }

  private program(name: string): string {
    const program = this.sandbox.find(name);
    if (!program) throw new RenderError(name, "tool");
    return program;
  }

  private networkSettings(): Environment {
    return Object.fromEntries(Object.entries(this.sandbox.options.env).filter(([name]) => NETWORK_SETTINGS.test(name)));
  }
}

/**
 * Adds a download to the cache with a rename, so that another run never sees half of it. It is synchronous so that no
 * signal handler can interrupt it.
 */
function addToCache(fetched: string, entry: string): void {
  const draft = `${entry}.${randomUUID()}`;
  try {
    cpSync(fetched, draft, { recursive: true, verbatimSymlinks: true });
    renameSync(draft, entry);
  } catch {
    // The cache is not writable, or another run stored the entry first. This run still has its own copy.
    if (existsSync(draft)) rmSync(draft, { recursive: true, force: true });
  }
}

const newFetcher = (sandbox: Sandbox): Fetcher => new Fetcher(sandbox);

export function fetcherOf(sandbox: Sandbox): Fetcher {
  return sandbox.once(newFetcher);
}
