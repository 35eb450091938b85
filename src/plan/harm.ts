// Turns the steps that do harm into problems. Each is reported for the step that causes it, with all that follows.
import { downgradeIfUncertain, type Problem } from "../check/problem.js";
import { groupBy, lazy } from "../collections.js";
import { repositoryIndexOf } from "../deployers/repository-index.js";
import { CRD, definedKindOf, kindOf } from "../kubernetes/kinds.js";
import { containersOf } from "../kubernetes/workloads.js";
import { textAt } from "../manifest/value.js";
import { type Bindings, fill } from "../rules/expression.js";
import type { RuleSet } from "../rules/rule-set.js";
import type { Tree } from "../run/context.js";
import { identityOf, type Manifest, titleOf } from "../units/unit.js";
import { code, count, listOf } from "../words.js";
import { Causes } from "./cause.js";
import type { Both, Change, Changes } from "./changes.js";
import { keyOfCluster } from "./clusters.js";
import { CLAIM, claimTemplatesOf, deletesItsClaims, isRetained, mayHoldData, NAMESPACE } from "../units/stored-data.js";
import type { Inventory } from "./inventories.js";
import { nameOf } from "./removals.js";
import { destroys, rootCauseOf, type Step } from "./step.js";
import type { Successors } from "./successors.js";

interface Harm {
  readonly rule: string;
  /** The key of the rule's message, and of the snippet with its advice. */
  readonly says: string;
  /** The step whose line the finding is on. */
  readonly step: Step;
  readonly words: Bindings;
  readonly doubt?: string;
  /** The objects at the head that take the place of the step's. */
  readonly heirs?: readonly Manifest[];
}

export function harmIn(
  steps: readonly Step[],
  all: Changes,
  successors: Successors,
  trees: Both<Tree>,
  rules: RuleSet,
): Problem[] {
  const causes = new Causes(trees);
  const lookUp = (kind: string, name: string): Manifest | undefined =>
    repositoryIndexOf(trees.base).unit.named(kind, name)[0];
  const deployers = groupBy(
    all.pairs.flatMap(({ base }) => (base?.type === "declared" ? base : [])),
    ({ id, home }) => `${id}\n${keyOfCluster(home)}`,
  );
  const deployerOf = ({ object, inventory }: Step): Inventory | undefined =>
    deployers.get(`${identityOf(object)}\n${keyOfCluster(inventory.cluster)}`)?.[0];

  const [reinstalled, others] = [steps.filter(isOfReinstall), steps.filter((step) => !isOfReinstall(step))];
  const ofReinstall = groupBy(reinstalled, (step) => rootCauseOf(step).change);
  const byCause = new Map<Step, Step[]>([
    ...groupBy(others, rootCauseOf),
    ...all.changes.flatMap((change) =>
      reinstallOf(change).map((step) => [step, [step, ...(ofReinstall.get(change) ?? [])]] as [Step, Step[]]),
    ),
  ]);
  const harms = [
    ...[...byCause].flatMap(([root, followers]) => harmOfDeleting(root, followers, deployerOf, lookUp)),
    ...steps.flatMap(claimsLeftBehind),
    ...harmOfMoves(steps.filter((step) => step.action === "move" && step.mayDelete)),
  ];
  return harms.map(({ rule: id, says, step, words, doubt, heirs }) => {
    const { object, successor } = step;
    const rule = rules.get(id);
    const bindings = { title: titleOf(object), reason: step.reason, ...words };
    const inItsPlace = lazy(
      () =>
        heirs ??
        [successor?.object ?? [], successors.arrivalsOf(object).map((each) => each.object), renamed(step)].flat(),
    );
    const problem: Problem = {
      rule,
      severity: rule.severity,
      evidence: "static",
      isNew: true,
      isAboutChange: true,
      subject: `${object.kind}/${object.name}`,
      manifest: object,
      origin: lazy(() => causes.originOf(step, inItsPlace())),
      message: fill(rule.messages[says] ?? rule.summary, bindings)
        .replace(/\s+/g, " ")
        .trim(),
      help: fill(rule.snippets[says] ?? rule.advice, bindings),
    };
    return downgradeIfUncertain(problem, doubt);
  });
}

function isOfReinstall(step: Step): boolean {
  return step.action !== "create" && rootCauseOf(step).change?.reinstalledFor !== undefined;
}

/** An uninstall does the same harm as deleting the declaration, even where the chart cannot be read. */
function reinstallOf(change: Change): Step[] {
  const { base, reinstalledFor, latest } = change;
  if (!base?.declaration || !reinstalledFor) return [];
  const reason = `The ${reinstalledFor.title} changes, so Flux uninstalls the release before it installs it again.`;
  return [
    {
      action: "update",
      object: base.declaration,
      inventory: base,
      change,
      reason,
      doubt: latest.pruning.onRemoval.doubt,
    },
  ];
}

/** The new objects of the same kind, with the likeliest to be the renamed one first. */
function renamed({ object, change }: Step): Manifest[] {
  const sameKind = change?.added.filter(({ groupKind }) => groupKind === object.groupKind) ?? [];
  return sameKind.filter(({ file, name }) => file === object.file || name === object.name).slice(0, 5);
}

function namesOf(steps: readonly Step[]): string {
  return listOf([...new Set(steps.map(({ object }) => titleOf(object)))], 4);
}

