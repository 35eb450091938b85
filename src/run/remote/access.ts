// Decides whether a source may be fetched and where its server may send a download, or else how to get permission.
import { isIP } from "node:net";
import { withoutCredentials } from "../../credentials.js";
import { code } from "../../words.js";
import type { SandboxOptions } from "../sandbox.js";
import { allowsBase, isAllowed } from "./permission.js";
import { type ChartAddress, chartUrlOf, type RemoteSource, sourceOfChart } from "../remote-source.js";

export interface Access {
  /** Why the source is not fetched, as the step that would allow it. Absent if it may be fetched. */
  readonly remedy?: string;
  /** Whether a download from the source may request this URL, which may come from a redirect or an index. */
  readonly reaches: (url: string) => boolean;
}

// Reports group by remedy, so these two name no address.
const ALLOW_BASE = "Pass `--allow-remote base` (in the Action, `allow-remote: base`) to fetch from what the base uses.";
const NO_BASE =
  "Pass `--allow-remote` with each address that you trust. In a pull request, or with `--base`, `--allow-remote base` needs no list.";

/** `requested` is what a listed prefix must cover, where that is more than the source's own address. */
export async function accessTo(source: RemoteSource, options: SandboxOptions, requested = source.url): Promise<Access> {
  const { allowRemote, isUsedByBase } = options;
  const isListed = (url: string): boolean => isAllowed(url, allowRemote);
  if (isListed(requested) && !allowsBase(allowRemote)) return { reaches: isListed };
  const isUsed = isAllowed(source.url, ["*"]) && (await isUsedByBase?.(source));
  if (isUsed && allowsBase(allowRemote))
    return { reaches: (url) => isListed(url) || isAllowed(url, [source.url]) || isPublic(url) };
  if (isListed(requested)) return { reaches: isListed };
  const forNew = `The base does not use this address. ${stepToAllow(source.url)}`;
  return { remedy: isUsed ? ALLOW_BASE : isUsedByBase ? forNew : NO_BASE, reaches: () => false };
}

export function accessToChart(chart: ChartAddress, options: SandboxOptions): Promise<Access> {
  return accessTo(sourceOfChart(chart), options, chartUrlOf(chart));
}

export function stepToAllow(url: string): string {
  const address = withoutCredentials(url).replace(/\?.*/s, "");
  // The user will paste this into a shell, so it must be nothing but an address.
  return /^[\w.~:@/+-]+$/.test(address) && isAllowed(address, [address])
    ? `If you trust it, pass ${code(`--allow-remote ${address}`)}.`
    : "If you trust it, pass its plain URL to `--allow-remote`.";
}

const PRIVATE_NAME = /^[^.]*$|\.(?:localhost|localdomain|local|internal|lan|home\.arpa|svc)$/;

/**
 * Real repositories keep their archives on a releases page, a CDN or a registry. Such a place has a domain name and a
 * certificate for it, which the services of a runner and of its cloud provider lack.
 */
function isPublic(address: string): boolean {
  if (!/^(?:https|oci):\/\//.test(address) || !isAllowed(address, ["*"])) return false;
  // Only in an HTTPS URL does the parser recognize an IP address in its other spellings, such as 0x7f.1.
  const url = address.replace(/^oci/, "https");
  if (!URL.canParse(url)) return false;
  const { hostname, port, username, password } = new URL(url);
  const name = hostname.replace(/\.+$/, "");
  return port + username + password === "" && isIP(name) === 0 && !PRIVATE_NAME.test(name);
}
