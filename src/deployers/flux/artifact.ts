// Which files of this repository a GitRepository hands to Flux's other controllers. Flux calls them its artifact.
// https://fluxcd.io/flux/components/source/gitrepositories/#excluding-files
import { posix } from "node:path";
import { Minimatch } from "minimatch";
import { memoize } from "../../collections.js";
import { itemsOf, partOf } from "../../manifest/traced-value.js";
import { listAt, textAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import { scalarAt } from "../../render/helm/release.js";
import type { Tree } from "../../run/context.js";
import { ancestorsOf, folderOf, isWithin } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code, listOf } from "../../words.js";
import { includeOf } from "./sources.js";

const IGNORE_FILE = ".sourceignore";

/** Those of Flux's default patterns that can match YAML. They hold only while the user has written no pattern. */
const DEFAULT_PATTERNS = `.github/
.circleci/
.travis.yml
.gitlab-ci.yml
appveyor.yml
.drone.yml
cloudbuild.yaml
codeship-services.yml
codeship-steps.yml
.goreleaser.yml
.sops.yaml
.flux.yaml`;

const MAX_LISTED_FILES = 3;

export interface Artifact {
  readonly has: (path: string) => boolean;
  /** The files that decide what it has in a folder. They include `.sourceignore` files that a change may have deleted. */
  readonly inputsFor: (folder: string) => string[];
  /** The fields of the source that affect it. */
  readonly settings: unknown;
}

interface Pattern {
  readonly isNegated: boolean;
  readonly matches: (path: string) => boolean;
}

/** `source` is undefined if the source object is not in this repository. Its `.sourceignore` files still count. */
export function artifactOf(source: Manifest | undefined, { revision }: Tree): Artifact {
  const git = source?.kind === "GitRepository" ? source : undefined;
  const { paths, patterns: fromFiles } = revision.once(readIgnoreFiles);
  const written = [...fromFiles, ...patternsIn(textAt(git?.body, "spec", "ignore") ?? "", ".")];
  const patterns = written.length > 0 ? written : DEFAULTS;
  const checkedOut = listAt(git?.body, "spec", "sparseCheckout").map((folder) => folderOf(textAt(folder) ?? "."));
  return {
    has: (path) =>
      (checkedOut.length === 0 || checkedOut.some((folder) => isWithin(path, folder))) &&
      (patterns.findLast(({ matches }) => matches(path))?.isNegated ?? true),
    inputsFor: (folder) => [...(git ? [git.file] : []), ...paths, ...ignoreFilesAbove(folder)],
    settings: [textAt(git?.body, "spec", "ignore"), checkedOut, listAt(git?.body, "spec", "include"), pinOf(git)],
  };
}

const ignoreFilesAbove = memoize((folder: string) =>
  [folder, ...ancestorsOf(folder)].map((parent) => posix.join(parent, IGNORE_FILE)),
);

/** Outer folders come first, so that the patterns of an inner one win. */
function readIgnoreFiles(revision: Revision): { paths: string[]; patterns: Pattern[] } {
  const files = [...revision.files]
    .filter(([path]) => path.endsWith(IGNORE_FILE) && posix.basename(path) === IGNORE_FILE)
    .sort(([a], [b]) => a.length - b.length);
  return {
    paths: files.map(([path]) => path),
    patterns: files.flatMap(([path, file]) => patternsIn(textOf(file), posix.dirname(path))),
  };
}

/** The syntax is that of `.gitignore`. Unlike git, Flux lets a later pattern bring back a file of an excluded folder. */
function patternsIn(text: string, folder: string): Pattern[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== "" && !line.startsWith("#"));
  return lines.map((line) => {
    const written = line.replace(/^!/, "").trimEnd();
    const body = written.replace(/\/$/, "");
    const options = { dot: true, nobrace: true, noext: true, nonegate: true, nocomment: true };
    const glob = new Minimatch(body.includes("/") ? body.replace(/^\//, "") : `**/${body}`, options);
    return {
      isNegated: line.startsWith("!"),
      matches(path) {
        if (!isWithin(path, folder)) return false;
        const inner = folder === "." ? path : path.slice(folder.length + 1);
        const parents = ancestorsOf(inner).slice(0, -1);
        return [...(written.endsWith("/") ? [] : [inner]), ...parents].some((place) => glob.match(place));
      },
    };
  });
}

const DEFAULTS = patternsIn(DEFAULT_PATTERNS, ".");

/** The field of `ref` that names something other than a branch, in Flux's order of precedence. */
export function pinOf(source: Manifest | undefined): { field: string; value: string } | undefined {
  const [pin] = ["commit", "name", "semver", "tag"].flatMap((field) => {
    const value = scalarAt(source?.body, "spec", "ref", field);
    return value ? { field, value } : [];
  });
  return pin?.value.startsWith("refs/heads/") ? undefined : pin;
}

/** Reports the ways in which the artifact differs from the files that were rendered from `folder`. */
export function artifactNotices(
  source: Manifest | undefined,
  folder: string,
  renderedFiles: readonly string[],
  referrer: Manifest,
  tree: Tree,
): NotChecked[] {
  const notices: NotChecked[] = [];
  const { has } = artifactOf(source, tree);
  const missing = renderedFiles.filter((path) => tree.revision.files.has(path) && !has(path));
  if (missing.length > 0) {
    const names = listOf(missing.slice(0, MAX_LISTED_FILES).map(code));
    const reason = `it was rendered with files that Flux does not get, as the source ignores them or does not check them out, such as ${names}`;
    notices.push({ type: "unresolved", origin: referrer.trace(["spec"]), reason });
  }
  if (source?.kind !== "GitRepository") return notices;

  const spec = partOf({ value: source.body, trace: source.trace }, "spec");
  const pin = pinOf(source);
  if (pin) {
    const reason = `Flux deploys ${code(pin.value)} from ${code(source.name)}, and the files were checked as they are in this commit`;
    notices.push({ type: "unresolved", origin: spec.trace(["ref", pin.field]), reason });
  }
  for (const include of itemsOf(spec, "include")) {
    const { name, toPath } = includeOf(include.value);
    if (!isWithin(toPath, folder)) continue;
    const reason = `the files that ${code(name)} adds to ${code(toPath)} are not read`;
    notices.push({ type: "unresolved", origin: include.trace([]), reason });
  }
  return notices;
}
