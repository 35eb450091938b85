// Rehearses one group of objects. A dry run on an empty cluster finds no conflict, so this first gives each object the
// field managers that it has in a real cluster.
import { asKubectlApply, isInstalledOnce } from "../../check/chart-crd.js";
import type { CheckResult } from "../../check/check.js";
import { groupBy } from "../../collections.js";
import { CRD } from "../../kubernetes/kinds.js";
import { isSameValue, valueAt } from "../../manifest/value.js";
import { applierOf } from "../../units/apply-settings.js";
import type { Manifest } from "../../units/unit.js";
import { isSameObservation, type Observation, type Result, resultsOf, unverified } from "../observation.js";
import type { ClusterSetup } from "./cluster-setup.js";
import { awaitControllers } from "./controllers.js";
import type { Address, DynamicClient } from "./dynamic-client.js";
import { HPA, type Pair } from "./plan-groups.js";
import { needsVolume, provideAccount, provideVolume } from "./prerequisites.js";
import { hasConversionWebhook, sanitize } from "./sanitize.js";
import { resultWithoutRequest, unservedVersion } from "./special-cases.js";
import { managerOf, standIn } from "./stand-in.js";
import { type ApplyRequest, type ApplyResult, tryApply } from "./try-apply.js";
import { waitUntilEstablished, waitForCrds } from "./wait-for-crds.js";
import { modeOf } from "./write.js";

export interface GroupContext {
  readonly objects: DynamicClient;
  readonly setup: ClusterSetup;
  readonly checked: CheckResult;
  readonly hasControllers: boolean;
}

/** The base or the head version of an object. */
interface Version {
  readonly pair: Pair;
  readonly manifest: Manifest;
}

/** Deploys the base and then the head. After each, the controllers write and the deploy is dry-run once more. */
export class DryRunGroup {
  /** The version of each object that is in the cluster. */
  private readonly stored = new Map<Pair, Manifest>();
  private readonly prerequisites: Address[] = [];
  private readonly seen = new Map<Manifest, Observation[]>();
  /** For each object, the field managers whose writes a stand-in made. */
  private readonly standIns = new Map<Pair, string[]>();
  private readonly usedDefinitions: ReadonlySet<Manifest>;

  constructor(
    private readonly pairs: readonly Pair[],
    private readonly context: GroupContext,
  ) {
    this.usedDefinitions = new Set(pairs.flatMap(({ head }) => (head && context.checked.definitionOf(head)) ?? []));
  }

  async run(): Promise<Result[]> {
    const { objects, setup, hasControllers } = this.context;
    const manifests = this.pairs.flatMap(({ head, before }) => head ?? before ?? []);
    await setup.prepare(manifests);
    await this.trackPrerequisites(manifests.map((manifest) => provideAccount(objects, manifest)));
    await this.deployTwice("before");

    const dropped = [...this.stored].filter(([pair]) => !pair.head);
    for (const [pair] of dropped) this.stored.delete(pair);
    await setup.remove(dropped.map(([, manifest]) => manifest));
    const resized = [...this.stored].filter(([{ head }, before]) => head && needsVolume(before, head));
    await this.trackPrerequisites(resized.map(([, claim]) => provideVolume(objects, claim, hasControllers)));
    await this.deployTwice("head");
    const seenOf = (manifest: Manifest | undefined): Observation[] => (manifest && this.seen.get(manifest)) ?? [];
    return this.pairs.flatMap(({ head, before }) => resultsOf(seenOf(head), seenOf(before)));
  }

  clear(): Promise<void> {
    return this.context.setup.remove([...this.stored.values(), ...this.prerequisites]);
  }

  /** Remembers the objects that were created, so that `clear()` deletes them. */
  private async trackPrerequisites(prerequisites: readonly Promise<Address[]>[]): Promise<void> {
    this.prerequisites.push(...(await Promise.all(prerequisites)).flat());
  }

  private async deployTwice(end: keyof Pair): Promise<void> {
    const { objects, hasControllers } = this.context;
    const versions = this.pairs.flatMap((pair): Version[] => (pair[end] ? [{ pair, manifest: pair[end] }] : []));
    const steps = groupBy(versions, ({ manifest }) => stepOf(manifest));
    const deployAll = (step: Step): Promise<unknown> =>
      Promise.all((steps.get(step) ?? []).map((version) => this.deploy(version)));
    await deployAll("foundations");
    const stored = versions.filter(({ pair }) => this.stored.has(pair));
    await waitForCrds(
      objects,
      stored.flatMap(({ pair, manifest }) => (this.hasInstances(pair) ? manifest : [])),
    );
    // Only an established CRD refuses a CA bundle that is no certificate.
    await waitUntilEstablished(objects, stored.map(({ manifest }) => manifest).filter(hasConversionWebhook));
    await deployAll("objects");
    await deployAll("autoscalers");

    const deployed = versions.filter(
      ({ pair, manifest }) =>
        this.stored.get(pair) === manifest && modeOf(manifest) !== "create" && !isInstalledOnce(manifest),
    );
    const manifests = deployed.map(({ manifest }) => manifest);
    if (hasControllers) await awaitControllers(objects, manifests);
    await Promise.all(
      deployed.map(async (version) => {
        await this.standInFor(version);
        if (version.pair.head) this.record(version, (await this.send(version, { isDryRun: true })).observations);
      }),
    );
  }

