// Finds the source of a remote dependency in the repository. A project that publishes several charts names its own
// library by its public address. Names such as `common` and `redis` are widespread, so the name alone is not enough.
import { posix } from "node:path";
import coerce from "semver/functions/coerce.js";
import { compareText, groupBy, lazy } from "../../collections.js";
import { tracedValueIn } from "../../manifest/traced-value.js";
import { listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { ancestorsOf } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import { textOf } from "../files.js";
import { isInRange, versionIn } from "./versions.js";

export interface LocalCopy {
  readonly folder: string;
  /** It is sure to be the chart that is asked for, at a version in the declared range. */
  readonly isCertain: boolean;
}

/** A chart that has a dependency. */
export interface Dependent {
  readonly folder: string;
  readonly name: string;
  readonly declarations: readonly Value[];
}

interface Candidate {
  readonly folder: string;
  readonly metadata: Value;
}

const FIXTURES = /(?:^|\/)(?:tests?|testdata|fixtures?|examples?|vendor|archived?|deprecated)(?:\/|$)/;
/** These words of an address say nothing about who publishes there. */
const COMMON_WORDS = /^(?:https?|www|helm|charts?|registry|github|gitlab|ghcr|quay|docker|stable|library|example)$/;

export function localCopyOf(declaration: Value, dependent: Dependent, revision: Revision): LocalCopy | undefined {
  const name = textAt(declaration, "name") ?? "";
  // A chart that wraps a remote one often takes its name.
  if (name === dependent.name) return undefined;
  const byName = revision.once(candidatesIn);
  const repository = textAt(declaration, "repository") ?? "";
  // If the repository has the very versions of two more charts from the same address, it is what publishes them.
  const isOwnAddress = lazy(
    () =>
      dependent.declarations
        .filter((other) => textAt(other, "name") !== name && textAt(other, "repository") === repository)
        .filter((other) => byName.get(textAt(other, "name"))?.some((candidate) => fits(candidate, other))).length > 1,
  );

  const judged = (byName.get(name) ?? []).flatMap((candidate) => {
    const { folder, metadata } = candidate;
    if (FIXTURES.test(posix.relative(dependent.folder, folder))) return [];
    const isFit = fits(candidate, declaration);
    const isPublisher = namesPublisher(metadata, repository) || isOwnAddress();
    const isLibrary = textAt(metadata, "type") === "library";
    const use = isLibrary ? useOfLibrary(folder, dependent.folder, revision) : undefined;
    const isRelated = use === "used" || (use !== "other" && (isFit || isPublisher || isNear(candidate, declaration)));
    const isAllowed = isInRange(versionIn(metadata) ?? "", versionIn(declaration) ?? "*");
    const isCertain = isAllowed && (isPublisher || use === "used");
    const distance = posix.relative(dependent.folder, folder).split("/").length;
    return isRelated ? [{ folder, isCertain, isAllowed, distance }] : [];
  });
  return judged.toSorted(
    (a, b) =>
      Number(b.isAllowed) - Number(a.isAllowed) ||
      Number(b.isCertain) - Number(a.isCertain) ||
      a.distance - b.distance ||
      compareText(a.folder, b.folder),
  )[0];
}

/** The charts by name, without the copies in another chart's `charts/` and those that wrap a chart of their own name. */
function candidatesIn(revision: Revision): Map<string | undefined, Candidate[]> {
  const candidates = revision.pathsNamed(["Chart.yaml"]).flatMap((path) => {
    const folder = posix.dirname(path);
    const [metadata = null, requirements] = ["Chart.yaml", "requirements.yaml"].map((name) => {
      const file = revision.files.get(posix.join(folder, name));
      return file && tracedValueIn(file).value;
    });
    const isWrapper = listAt(requirements ?? metadata, "dependencies").some(
      (declaration) => textAt(declaration, "name") === textAt(metadata, "name"),
    );
    const isVendored = ancestorsOf(folder).some(
      (above) => posix.basename(above) === "charts" && revision.files.has(posix.join(above, "../Chart.yaml")),
    );
    return isWrapper || isVendored ? [] : [{ folder, metadata }];
  });
  return groupBy(candidates, ({ metadata }) => textAt(metadata, "name"));
}

/** A range with no upper end fits any chart, so it is no evidence. */
function fits({ metadata }: Candidate, declaration: Value): boolean {
  const range = versionIn(declaration) ?? "*";
  return isInRange(versionIn(metadata) ?? "", range) && !isInRange("99999.0.0", range);
}

/** Whether the local version can be a release soon before or after the one that is asked for. */
function isNear({ metadata }: Candidate, declaration: Value): boolean {
  const [local, wanted] = [metadata, declaration].map((entry) => coerce(versionIn(entry)));
  if (!local || !wanted) return false;
  // New charts all start at 0.1.0, so an early version counts only if it is ahead.
  return local.compare(wanted) > 0 ? local.major - wanted.major <= 1 : local.major > 0 && local.major === wanted.major;
}

/** Whether the chart's home, sources or maintainers name the owner of the address, as `acme` in `oci://ghcr.io/acmecharts`. */
function namesPublisher(metadata: Value, repository: string): boolean {
  const wordsOf = (text: string): string[] =>
    (text.toLowerCase().match(/[a-z]{3,}/g) ?? [])
      .map((word) => word.replace(/(?<=...)charts$/, ""))
      .filter((word) => word.length > 3 && !COMMON_WORDS.test(word) && word !== textAt(metadata, "name"));
  const own = wordsOf(JSON.stringify(["home", "sources", "maintainers"].map((key) => valueAt(metadata, [key]) ?? "")));
  const owner = wordsOf(repository);
  return owner.length > 0 && owner.every((word) => own.includes(word));
}

/** `other`: the chart includes templates under the library's name, but this library defines none of them. */
function useOfLibrary(library: string, dependent: string, revision: Revision): "used" | "other" | "unused" {
  const namesIn = (folder: string, pattern: RegExp): string[] =>
    [...revision.filesIn(posix.join(folder, "templates")).values()].flatMap((file) =>
      Array.from(textOf(file).matchAll(pattern), ([, name = ""]) => name),
    );
  const definedIn = (folder: string): Set<string> => new Set(namesIn(folder, /\bdefine\s+"([^"]*)"/g));
  const [own, offered] = [definedIn(dependent), definedIn(library)];
  const needed = namesIn(dependent, /\b(?:include|template)\s+"([^"]*)"/g).filter((name) => !own.has(name));
  if (needed.some((name) => offered.has(name))) return "used";
  const prefixes = new Set([...offered].map((name) => name.split(".")[0]));
  return needed.some((name) => prefixes.has(name.split(".")[0])) ? "other" : "unused";
}
