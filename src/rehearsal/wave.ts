// A dry run on an empty cluster finds nothing. So each object gets the history that it will have in real life.
import { byHand, isInstalledOnce } from "../check/chart-crd.js";
import type { Analysis } from "../check/check.js";
import { gapIn, isSameObservation, type Observation, type Result, resultsOf } from "../check/observation.js";
import { groupBy } from "../collections.js";
import type { Manifest } from "../deployment/unit.js";
import { CRD } from "../kubernetes/kinds.js";
import { isSameValue, valueAt } from "../manifest/value.js";
import { type Answer, ask, type Question } from "./ask.js";
import { awaitControllers } from "./controllers.js";
import { disarm } from "./disarm.js";
import { establish } from "./establish.js";
import type { Address, Objects } from "./objects.js";
import { needsVolume, provideAccount, provideVolume } from "./props.js";
import { inPlaceOfRequest, unservedVersion } from "./special-cases.js";
import type { Stage } from "./stage.js";
import { managerOf, standIn } from "./stand-in.js";
import { HPA, type Role } from "./waves.js";
import { modeOf } from "./write.js";

export interface Setting {
  readonly objects: Objects;
  readonly stage: Stage;
  readonly analysis: Analysis;
  readonly hasControllers: boolean;
}

/** A role at one end of the change. */
interface Part {
  readonly role: Role;
  readonly manifest: Manifest;
}

export class Wave {
  /** The version of each object that is in the cluster. */
  private readonly stored = new Map<Role, Manifest>();
  private readonly props: Address[] = [];
  private readonly seen = new Map<Manifest, Observation[]>();
  /** The managers in whose name each object was written. */
  private readonly standIns = new Map<Role, string[]>();
  private readonly usedDefinitions: ReadonlySet<Manifest>;

  constructor(
    private readonly roles: readonly Role[],
    private readonly setting: Setting,
  ) {
    this.usedDefinitions = new Set(roles.flatMap(({ head }) => (head && setting.analysis.definitionOf(head)) ?? []));
  }

  async run(): Promise<Result[]> {
    const { objects, stage, hasControllers } = this.setting;
    const manifests = this.roles.flatMap(({ head, before }) => head ?? before ?? []);
    await stage.prepare(manifests);
    await this.keep(manifests.map((manifest) => provideAccount(objects, manifest)));
    await this.deployTwice("before");

    const dropped = [...this.stored].filter(([role]) => !role.head);
    for (const [role] of dropped) this.stored.delete(role);
    await stage.remove(dropped.map(([, manifest]) => manifest));
    const resized = [...this.stored].filter(([{ head }, before]) => head && needsVolume(before, head));
    await this.keep(resized.map(([, claim]) => provideVolume(objects, claim, hasControllers)));
    await this.deployTwice("head");
    const seenOf = (manifest: Manifest | undefined): Observation[] => (manifest && this.seen.get(manifest)) ?? [];
    return this.roles.flatMap(({ head, before }) => resultsOf(seenOf(head), seenOf(before)));
  }

  clear(): Promise<void> {
    return this.setting.stage.remove([...this.stored.values(), ...this.props]);
  }

  private async keep(props: readonly Promise<Address[]>[]): Promise<void> {
    this.props.push(...(await Promise.all(props)).flat());
  }

  private async deployTwice(end: keyof Role): Promise<void> {
    const { objects, hasControllers } = this.setting;
    const cast = this.roles.flatMap((role): Part[] => (role[end] ? [{ role, manifest: role[end] }] : []));
    const steps = groupBy(cast, ({ manifest }) => stepOf(manifest));
    const deployAll = (step: Step): Promise<unknown> =>
      Promise.all((steps.get(step) ?? []).map((part) => this.deploy(part)));
    await deployAll("foundations");
    await establish(
      objects,
      cast.flatMap(({ role, manifest }) => (this.hasInstances(role) && this.stored.has(role) ? manifest : [])),
    );
    await deployAll("objects");
    await deployAll("autoscalers");

    const deployed = cast.filter(
      ({ role, manifest }) =>
        this.stored.get(role) === manifest && modeOf(manifest) !== "create" && !isInstalledOnce(manifest),
    );
    const manifests = deployed.map(({ manifest }) => manifest);
    if (hasControllers) await awaitControllers(objects, manifests);
    await Promise.all(
      deployed.map(async (part) => {
        await this.standInFor(part);
        if (part.role.head) this.record(part, (await this.send(part, { isDryRun: true })).observations);
      }),
    );
  }

