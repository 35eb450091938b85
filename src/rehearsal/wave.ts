// A dry run on an empty cluster finds nothing. So each object gets the history that it will have in real life.
import { isInstalledOnce } from "../check/chart-crd.js";
import type { Analysis } from "../check/check.js";
import { isSameObservation, type Observation, type Result, resultsOf } from "../check/observation.js";
import { groupBy } from "../collections.js";
import { spell } from "../kubernetes/field-path.js";
import { CRD } from "../kubernetes/kinds.js";
import { fieldOf, identityOf, type Manifest } from "../manifest/unit.js";
import { isSameValue, type Value, valueAt } from "../manifest/value.js";
import { awaitControllers } from "./controllers.js";
import { disarm } from "./disarm.js";
import type { Objects } from "./objects.js";
import { observe } from "./observe.js";
import { byHand, rebasedFields, reasonToSkip } from "./special-cases.js";
import type { Stage } from "./stage.js";
import { standIn } from "./stand-in.js";
import { HPA, type Role } from "./waves.js";
import { modeOf, send, type Write } from "./write.js";

export interface Setting {
  readonly objects: Objects;
  readonly stage: Stage;
  readonly analysis: Analysis;
  readonly hasControllers: boolean;
}

type End = keyof Role;

const REPLICAS = ["spec", "replicas"];

export class Wave {
  /** The version of each object that is in the cluster. */
  private readonly stored = new Map<Role, Manifest>();
  private readonly seen = new Map<Manifest, Observation[]>();
  private readonly standIns = new Set<string>();
  private readonly usedDefinitions: ReadonlySet<Manifest | undefined>;

  constructor(
    private readonly roles: readonly Role[],
    private readonly setting: Setting,
  ) {
    this.usedDefinitions = new Set(roles.map(({ head }) => head && setting.analysis.definitionOf(head)));
  }

  async run(): Promise<Result[]> {
    const { stage } = this.setting;
    await stage.prepare(this.roles.flatMap(({ head, before }) => head ?? before ?? []));
    await this.deployTwice("before");
    const dropped = [...this.stored].filter(([role]) => !role.head);
    for (const [role] of dropped) this.stored.delete(role);
    await stage.remove(dropped.map(([, manifest]) => manifest));
    await this.deployTwice("head");
    const seenOf = (manifest: Manifest | undefined): Observation[] => (manifest && this.seen.get(manifest)) ?? [];
    return this.roles.flatMap(({ head, before }) => resultsOf(seenOf(head), seenOf(before)));
  }

  clear(): Promise<void> {
    return this.setting.stage.remove([...this.stored.values()]);
  }

  private async deployTwice(end: End): Promise<void> {
    const { objects, stage, hasControllers } = this.setting;
    const cast = this.roles.flatMap((role) => (role[end] ? { role, manifest: role[end] } : []));
    // An autoscaler that finds no target waits a period before it looks again.
    const steps = groupBy(cast, ({ manifest: { groupKind } }) =>
      groupKind === CRD || groupKind === "Namespace" ? 0 : groupKind === HPA ? 2 : 1,
    );
    for (const step of [0, 1, 2] as const) {
      await Promise.all((steps.get(step) ?? []).map(({ role, manifest }) => this.deploy(role, manifest)));
      if (step === 0)
        await stage.establish(
          cast.flatMap(({ role, manifest }) => (role.head && this.usedDefinitions.has(role.head) ? manifest : [])),
        );
    }
    const deployed = cast.filter(
      ({ role, manifest }) =>
        this.stored.get(role) === manifest && modeOf(manifest) !== "create" && !isInstalledOnce(manifest),
    );
    if (hasControllers)
      await awaitControllers(
        objects,
        deployed.map(({ manifest }) => manifest),
      );
    await Promise.all(
      deployed.map(async ({ role, manifest }) => {
        await this.standInFor(role, manifest);
        if (role.head) await this.attempt(role, manifest, { isDryRun: true });
      }),
    );
  }

