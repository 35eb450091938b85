// Decides whether a prefix that is listed in `--allow-remote` covers a URL.

export { withoutCredentials } from "../../credentials.js";

/** Whether `base` is among the values of `--allow-remote`. The others are URL prefixes. */
export function allowsBase(allowRemote: readonly string[] = []): boolean {
  return allowRemote.includes("base");
}

/** Drops credentials and resolves dot segments, so that the URL that is compared is the one that would be requested. */
function canonical(address: string): string | undefined {
  const url = address.replace(/^([\w.-]+@[\w.-]+):(?!\/\/)/, "ssh://$1/");
  // Git and ssh disagree with URL parsers on where the host ends in these cases, so they are refused.
  if (/[#\s]|:\/\/[^/]*\?/.test(url)) return undefined;
  if (!URL.canParse(url) || /%2[ef]|%5c|\\/i.test(url.split("?", 1).join(""))) return undefined;
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host.toLowerCase()}${pathname}`;
}

/** A prefix must match whole host names and path segments: `https://example.com/team` does not cover `/team-b`. */
export function isAllowed(address: string, prefixes: readonly string[]): boolean {
  const url = canonical(address);
  if (url === undefined || !/^(?:https?|ssh|oci):/.test(url)) return false;
  return prefixes.some((written) => {
    if (written === "*") return true;
    if (/^\w+:\/\/$/.test(written)) return url.startsWith(written);
    const prefix = canonical(written)?.replace(/\/$/, "");
    return prefix !== undefined && url.startsWith(prefix) && /^(?:\.git)?(?:\/|$)/.test(url.slice(prefix.length));
  });
}
