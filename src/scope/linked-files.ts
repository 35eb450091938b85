// Compares the output of the base and the head, to find the units that were not rendered but bear on the findings.
import { memoize } from "../collections.js";
import type { DeclaredRelease } from "../deployers/deployer.js";
import { releasesIn } from "../deployers/deployers.js";
import type { BothRevisions, SelectedJobs } from "../deployers/render-jobs.js";
import { CRD, groupKindOf, isCustomKind, kindOf } from "../kubernetes/kinds.js";
import { textAt } from "../manifest/value.js";
import type { RenderJob, RenderResult } from "../render/job.js";
import type { Tree } from "../run/context.js";
import { pathSetOf } from "../source/path-set.js";
import type { LazyDocument, Manifest, Unit } from "../units/unit.js";
import { withReleases } from "./affected-files.js";
import { documentsOnlyIn } from "./changed-documents.js";
import { changedObjectsIn, deployedUnitsOf } from "./changed-objects.js";
import { filesThatDecideCrdOf, filesThatMayUse, kindsDefinedBy } from "./custom-kinds.js";
import { filesThatMayDependOn } from "./dependents.js";
import type { Discovered, LinkedFiles } from "./discover.js";
import { filesThatMayDeclare, filesThatMayMakeName } from "./namesakes.js";
import { selectJobs } from "./select-jobs.js";
import { fetchingFilesIn, likelySourcesOfCrd, MAX_SEARCHED, mayComeFromAnyChart, withoutCrd } from "./third-party.js";

interface Pass {
  readonly discovered: Discovered;
  readonly jobs: BothRevisions<SelectedJobs>;
  readonly rendered: BothRevisions<RenderResult>;
}

/** Returns `known` with more files, or nothing if another pass would render no more than this one did. */
export function linkedFilesOf(pass: Pass, known: LinkedFiles): LinkedFiles | undefined {
  const { rendered, discovered } = pass;
  const { tree } = discovered.head;
  const { now, reshaped, edited, gone } = changedObjectsIn(rendered);
  const lackingCrd = withoutCrd(
    edited.filter((object) => reshaped.has(object)),
    rendered.head,
    tree,
  );
  // An overlay or a chart that deploys a CRD is judged by that copy, whatever the others say.
  const ownKindsOf = memoize((unit: Unit) => (unit.type === "plain" ? [] : kindsDefinedBy(unit.ofKind(kindOf(CRD)))));
  const judged = now.filter((object) => reshaped.has(object) && !ownKindsOf(object.unit).includes(object.groupKind));
  const byCrds = [
    ...filesThatMayUse(kindsDefinedBy([...reshaped]), tree),
    ...customKindsOf(judged, now).flatMap((groupKind) => filesThatDecideCrdOf(groupKind, tree)),
    ...customKindsOf(lackingCrd, lackingCrd).flatMap((groupKind) => likelySourcesOfCrd(groupKind, tree)),
  ];
  const isDeployed = ({ applySettings }: Manifest): boolean => applySettings.declaredBy?.cluster !== undefined;
  // Most templates could print any name. One far from the change is not worth a search of hundreds of deployers.
  const templated = filesThatMayMakeName(edited.filter(isDeployed), tree).filter((path) =>
    discovered.hasDeployersOf([path]),
  );
  const namesakes = [...filesThatMayDeclare(now.filter(isDeployed), tree), ...templated];
  // A release is rendered only with a unit that is checked.
  const namesakeFiles = pathSetOf(namesakes);
  const releases = renderableReleasesIn(tree).flatMap(({ file, dependsOn }) => (dependsOn(namesakeFiles) ? file : []));
  // The plan must know who else deploys a deleted Namespace or CRD, or anything that goes with it, however far away.
  const dependents = gone.filter(isDeployed).flatMap((object) => filesThatMayDependOn(object, tree));
  const farDependents = dependents.length === 0 || discovered.hasDeployersOf(dependents) ? [] : dependents;
  const plainReleases = plainReleasesOf(deployedUnitsOf(rendered.head), deployedUnitsOf(rendered.base), tree);
  const files = [...withReleases(byCrds, [tree]), ...releases, ...plainReleases];

  // The other remote charts are fetched only once the likely ones have turned out to lack the CRD.
  const remote = lackingCrd.some(mayComeFromAnyChart) ? tree.once(fetchingFilesIn) : [];
  return (
    ifRendersMore(pass, known, { files, namesakes: [...namesakes, ...farDependents] }) ??
    (remote.length > 0 && remote.length <= MAX_SEARCHED
      ? ifRendersMore(pass, known, { files: withReleases(remote, [tree]), namesakes: [] })
      : undefined)
  );
}

