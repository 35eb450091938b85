// The forms of text that the API server insists on. Where it is lenient in odd ways, so are these.
import { isIP } from "node:net";
import { isCronSchedule } from "./cron.js";

export interface Format {
  readonly fits: (text: string) => boolean;
  /** Completes "must be". */
  readonly wanted: string;
  readonly maxLength?: number;
}

const matching =
  (pattern: RegExp) =>
  (text: string): boolean =>
    pattern.test(text);

const isDnsLabel = matching(/^(?!-)[a-z\d-]+(?<!-)$/);
const isSubdomain = (text: string): boolean => text.split(".").every(isDnsLabel);
const isLabelValue = matching(/^(?![-_.])[\w.-]*(?<![-_.])$/);
const hasNoBackstep = (text: string): boolean => !text.split("/").includes("..");

function isLabelKey(text: string): boolean {
  const slash = text.indexOf("/");
  const name = text.slice(slash + 1);
  const hasValidPrefix = slash < 0 || (slash <= 253 && isSubdomain(text.slice(0, slash)));
  return hasValidPrefix && name !== "" && name.length <= 63 && isLabelValue(name);
}

/** The server still takes leading zeros in the addresses of its older fields. */
function versionOfIp(text: string): number {
  return isIP(text.replace(/\b0+(?=\d)/g, ""));
}

function isCidr(text: string): boolean {
  const [, address = "", bits] = /^([^/]+)\/(\d+)$/.exec(text.trim()) ?? [];
  const version = versionOfIp(address);
  return version > 0 && Number(bits) <= (version === 4 ? 32 : 128);
}

function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, "");
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}

/** Node also knows a few old names that the server does not, such as `PST`. */
function isTimeZone(timeZone: string): boolean {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return true;
  } catch {
    return false;
  }
}

const ENDS = "with a letter or digit at each end";
const KEY = `at most 63 letters, digits, \`-\`, \`_\` and \`.\`, ${ENDS}, after an optional prefix such as \`example.com/\``;

const TABLE = {
  "dns-label": { fits: isDnsLabel, maxLength: 63, wanted: `lower-case letters, digits and \`-\`, ${ENDS}` },
  "dns-subdomain": {
    fits: isSubdomain,
    maxLength: 253,
    wanted: `lower-case letters, digits, \`-\` and \`.\`, ${ENDS}`,
  },
  "service-name": {
    fits: (text) => /^[a-z]/.test(text) && isDnsLabel(text),
    maxLength: 63,
    wanted: "lower-case letters, digits and `-`, with a letter first and no `-` last",
  },
  "path-segment": { fits: matching(/^(?!\.\.?$)[^/%]*$/), wanted: "a name without `/` or `%`" },
  host: {
    fits: (text) => isSubdomain(text.replace(/^\*\./, "")),
    maxLength: 253,
    wanted: "a host name in lower case, with no scheme, port or path",
  },
  "dns-name": {
    fits: (text) => isSubdomain(text.replace(/\.$/, "")),
    wanted: "a host name in lower case, with no scheme, port or path",
  },
  "port-name": {
    fits: (text) => isDnsLabel(text) && /[a-z]/.test(text) && !text.includes("--"),
    maxLength: 15,
    wanted: "a port's name: lower-case letters, digits and single inner `-`, with at least one letter",
  },
  "label-key": { fits: isLabelKey, wanted: KEY },
  "annotation-key": { fits: (text) => isLabelKey(text.toLowerCase()), wanted: KEY },
  "label-value": { fits: isLabelValue, maxLength: 63, wanted: `letters, digits, \`-\`, \`_\` and \`.\`, ${ENDS}` },
  "data-key": {
    fits: matching(/^(?!\.$|\.\.)[\w.-]+$/),
    maxLength: 253,
    wanted: "letters, digits, `-`, `_` and `.`",
  },
  "variable-name": { fits: matching(/^[ -<>-~]+$/), wanted: "printable ASCII without `=`" },
  "header-name": { fits: matching(/^[A-Za-z\d-]+$/), wanted: "letters, digits and `-`" },
  "resource-name": {
    fits: (text) =>
      text.includes("/") ? isLabelKey(text) : /^(?:cpu$|memory$|ephemeral-storage$|hugepages-)/.test(text),
    wanted: "`cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a name with a domain, such as `example.com/gpu`",
  },
  quantity: {
    fits: (text) => /^(?=.)[+-]?\d*(?:\.\d*)?(?:[KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$/.test(text.trim()),
    wanted: "a quantity, such as `500m`, `2`, `1G` or `512Mi`",
  },
  percentage: { fits: matching(/^\d+%$/), wanted: "a number without quotes, or a percentage such as `25%`" },
  base64: { fits: isBase64, wanted: "base64" },
  ip: { fits: (text) => versionOfIp(text) > 0, wanted: "an IP address" },
  cidr: { fits: isCidr, wanted: "an address range, such as `10.0.0.0/8`" },
  cron: {
    fits: isCronSchedule,
    wanted: "a schedule of five fields, such as `0 3 * * 1-5`, or a word such as `@daily`",
  },
  "time-zone": { fits: isTimeZone, wanted: "the name of a time zone, such as `Etc/UTC` or `Europe/Paris`" },
  "absolute-path": { fits: matching(/^\//), wanted: "a path that starts with `/`" },
  "relative-path": {
    fits: (text) => !text.startsWith("/") && hasNoBackstep(text),
    wanted: "a relative path without `..`",
  },
  path: { fits: hasNoBackstep, wanted: "a path without `..`" },
} satisfies Record<string, Format>;

export type FormatName = keyof typeof TABLE;

export const FORMATS: Readonly<Record<FormatName, Format>> = TABLE;

export const FORMAT_NAMES = Object.keys(TABLE) as FormatName[];
