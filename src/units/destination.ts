import { posix } from "node:path";
import { memoize } from "../collections.js";
import { textAt } from "../manifest/value.js";
import { environmentOf } from "../source/environments.js";
import type { Manifest } from "./unit.js";

/**
 * Objects with the same result are applied to the same cluster. Plain files in different folders count as different
 * environments.
 */
export function destinationOf({ unit, sourceRoot, applySettings: { declaredBy } }: Manifest): string {
  return declaredBy?.cluster ?? (unit.type === "plain" ? destinationOfFile(sourceRoot) : unit.id);
}

const destinationOfFile = memoize((path: string) => `${posix.dirname(path)} ${environmentOf(path) ?? ""}`);

/** Whether no deployer installs this chart. Its release's name and namespace are then configured, or guessed. */
export function isChartOnItsOwn({ unit, applySettings }: Manifest): boolean {
  return unit.type === "helm" && !applySettings.declaredBy;
}

/** An object is put in `default` when nothing names a namespace, but whoever deploys it may choose another. */
export function hasKnownNamespace(manifest: Manifest): boolean {
  const { body, namespace, unit, applySettings } = manifest;
  if (namespace !== "default") return namespace !== "";
  // A template that prints `.Release.Namespace` only repeats the guess.
  if (isChartOnItsOwn(manifest) && unit.namespace === "default") return false;
  return textAt(body, "metadata", "namespace") === "default" || applySettings.declaredBy?.namespace === "default";
}
