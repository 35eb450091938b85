// A StatefulSet's claims are named after it and their template, so under another name it starts with new ones.
import { containersOf } from "../../kubernetes/workloads.js";
import { textAt } from "../../manifest/value.js";
import { claimTemplatesOf, deletesItsClaims } from "../../units/stored-data.js";
import { type Manifest, titleOf } from "../../units/unit.js";
import { code, listOf } from "../../words.js";
import { destroys, type Step } from "../step.js";
import type { Harm } from "./harm.js";

export function claimsLeftBehind(step: Step): Harm[] {
  const { object, change, successor } = step;
  if (!destroys(step) || deletesItsClaims(object) || claimTemplatesOf(object).length === 0) return [];
  const heir = successor?.object ?? change?.added.find((other) => isRenamedCopy(object, other));
  if (!heir) return [];
  const [old, own] = [firstClaimsOf(object), firstClaimsOf(heir)];
  const shared = heir.namespace === object.namespace ? old.filter((claim) => own.includes(claim)) : [];
  const left = old.filter((claim) => !shared.includes(claim));
  if (left.length === 0 || shared.length === own.length) return [];
  const words = { heir: titleOf(heir), claims: listOf(left.map(code)) };
  return [{ rule: "data-loss", says: "leftBehind", step, words, doubt: step.doubt, heir }];
}

/** One that runs another program has no use for the old data. */
function isRenamedCopy(object: Manifest, other: Manifest): boolean {
  const imagesOf = ({ body }: Manifest): string[] =>
    containersOf(body).flatMap((container) => textAt(container, "image")?.replace(/[:@][^/]*$/, "") ?? []);
  return claimTemplatesOf(other).length > 0 && imagesOf(other).at(-1) === imagesOf(object).at(-1);
}

function firstClaimsOf(set: Manifest): string[] {
  return claimTemplatesOf(set).map((template) => `${template}-${set.name}-0`);
}
