import type { Bindings } from "../../rules/expression.js";
import { type Manifest, titleOf } from "../../units/unit.js";
import { listOf } from "../../words.js";
import type { Step } from "../step.js";

/** A finding of the plan, before it is worded and placed. */
export interface Harm {
  readonly rule: string;
  /** The key of the rule's message, and of the snippet with its advice. */
  readonly says: string;
  /** The step whose line the finding is on. */
  readonly step: Step;
  readonly words: Bindings;
  readonly doubt?: string;
  /** The object at the head that takes the place of the step's, where that is certain. */
  readonly heir?: Manifest;
}

export function namesOf(steps: readonly Step[]): string {
  return listOf([...new Set(steps.map(({ object }) => titleOf(object)))], 4);
}

/** The new objects that may be the step's object under another name or in another namespace. */
export function renamedCopiesOf({ object, change }: Step): Manifest[] {
  const sameKind = change?.added.filter(({ groupKind }) => groupKind === object.groupKind) ?? [];
  return sameKind.filter(({ file, name }) => file === object.file || name === object.name).slice(0, 5);
}
