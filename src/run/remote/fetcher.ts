// Downloads remote charts, bases and files, so that the renderers themselves never need the network.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import validVersion from "semver/functions/valid.js";
import maxSatisfying from "semver/ranges/max-satisfying.js";
import { lazy, memoize } from "../../collections.js";
import { credentialsIn, withoutCredentials } from "../../credentials.js";
import { ParseError, parseValue } from "../../manifest/parse.js";
import { redact } from "../../manifest/redact.js";
import { listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import type { Environment } from "../../source/git.js";
import { Revision } from "../../source/revision.js";
import { walk } from "../../source/working-tree.js";
import { ProgramError, RenderError } from "../../units/not-checked.js";
import type { Sandbox } from "../sandbox.js";
import { type Access, accessTo, accessToChart } from "./access.js";
import { Downloads } from "./downloads.js";
import { downloadError, outOfReach } from "./failure.js";
import { fetchAllowed } from "./http.js";
import { proxyVariables } from "./proxy.js";
import { type ChartAddress, chartUrlOf } from "../remote-source.js";

/** The variables that a download needs to trust a server and use the runner's logins. They include no workflow token. */
const NETWORK_SETTINGS =
  /^(?:SSL_CERT_\w+|GIT_SSL_CA(?:INFO|PATH)|SSH_AUTH_SOCK|DOCKER_CONFIG|XDG_CONFIG_HOME|HELM_CONFIG_HOME|HELM_REGISTRY_CONFIG)$/i;

const ARCHIVE = "chart.tgz";

/** Callers must first ask `accessTo` whether the source may be fetched. */
export class Fetcher {
  private readonly downloads: Downloads;

  constructor(private readonly sandbox: Sandbox) {
    this.downloads = new Downloads(sandbox);
  }

  readonly file = memoize(async (url: string) => {
    const { options } = this.sandbox;
    return fetchAllowed(url, options, (await accessTo({ type: "file", url }, options)).reaches);
  });

  async repository(url: string, ref: string): Promise<Revision> {
    const git = this.program("git");
    const env = {
      ...this.networkSettings(),
      GIT_ALLOW_PROTOCOL: "https:http:ssh",
      GIT_TERMINAL_PROMPT: "0",
      GIT_LFS_SKIP_SMUDGE: "1",
    };
    const folder = await this.downloads.folderFor([url, ref], /^[\da-f]{40}$/.test(ref), async (target) => {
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

  async chart(address: ChartAddress): Promise<Buffer> {
    try {
      return await this.fetchChart(address);
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      // If both versions of a chart fail for one reason, the new version has still gone unchecked.
      throw new RenderError(error.message, error.type, undefined, JSON.stringify(address), error.remedy);
    }
  }

  private async fetchChart(address: ChartAddress): Promise<Buffer> {
    const { repository, name, version, refusesOciInIndex } = address;
    const { options } = this.sandbox;
    const base = repository.replace(/\/+$/, "");
    const key = [base, name, version ?? ""];
    if (base.startsWith("oci://"))
      return this.archive(key, version, (target) => this.pull(chartUrlOf(address), version, target));
    const access = await accessToChart(address, options);
    const release = lazy(() => this.releaseInIndex(base, name, version));
    if (!(isExact(version) && this.downloads.isCached(key))) {
      const listed = await release();
      if (listed.url.startsWith("oci://")) {
        if (!refusesOciInIndex) return this.chartInRegistry(listed.url, listed.version, access);
        throw new RenderError(
          `the repository's index gives ${withoutCredentials(listed.url)} for this chart, which Flux cannot follow. ` +
            "Use an OCIRepository, or a HelmRepository of type oci",
        );
      }
    }
    return this.archive(key, version, async (target) => {
      this.sandbox.write(join(target, ARCHIVE), await fetchAllowed((await release()).url, options, access.reaches));
    });
  }

  /** Pulls the chart at an address that an index gave, which may end in a tag or a digest. */
  private async chartInRegistry(url: string, version: string, { reaches }: Access): Promise<Buffer> {
    const untagged = url.replace(/(?::[\w.+-]+)?(?:@sha256:[\da-f]+)?$/, "");
    if (![url, untagged].some(reaches))
      throw outOfReach(
        `--allow-remote does not cover ${withoutCredentials(untagged)}, where the chart is stored`,
        untagged,
      );
    return this.archive([url, version], version, (target) =>
      this.pull(url, url === untagged ? version : undefined, target),
    );
  }

  private async archive(
    key: readonly string[],
    version: string | undefined,
    fill: (folder: string) => Promise<void>,
  ): Promise<Buffer> {
    const folder = await this.downloads.folderFor(key, isExact(version), fill);
    return readFileSync(join(folder, readdirSync(folder)[0] ?? ARCHIVE));
  }

  private readonly revisionOf = memoize((folder: string) => new Revision(new Map(walk(folder, "."))));

  private readonly indexOf = memoize(async (base: string): Promise<Value> => {
    const { options } = this.sandbox;
    const url = `${base}/index.yaml`;
    const { reaches } = await accessTo({ type: "charts", url: base }, options, url);
    try {
      return parseValue((await fetchAllowed(url, options, reaches)).toString());
    } catch (error) {
      throw error instanceof ParseError
        ? new RenderError(`${withoutCredentials(base)} is not a chart repository`)
        : error;
    }
  });

  private async releaseInIndex(base: string, name: string, range = "*"): Promise<{ url: string; version: string }> {
    const releases = listAt(await this.indexOf(base), "entries", name);
    const versions = releases.map((release) => JSON.stringify(valueAt(release, ["version"]) ?? "").replaceAll('"', ""));
    const version = versions.includes(range)
      ? range
      : maxSatisfying(versions, range.replaceAll(",", " "), { loose: true });
    const url = textAt(releases[versions.indexOf(version ?? "")], "urls", 0);
    if (!version || !url || !URL.canParse(url, `${base}/`))
      throw new RenderError(`${withoutCredentials(base)} has no chart ${name} of version ${range}`);
    return { url: new URL(url, `${base}/`).href, version };
  }

  private async pull(address: string, version: string | undefined, target: string): Promise<void> {
    // A digest becomes a part of the address, so anything else in it could lead to another repository.
    const isDigest = /^sha256:[\da-f]{64}$/.test(version ?? "");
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

  /** Hides the credentials of `address` in the program's error, because a server's reply may repeat them. */
  private async run(address: string, ...command: Parameters<Sandbox["run"]>): Promise<void> {
    try {
      await this.sandbox.run(...command);
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      const output = error instanceof ProgramError ? error.output : error.message;
      throw downloadError(redact(output, { names: [], values: credentialsIn(address) }), output);
    }
  }

  private program(name: string): string {
    const program = this.sandbox.find(name);
    if (!program) throw new RenderError(name, "tool");
    return program;
  }

  private networkSettings(): Environment {
    const { env } = this.sandbox.options;
    const settings = Object.entries(env).filter(([name]) => NETWORK_SETTINGS.test(name));
    return { ...Object.fromEntries(settings), ...proxyVariables(env) };
  }
}

function isExact(version: string | undefined): boolean {
  return version !== undefined && (validVersion(version) !== null || version.startsWith("sha256:"));
}

const newFetcher = (sandbox: Sandbox): Fetcher => new Fetcher(sandbox);

export function fetcherOf(sandbox: Sandbox): Fetcher {
  sandbox.options.cache?.tracked.noteOtherInput();
  return sandbox.once(newFetcher);
}