function ifRendersMore({ discovered, jobs }: Pass, known: LinkedFiles, more: LinkedFiles): LinkedFiles | undefined {
  const { tree } = discovered.head;
  const links = {
    files: [...new Set([...known.files, ...more.files])],
    namesakes: [...new Set([...known.namesakes, ...more.namesakes])],
  };
  if (links.files.length + links.namesakes.length === known.files.length + known.namesakes.length) return undefined;
  if (!discovered.hasDeployersOf([...links.files, ...links.namesakes])) return links;
  const next = selectJobs({ ...discovered, links }, { ...tree, progress: undefined }).head;
  return rendersMore(next, jobs.head, tree) ? links : undefined;
}

function rendersMore(next: SelectedJobs, last: SelectedJobs, tree: Tree): boolean {
  const compared = new Set<RenderJob>([...last.jobs, ...last.sameClusterJobs]);
  const releaseFiles = pathSetOf(tree.once(releasesIn).map(({ file }) => file));
  const isNewRelease = (unit: Unit, document: LazyDocument): boolean =>
    releaseFiles.hasFile(document.sourceRoot) &&
    document.manifests().some((each) => next.includesRelease(unit, each) && !last.includesRelease(unit, each));
  return (
    next.jobs.length > last.jobs.length ||
    next.sameClusterJobs.some((job) => !compared.has(job)) ||
    next.all.plain.units.some((unit) => unit.documents().some((document) => isNewRelease(unit, document)))
  );
}

/** The custom kinds of these objects, and of those that `autoscalers` scale. A CRD says where the replica count is. */
function customKindsOf(objects: readonly Manifest[], autoscalers: readonly Manifest[]): string[] {
  const scaledBy = ({ body }: Manifest): string[] => {
    const [apiVersion, kind] = ["apiVersion", "kind"].map((key) => textAt(body, "spec", "scaleTargetRef", key));
    return apiVersion && kind ? [groupKindOf(apiVersion, kind)] : [];
  };
  return [...new Set([...objects.map(({ groupKind }) => groupKind), ...autoscalers.flatMap(scaledBy)])].filter(
    isCustomKind,
  );
}

/** The releases whose chart is in the repository, or may be fetched. */
function renderableReleasesIn(tree: Tree): DeclaredRelease[] {
  return tree.once(releasesIn).filter(({ covers }) => tree.mayFetch || covers().length > 0);
}

/**
 * Releases that are plain files share one unit with all other plain files, so an object in any folder may refer to one
 * of theirs. A new image tag alters no such reference.
 */
function plainReleasesOf(now: readonly Unit[], then: readonly Unit[], tree: Tree): string[] {
  const releases = renderableReleasesIn(tree);
  if (releases.length === 0) return [];
  const isPlain = ({ type }: Unit): boolean => type === "plain";
  const [own, earlier] = [now.filter(isPlain), then.filter(isPlain)];
  const withoutTags = ({ text }: LazyDocument): string => text.replace(/\b(image: *["']?[\w./-]+|tag)[:@].*/g, "$1");
  const differs = [documentsOnlyIn(own, earlier, withoutTags), documentsOnlyIn(earlier, own, withoutTags)].flat();
  const plainFiles = new Set(own.flatMap((unit) => unit.documents().map(({ sourceRoot }) => sourceRoot)));
  return differs.length > 0 ? releases.map(({ file }) => file).filter((file) => plainFiles.has(file)) : [];
}
