// The notices that the bundled packages' licences ask to be passed on.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Metafile } from "esbuild";
import { compareText } from "../src/collections.js";

interface PackageJson {
  readonly name: string;
  readonly version: string;
  readonly license?: string;
}

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(?:licen[cs]e|copying|notice)/i;
const LICENCE_SECTION = /^#* *licen[cs]e\b[^]*/im;

/** Covers each package of which some code is in the bundles. */
export function licencesOf(...metafiles: readonly Metafile[]): string {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap((output) => Object.entries(output.inputs));
  const folders = inputs.flatMap(([path, { bytesInOutput }]) =>
    bytesInOutput > 0 ? (PACKAGE_FOLDER.exec(path)?.[0] ?? []) : [],
  );
  const notices = new Set([...new Set(folders)].map(noticeOf));
  return [...notices].sort(compareText).join(`\n${"=".repeat(80)}\n\n`);
}

function noticeOf(folder: string): string {
  const read = (file: string): string => readFileSync(join(folder, file), "utf8");
  const { name, version, license } = JSON.parse(read("package.json")) as PackageJson;
  const files = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  const texts = files.length > 0 ? files.sort(compareText).map(read) : LICENCE_SECTION.exec(read("README.md"));
  if (!texts) throw new Error(`${name} is bundled, but has no licence text.`);
  const heading = `${name} ${version} (${license ?? "see below"})`;
  return `${[heading, ...texts].map((text) => text.replaceAll("\r\n", "\n").trim()).join("\n\n")}\n`;
}