  /** The first deploy is not dry-run beforehand, because the real write gets the same answer. */
  private async deploy(version: Version): Promise<void> {
    const { pair, manifest } = version;
    const { objects, setup, checked } = this.context;
    const offlineResult = this.unservedVersionOf(manifest) ?? resultWithoutRequest(manifest, objects);
    if (offlineResult) {
      this.record(version, [offlineResult]);
      return;
    }
    if (!setup.mayStore(manifest)) return this.tryWithoutStoring(version);

    const isUpdate = applierOf(manifest).writesWithoutReading === true;
    const isUpgrade = this.stored.has(pair);
    const first = await this.send(version, {
      applySettings: isUpgrade && isInstalledOnce(manifest) ? asKubectlApply(manifest) : manifest.applySettings,
      // A plain update fails on a missing object. Only a base can show that the object is new, so otherwise it is
      // created first.
      force: isUpdate && !isUpgrade && (manifest === pair.before || !checked.hasBase),
    });
    this.record(version, first.observations);
    // Force a failed write, because the later steps find nothing unless the object is stored.
    const isNeededCrd = this.hasInstances(pair);
    const canForce = isNeededCrd || isUpdate || first.observations.some(({ outcome }) => outcome === "conflict");
    const applySettings = isNeededCrd ? asKubectlApply(manifest) : manifest.applySettings;
    const last = !first.isStored && canForce ? await this.send(version, { applySettings, force: true }) : first;
    if (last.isStored) this.stored.set(pair, manifest);
  }

  /**
   * Dry-runs an object that must not be stored. Its managers differ in the user's cluster, so resets are not reported.
   */
  private async tryWithoutStoring(version: Version): Promise<void> {
    const { pair, manifest } = version;
    const { observations } = await this.send(version, { isDryRun: true, force: true });
    const rejections = observations.filter(({ outcome }) => outcome !== "reset");
    const isEdited = manifest.kind === "Pod" && pair.before && !isSameValue(pair.before.body.spec, manifest.body.spec);
    const reason = "no Pod is stored there, so it is unknown whether the running one may change in this way";
    this.record(version, isEdited ? [...rejections, unverified(manifest, reason)] : rejections);
  }

  /** Returns a rejection if the repository's own CRD is installed and does not serve the object's version. */
  private unservedVersionOf(manifest: Manifest): Observation | undefined {
    const { objects, checked } = this.context;
    const definition = objects.resourceOf(manifest) ? undefined : checked.definitionOf(manifest);
    const served = definition && [...this.stored.values()].includes(definition) ? objects.versionsOf(manifest) : [];
    return served.length > 0 ? unservedVersion(manifest, served) : undefined;
  }

  private send({ pair, manifest }: Version, options: Partial<ApplyRequest>): Promise<ApplyResult> {
    const sanitized = ({ groupKind, body }: Manifest): ApplyRequest["body"] =>
      sanitize(groupKind, body, { hasInstances: this.hasInstances(pair) });
    const previous = this.stored.get(pair);
    return tryApply(this.context.objects, {
      manifest,
      applySettings: manifest.applySettings,
      body: sanitized(manifest),
      previous: previous && sanitized(previous),
      claims: this.context.checked.claimsOn(manifest),
      isDryRun: false,
      isThrowaway: true,
      ...options,
    });
  }

  private hasInstances({ head }: Pair): boolean {
    return head !== undefined && this.usedDefinitions.has(head);
  }

  private record({ pair, manifest }: Version, observations: readonly Observation[]): void {
    const earlier = this.seen.get(manifest) ?? [];
    const fresh = observations
      .filter((observation) => !earlier.some((other) => isSameObservation(other, observation)))
      .map((observation) =>
        "manager" in observation && this.standIns.get(pair)?.includes(observation.manager ?? "")
          ? { ...observation, isStandIn: true }
          : observation,
      );
    this.seen.set(manifest, [...earlier, ...fresh]);
  }

  private async standInFor({ pair, manifest }: Version): Promise<void> {
    for (const claim of this.context.checked.claimsOn(manifest)) {
      // Dropping a field does harm only if the controller has not written it yet, so that is the case to rehearse.
      const isDropped =
        pair.head && valueAt(manifest.body, claim.path) != null && valueAt(pair.head.body, claim.path) == null;
      if (!isDropped && (await standIn(this.context.objects, claim)))
        this.standIns.set(pair, [...(this.standIns.get(pair) ?? []), managerOf(claim)]);
    }
  }
}

type Step = "foundations" | "objects" | "autoscalers";

/** Autoscalers go last, because one that finds no target waits a whole sync period before it looks again. */
function stepOf({ groupKind }: Manifest): Step {
  if (groupKind === CRD || groupKind === "Namespace") return "foundations";
  return groupKind === HPA ? "autoscalers" : "objects";
}
