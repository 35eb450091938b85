// Finds out from the repository's own objects which platform an object is deployed to.
import { posix } from "node:path";
import { flatMap, lazy, memoizeWeakly } from "../collections.js";
import { mayShowPlatform, PLATFORMS, type PlatformSign, platformSignOf } from "../kubernetes/platforms.js";
import { type Origin, originIn } from "../manifest/origin.js";
import { textAt, type Value } from "../manifest/value.js";
import { candidatesIn, hasManifestExtension, manifestTextOf } from "../render/files.js";
import type { ShownPlatform } from "../rules/claims.js";
import type { RunContext } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import { ancestorsOf, isWithin } from "../source/folders.js";
import type { Revision } from "../source/revision.js";
import { isChartOnItsOwn } from "../units/destination.js";
import type { Manifest, Unit } from "../units/unit.js";
import { code } from "../words.js";

interface Evidence extends ShownPlatform {
  /** The folder for whose objects it speaks. */
  readonly folder: string;
}

const NAMED_FOR_PLATFORM = /(?:^|[-_.])(?:aks|azure|eks|aws|gke|gcp|openshift|ocp|okd)(?:[-_.]|$)/i;
const SAMPLES = /(?:^|\/)(?:examples?|samples?|docs?|tests?|e2e|ci|hack)\//;

/** A folder that is named for a platform is one choice among several, and so is a sample. Any other speaks for all. */
function folderShownBy(path: string): string {
  if (SAMPLES.test(path) || NAMED_FOR_PLATFORM.test(posix.basename(path))) return posix.dirname(path);
  return ancestorsOf(path).find((folder) => NAMED_FOR_PLATFORM.test(posix.basename(folder))) ?? ".";
}

function shownBy(body: Value, { platform, name }: PlatformSign, origin: () => Origin): ShownPlatform {
  const kind = textAt(body, "kind") ?? "";
  const title = `${/^\w+$/.test(kind) ? kind : code(kind)} ${code(textAt(body, "metadata", "name") ?? "")}`;
  return {
    platform,
    because: name === "aws-auth" ? `there is a ${title}` : `${title} uses ${code(name)}`,
    origin: lazy(origin),
  };
}

const evidenceIn = memoizeWeakly((file: SourceFile): Evidence[] => {
  // A chart's templates show what it can do, and not where it runs.
  if (/(?:^|\/)templates\//.test(file.path) || !mayShowPlatform(manifestTextOf(file))) return [];
  const documents = candidatesIn(file).filter(({ text }) => mayShowPlatform(text));
  return documents.flatMap((document) =>
    document.objects().flatMap(({ body, path }) => {
      const sign = platformSignOf(body);
      if (!sign) return [];
      return {
        ...shownBy(body, sign, () => originIn(document, [...path, ...sign.path])),
        folder: folderShownBy(file.path),
      };
    }),
  );
});

function evidenceAt(paths: Iterable<string>, { files }: Revision, { reads }: RunContext): Evidence[] {
  return flatMap([...paths], (path) => {
    const file = hasManifestExtension(path) && reads(path) ? files.get(path) : undefined;
    return file ? evidenceIn(file) : [];
  });
}

/** Matches a chart's value such as `provider=aks` or `openshift.enabled=true`. */
const NAMED_IN_VALUES = PLATFORMS.map((platform) => ({
  platform,
  pattern: new RegExp(
    `(?<=^|,)(?:[\\w.]+=${platform}|(?:[\\w.]+\\.)?(?:is)?${platform}(?:\\.enabled)?=true)(?=,|$)`,
    "i",
  ),
}));

const evidenceOfUnit = memoizeWeakly((unit: Unit): ShownPlatform[] => {
  const inValues = NAMED_IN_VALUES.flatMap(({ platform, pattern }) => {
    const [setting] = pattern.exec(unit.valuesOverride ?? "") ?? [];
    return setting ? { platform, because: `the chart has a setting for it, ${code(setting)}` } : [];
  });
  if (inValues.length > 0) return inValues;
  const objects = unit.documents().flatMap((document) => (mayShowPlatform(document.text) ? document.manifests() : []));
  return objects.flatMap(({ body, trace }) => {
    const sign = platformSignOf(body);
    return sign ? shownBy(body, sign, () => trace(sign.path)) : [];
  });
});

/** The objects that are deployed with one decide. Failing that, the nearest files do. Mixed signs show nothing. */
export function shownPlatformsIn(
  revision: Revision,
  run: RunContext,
): (manifest: Manifest) => ShownPlatform | undefined {
  const all = lazy(() => evidenceAt(revision.files.keys(), revision, run));
  const nearestTo = ({ sourceRoot, applySettings: { declaredBy } }: Manifest): Evidence[] => {
    const fitting = all().filter(
      ({ folder }) => isWithin(sourceRoot, folder) || isWithin(declaredBy?.file ?? "", folder),
    );
    const specific = fitting.filter(({ folder }) => folder !== ".");
    return specific.length > 0 ? specific : fitting;
  };
  return (manifest) => {
    const own = manifest.unit.type === "plain" ? [] : evidenceOfUnit(manifest.unit);
    const evidence = own.length > 0 || isChartOnItsOwn(manifest) ? own : nearestTo(manifest);
    return evidence.every(({ platform }) => platform === evidence[0]?.platform) ? evidence[0] : undefined;
  };
}

/** Whether the change alters which platform the files show for some folder. That can alter findings in any file. */
export function changesShownPlatform(run: RunContext): boolean {
  const { head, change } = run.workspace;
  if (!change || run.platform) return false;
  const differsIn = (pathsOf: (revision: Revision) => Iterable<string>): boolean => {
    const [now, then] = [head, change.base].map((revision) => {
      const shown = evidenceAt(pathsOf(revision), revision, run).map(({ platform, folder }) => `${platform} ${folder}`);
      return [...new Set(shown)].sort().join("\n");
    });
    return now !== then;
  };
  return differsIn(() => change.paths) && differsIn(({ files }) => files.keys());
}
