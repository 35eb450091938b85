export { withoutCredentials } from "../../credentials.js";

/** Credentials are dropped and dot segments resolved, so that what is compared is what would be called. */
function canonical(address: string): string | undefined {
  const url = address.replace(/^([\w.-]+@[\w.-]+):(?!\/\/)/, "ssh://$1/");
  // Git and ssh do not end a host's name where a browser does.
  if (/[#\s]|:\/\/[^/]*\?/.test(url)) return undefined;
  if (!URL.canParse(url) || /%2[ef]|%5c|\\/i.test(url.split("?", 1).join(""))) return undefined;
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host.toLowerCase()}${pathname}`;
}

/** A prefix ends where a host or a folder ends: `https://example.com/team` does not cover `/team-b`. */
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