  /** A real write gets the same answer as a dry run of it, so the first deploy is asked only once. */
  private async deploy(part: Part): Promise<void> {
    const { role, manifest } = part;
    const { objects, stage, analysis } = this.setting;
    const unasked = this.versionFaultOf(manifest) ?? inPlaceOfRequest(manifest, objects);
    if (unasked) {
      this.record(part, [unasked]);
      return;
    }
    if (!stage.mayStore(manifest)) return this.tryWithoutStoring(part);

    const isUpdate = manifest.deployer.applier === "update";
    const isUpgrade = this.stored.has(role);
    const first = await this.send(part, {
      deployer: isUpgrade && isInstalledOnce(manifest) ? byHand(manifest) : manifest.deployer,
      // Only a change tells that an object is new; otherwise an update is taken to find it in place.
      insists: isUpdate && !isUpgrade && (manifest === role.before || !analysis.hasBase),
    });
    this.record(part, first.observations);
    // The story goes on as it would once the fault is dealt with, or it would hide the next one.
    const canInsist = isUpdate || first.observations.some(({ outcome }) => outcome === "conflict");
    const insistence = this.hasInstances(role) ? { deployer: byHand(manifest) } : canInsist ? {} : undefined;
    if (first.isStored || (insistence && (await this.send(part, { ...insistence, insists: true })).isStored))
      this.stored.set(role, manifest);
  }

  /** Who owns what here says nothing about the user's cluster, so only a refusal counts. */
  private async tryWithoutStoring(part: Part): Promise<void> {
    const { role, manifest } = part;
    const { observations } = await this.send(part, { isDryRun: true, insists: true });
    const refusals = observations.filter(({ outcome }) => outcome !== "reset");
    const isEdited = manifest.kind === "Pod" && role.before && !isSameValue(role.before.body.spec, manifest.body.spec);
    const reason = "no Pod is stored there, so it is unknown whether the running one may change in this way";
    this.record(part, isEdited ? [...refusals, gapIn(manifest, reason)] : refusals);
  }

  /** The repository's own CRD is in place, and does not serve the object's version. */
  private versionFaultOf(manifest: Manifest): Observation | undefined {
    const { objects, analysis } = this.setting;
    const definition = objects.resourceOf(manifest) ? undefined : analysis.definitionOf(manifest);
    const served = definition && [...this.stored.values()].includes(definition) ? objects.versionsOf(manifest) : [];
    return served.length > 0 ? unservedVersion(manifest, served) : undefined;
  }

  private send({ role, manifest }: Part, options: Partial<Question>): Promise<Answer> {
    const disarmed = ({ groupKind, body }: Manifest): Question["body"] =>
      disarm(groupKind, body, { hasInstances: this.hasInstances(role) });
    const previous = this.stored.get(role);
    return ask(this.setting.objects, {
      manifest,
      deployer: manifest.deployer,
      body: disarmed(manifest),
      previous: previous && disarmed(previous),
      claims: this.setting.analysis.claimsOn(manifest),
      isDryRun: false,
      isThrowaway: true,
      ...options,
    });
  }

  private hasInstances({ head }: Role): boolean {
    return head !== undefined && this.usedDefinitions.has(head);
  }

  private record({ role, manifest }: Part, observations: readonly Observation[]): void {
    const earlier = this.seen.get(manifest) ?? [];
    const fresh = observations
      .filter((observation) => !earlier.some((other) => isSameObservation(other, observation)))
      .map((observation) =>
        "manager" in observation && this.standIns.get(role)?.includes(observation.manager ?? "")
          ? { ...observation, isStandIn: true }
          : observation,
      );
    this.seen.set(manifest, [...earlier, ...fresh]);
  }

  private async standInFor({ role, manifest }: Part): Promise<void> {
    for (const claim of this.setting.analysis.claimsOn(manifest)) {
      // Where the change drops the field, the dangerous history is the one in which the controller has not yet written.
      const isDropped =
        role.head && valueAt(manifest.body, claim.path) != null && valueAt(role.head.body, claim.path) == null;
      if (!isDropped && (await standIn(this.setting.objects, claim)))
        this.standIns.set(role, [...(this.standIns.get(role) ?? []), managerOf(claim)]);
    }
  }
}

type Step = "foundations" | "objects" | "autoscalers";

/** An autoscaler that finds no target waits a period before it looks again. */
function stepOf({ groupKind }: Manifest): Step {
  if (groupKind === CRD || groupKind === "Namespace") return "foundations";
  return groupKind === HPA ? "autoscalers" : "objects";
}
