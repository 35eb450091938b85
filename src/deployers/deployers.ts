// The tools that deploy manifests. To support another, implement `Deployer` and add it here.
import { APPLIERS } from "../appliers/appliers.js";
import { flatMap, memoize } from "../collections.js";
import type { KindTest } from "../render/job.js";
import type { ApplySettingsAt, Tree } from "../run/context.js";
import type { SourceFile } from "../source/file.js";
import { hasRealValues } from "../units/made-up-values.js";
import type { Manifest, Unit } from "../units/unit.js";
import { ARGO_APPS_CHART } from "./argocd/apps-chart.js";
import { ARGO_CD } from "./argocd/argocd.js";
import { COMMANDS } from "./commands/commands.js";
import type { Declaration, DeclaredRelease, Deployer, DiscoveryResult, Repository } from "./deployer.js";
import { FLUX, FLUX_HELM_RELEASE } from "./flux/flux.js";
import { FLUX_RESOURCE_SET } from "./flux/resource-set/resource-set.js";
import { HELM } from "./helm.js";
import { HELMFILE } from "./helmfile/helmfile.js";
import { KAPP } from "./kapp/kapp.js";
import type { DeployOrder } from "./order.js";
import { SKAFFOLD } from "./skaffold/skaffold.js";
import { TERRAFORM } from "./terraform/terraform.js";

export const DEPLOYERS: readonly Deployer[] = [
  FLUX,
  FLUX_RESOURCE_SET,
  FLUX_HELM_RELEASE,
  HELM,
  KAPP,
  ARGO_CD,
  ARGO_APPS_CHART,
  HELMFILE,
  COMMANDS,
  SKAFFOLD,
  TERRAFORM,
];

const BY_NAME = new Map<string | undefined, Deployer>(DEPLOYERS.map((deployer) => [deployer.name, deployer]));

/** The tool that deploys an object. There is none if a person runs kubectl. */
export function deployerOf({ applySettings }: Pick<Manifest, "applySettings">): Deployer | undefined {
  return BY_NAME.get(applySettings.deployer ?? APPLIERS[applySettings.applier].deployer);
}

/** The order in which the object's deployer runs hooks, if it has any. */
export function orderOf(manifest: Manifest): DeployOrder | undefined {
  return (deployerOf(manifest) ?? BY_NAME.get(manifest.applySettings.createdBy))?.order;
}

export function mayDeclareDeployer(path: string, file: SourceFile): boolean {
  return DEPLOYERS.some((deployer) => deployer.mayBeDeclaredIn?.(path, file));
}

/** The paths of the files that may declare a deployer. */
export function deployerFilesIn({ revision, reads }: Tree): string[] {
  return flatMap([...revision.files], ([path, file]) => (reads(path) && mayDeclareDeployer(path, file) ? [path] : []));
}

export function declarationsIn(units: readonly Unit[], files: readonly SourceFile[] = []): Declaration[] {
  // Nobody deploys a chart with the values that ssa-lint made up.
  const deployed = units.filter(hasRealValues);
  return DEPLOYERS.flatMap((deployer) => {
    const own = files.filter((file) => deployer.mayBeDeclaredIn?.(file.path, file));
    return deployer.declarationsIn?.({ files: own, units: deployed }) ?? [];
  });
}

/** What the tools that are declared in files of their own deploy. Call it through `tree.once`. */
export async function discoverInFiles(tree: Tree): Promise<DiscoveryResult[]> {
  const results = await Promise.all(DEPLOYERS.map(async (deployer) => deployer.discoverIn?.(tree)));
  return results.filter((result) => result !== undefined);
}

/** The kinds that the search for deployers needs. Call it through `tree.once`. */
export function searchedKindsIn(tree: Tree): KindTest {
  const files = tree.once(deployerFilesIn).flatMap((path) => tree.revision.files.get(path) ?? []);
  const isSearchedFor = (deployer: Deployer): boolean =>
    !deployer.seldomDeclares || files.some((file) => deployer.mayBeDeclaredIn?.(file.path, file));
  return kindTestFor(DEPLOYERS.flatMap((deployer) => (isSearchedFor(deployer) ? deployer.name : [])).join());
}

/** Renders are cached by the test, so the base and the head must get the same one for the same deployers. */
const kindTestFor = memoize((names: string) => {
  const searched = DEPLOYERS.filter((each) => "declarationsIn" in each && names.split(",").includes(each.name));
  return memoize((kind: string) => searched.some(({ searchedKinds }) => searchedKinds?.test(kind) ?? true));
});

export function hasGlobalSettings(file: SourceFile): boolean {
  return DEPLOYERS.some((deployer) => deployer.hasGlobalSettingsIn?.(file));
}

export function withRepositorySettings(applySettingsAt: ApplySettingsAt, repository: Repository): ApplySettingsAt {
  return DEPLOYERS.reduce(
    (inner, deployer) => deployer.withRepositorySettings?.(inner, repository) ?? inner,
    applySettingsAt,
  );
}

export function releasesIn(tree: Tree): DeclaredRelease[] {
  return DEPLOYERS.flatMap((deployer) => deployer.releasesIn?.(tree) ?? []);
}
