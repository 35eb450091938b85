// Makes the copies of a chart that print what an upgrade will print, some time after the install.
import { tracedValueIn } from "../../../manifest/traced-value.js";
import { type Mapping, mappingAt } from "../../../manifest/value.js";
import { SourceFile } from "../../../source/file.js";
import { isReadable } from "../../files.js";
import type { Package } from "../package.js";
import { scalarAt } from "../release.js";
import { TOKEN } from "../../go-template/pipeline.js";
import { actionsIn } from "../templates.js";

type Contents = Package["contents"];

/** Every part of a date differs after this long, from the year down to the second. */
const LATER = '(now | dateModify "9601h1m1s")';

/** Two renders within a second print the same `now`, so the copy's clock is put forward. */
export function withLaterClock(contents: Contents, leftOut: ReadonlySet<SourceFile>): Contents {
  return new Map(
    [...contents].map(([path, file]) => {
      const isTemplate = file instanceof SourceFile && path.includes("templates/") && isReadable(file);
      return [path, (isTemplate && !leftOut.has(file) && textWithLaterClock(file)) || file];
    }),
  );
}

function textWithLaterClock(file: SourceFile): string | undefined {
  const calls = actionsIn(file).filter(({ text }) => /\bnow\b/.test(text));
  const text = calls.reduceRight((whole, { start, end }) => {
    const inside = whole.slice(start + 2, end - 2).replace(TOKEN, (token) => (token === "now" ? LATER : token));
    return whole.slice(0, start + 2) + inside + whole.slice(end - 2);
  }, file.text);
  return text === file.text ? undefined : text;
}

/**
 * `helm template` always prints revision 1. All templates share one `.Release`, and Helm renders the one with the
 * deepest path first, so that one can change it for the rest.
 */
export function withSecondRevision(contents: Contents): Contents {
  return new Map([...contents, [`templates/${"z/".repeat(16)}revision.yaml`, '{{ $_ := set .Release "Revision" 2 }}']]);
}

const VERSION_KEYS = ["version", "appVersion"];

function metadataIn(contents: Contents): [string, Mapping][] {
  return [...contents].flatMap(([path, file]): [string, Mapping][] => {
    if (!/^(?:charts\/[^/]+\/)*Chart\.yaml$/.test(path) || Buffer.isBuffer(file)) return [];
    return [[path, mappingAt(tracedValueIn(typeof file === "string" ? SourceFile.fromText(path, file) : file).value)]];
  });
}

/** Matches the `version` or `appVersion` of the chart or a subchart, whatever a template makes of the dots. */
export function versionPatternOf(contents: Contents): RegExp {
  const numbers = metadataIn(contents).flatMap(([, metadata]) =>
    VERSION_KEYS.flatMap((key) => /\d+(?:\.\d+)*/.exec(scalarAt(metadata, key) ?? "")?.[0] ?? []),
  );
  return new RegExp(`(?<!\\d)(?:${numbers.map((number) => number.replaceAll(".", "[._-]?")).join("|")})(?!\\d)`);
}

/** Raises the last number of each version, as a patch release does. Packed subcharts stay as they are. */
export function withRaisedVersions(contents: Contents): Contents {
  const raised = metadataIn(contents).map(([path, metadata]): [string, string] => {
    const versions = VERSION_KEYS.flatMap((key): [string, string][] => {
      const next = scalarAt(metadata, key)?.replace(/\d+(?!\.?\d)/, (last) => String(BigInt(last) + 1n));
      return next === undefined ? [] : [[key, next]];
    });
    return [path, JSON.stringify({ ...metadata, ...Object.fromEntries(versions) })];
  });
  return new Map([...contents, ...raised]);
}