function harmOfDeleting(
  root: Step,
  steps: readonly Step[],
  deployerOf: (step: Step) => Inventory | undefined,
  lookUp: (kind: string, name: string) => Manifest | undefined,
): Harm[] {
  const { object, inventory, change } = root;
  const isReinstall = change?.reinstalledFor !== undefined;
  if (!destroys(root) && !isReinstall) return [];
  const gone = steps.filter(destroys);
  const data = gone.filter((step) => mayHoldData(step.object) || deletesItsClaims(step.object));
  const lost = data.filter((step) => !isRetained(step.object, lookUp));
  const deployer = deployerOf(root);
  const keepAll = (inventory.pruning.generatesDeployers ? inventory : deployer)?.pruning.adviceToKeepAll ?? "";
  const others = gone.filter((step) => step !== root);

  if (data.length > 0) {
    const named = (lost.length > 0 ? lost : data).filter((step) => step !== root);
    const [first = root] = named;
    const isOwn = data.includes(root);
    const says = isReinstall ? "reinstall" : !isOwn ? "deployer" : root.action === "replace" ? "replaced" : object.kind;
    const words = {
      data: namesOf(
        named.toSorted((a, b) => Number(b.object.groupKind === CLAIM) - Number(a.object.groupKind === CLAIM)),
      ),
      others: others.length > 0 ? count(others.length, "object") : "",
      kind: object.groupKind === CRD ? code(kindOf(definedKindOf(object.body) ?? "")) : "",
      keep: (isOwn ? (change?.latest ?? inventory) : first.inventory).pruning.adviceToKeep?.(first.object) ?? "",
      keepAll,
      isRenamed: object.groupKind !== NAMESPACE && renamed(root).length > 0,
    };
    const doubt =
      lost.length === 0
        ? "The volume's reclaim policy is `Retain`, so the data stays on the storage, but no new claim binds to it by itself."
        : lost.every((step) => step.doubt)
          ? lost[0]?.doubt
          : undefined;
    return [{ rule: "data-loss", says, step: root, words, doubt }];
  }

  const isUninstalled = (step: Step): boolean => {
    const pruning = deployerOf(step)?.pruning;
    return pruning?.releaseSettings !== undefined && pruning.onDeletion?.deletes === true;
  };
  const running = others.filter(
    (step) => containersOf(step.object.body.spec ? step.object.body : null).length > 0 || isUninstalled(step),
  );
  const says = isReinstall
    ? "reinstall"
    : isUninstalled(root)
      ? "uninstall"
      : running.length > 0
        ? "default"
        : undefined;
  // A release that goes on under another declaration is reported as changing hands.
  const hasMoved = steps.some((step) => step.action === "move") && running.length === 0;
  if (!says || (hasMoved && !isReinstall)) return [];
  return [
    { rule: "deployer-deleted", says, step: root, words: { running: namesOf(running), keepAll }, doubt: root.doubt },
  ];
}

/** A StatefulSet's claims are named after it and their template, so under another name it starts with new ones. */
function claimsLeftBehind(step: Step): Harm[] {
  const { object, change, successor } = step;
  const templates = destroys(step) && !deletesItsClaims(object) ? claimTemplatesOf(object) : [];
  if (templates.length === 0) return [];
  const imagesOf = ({ body }: Manifest): string[] =>
    containersOf(body).flatMap((container) => textAt(container, "image")?.replace(/[:@][^/]*$/, "") ?? []);
  const isHeir = (other: Manifest): boolean =>
    claimTemplatesOf(other).length > 0 && imagesOf(other).at(-1) === imagesOf(object).at(-1);
  const heir = successor?.object ?? change?.added.find(isHeir);
  if (!heir) return [];
  const claimsOf = (set: Manifest): string[] => claimTemplatesOf(set).map((template) => `${template}-${set.name}-0`);
  const kept = heir.namespace === object.namespace ? claimsOf(heir) : [];
  const left = claimsOf(object).filter((claim) => !kept.includes(claim));
  if (left.length === 0 || claimsOf(heir).every((claim) => claimsOf(object).includes(claim) && kept.includes(claim)))
    return [];
  const words = { heir: titleOf(heir), claims: listOf(left.map(code)), isRenamed: heir.name !== object.name };
  return [{ rule: "data-loss", says: "leftBehind", step, words, doubt: step.doubt, heirs: [heir] }];
}

/** All that goes from one deployer to another is one problem. */
function harmOfMoves(moves: readonly Step[]): Harm[] {
  const byRoute = groupBy(moves, ({ inventory, successor }) =>
    [inventory.id, keyOfCluster(inventory.cluster), successor?.inventory.id].join("\n"),
  );
  return [...byRoute.values()].flatMap((group): Harm[] => {
    const ranked = group.toSorted((a, b) => Number(mayHoldData(b.object)) - Number(mayHoldData(a.object)));
    const [first = group[0]] = ranked;
    const { inventory: from, successor, cause } = first;
    if (!successor) return [];
    const words = {
      objects: namesOf(ranked),
      isOne: group.length === 1,
      from: nameOf(from),
      to: nameOf(successor.inventory),
      holdsData: mayHoldData(first.object),
      keep: from.pruning.adviceToKeep?.(first.object) ?? "",
      keepAll: from.generatedBy?.adviceToKeepAll ?? from.pruning.adviceToKeepAll ?? "",
      adopt: successor.inventory.pruning.adviceToAdopt ?? "",
    };
    const [step, says] = cause ? [rootCauseOf(first), "deployerDeleted"] : [first, "default"];
    return [{ rule: "changes-hands", says, step, words, doubt: first.doubt }];
  });
}