  /** A real write gets the same answer as a dry run of it, so the first deploy is asked only once. */
  private async deploy(role: Role, manifest: Manifest): Promise<void> {
    const { objects, stage, analysis } = this.setting;
    const reason = reasonToSkip(manifest) ?? objects.obstacleTo(manifest);
    if (reason) return this.record(manifest, [{ outcome: "unknown", manifest, path: [], reason }]);
    if (!stage.mayStore(manifest)) return void (await this.attempt(role, manifest, { isDryRun: true, insists: true }));

    const previous = this.stored.get(role);
    // Only a change tells that an object is new; otherwise an update is taken to find it in place.
    const needsSeeding =
      !previous && manifest.deployer.applier === "update" && (manifest === role.before || !analysis.hasBase);
    const sender = previous && isInstalledOnce(manifest) ? byHand(manifest) : manifest;
    let isStored = await this.attempt(role, manifest, { manifest: sender, isDryRun: false, insists: needsSeeding });
    const canInsist =
      this.seen.get(manifest)?.some(({ outcome }) => outcome === "conflict") === true ||
      manifest.deployer.applier === "update";
    if (!isStored && canInsist)
      isStored = (
        await send(objects, this.writeOf(role, manifest, { manifest: sender, isDryRun: false, insists: true }))
      ).response.ok;
    if (isStored) this.stored.set(role, manifest);
  }

  private writeOf(role: Role, manifest: Manifest, options: Partial<Write> & Pick<Write, "isDryRun">): Write {
    const hasInstances = role.head !== undefined && this.usedDefinitions.has(role.head);
    const previous = this.stored.get(role);
    return {
      manifest,
      body: disarm(manifest, hasInstances),
      previous: previous && disarm(previous, hasInstances),
      rebased: rebasedFields(manifest, this.setting.analysis.claimsOn(manifest)),
      ...options,
    };
  }

  private async attempt(
    role: Role,
    manifest: Manifest,
    options: Partial<Write> & Pick<Write, "isDryRun">,
  ): Promise<boolean> {
    const { objects, analysis } = this.setting;
    const dropsCount =
      valueAt(this.stored.get(role)?.body, REPLICAS) !== undefined && valueAt(manifest.body, REPLICAS) === undefined;
    const live = dropsCount ? valueAt(await objects.get(manifest), REPLICAS) : undefined;
    const exchange = await send(objects, this.writeOf(role, manifest, options));
    const { ok, body } = exchange.response;
    const observations = observe(exchange, manifest, analysis.claimsOn(manifest), true);
    const next = valueAt(body as Value, REPLICAS);
    if (ok && dropsCount && !isSameValue(live, next) && observations.length === 0) {
      observations.push({ outcome: "reset", manifest, path: REPLICAS, field: spell(REPLICAS), values: { live, next } });
    }
    this.record(manifest, observations);
    return ok;
  }

  private record(manifest: Manifest, observations: readonly Observation[]): void {
    const earlier = this.seen.get(manifest) ?? [];
    const fresh = observations
      .filter((observation) => !earlier.some((other) => isSameObservation(other, observation)))
      .map((observation) => ({
        ...observation,
        isStandIn: this.standIns.has(`${identityOf(manifest)} ${observation.field ?? ""}`),
      }));
    this.seen.set(manifest, [...earlier, ...fresh]);
  }

  private async standInFor({ head }: Role, manifest: Manifest): Promise<void> {
    for (const claim of this.setting.analysis.claimsOn(manifest)) {
      // Where the change drops the field, the dangerous history is the one in which the controller has not yet written.
      const isDropped =
        head && valueAt(manifest.body, claim.path) !== undefined && valueAt(head.body, claim.path) === undefined;
      if (!isDropped && (await standIn(this.setting.objects, claim)))
        this.standIns.add(`${identityOf(manifest)} ${spell(fieldOf(manifest, claim.path))}`);
    }
  }
}
