// Picks the objects for which an upgrade is worth rendering. Most charts have none, and cost no further render.
import { asStored } from "../../../kubernetes/normalize.js";
import { namesPassword } from "../../../kubernetes/secrets.js";
import { containersOf } from "../../../kubernetes/workloads.js";
import { childrenOf, listAt, type Mapping, textAt, type Value, valueAt } from "../../../manifest/value.js";
import type { Template } from "../templates.js";
import { ASKS_IF_UPGRADE, LOOKUP, type TemplateCalls, VOLATILE } from "./template-calls.js";

export interface Risk {
  /** Objects with the same key fare alike in an upgrade, whatever else their values differ in. */
  readonly key: string;
  readonly mayHoldVersion: boolean;
}

export interface ChartFacts {
  readonly calls: TemplateCalls;
  readonly versions: RegExp;
  readonly values: Mapping;
  /** Whether `lookup` finds anything. */
  readonly hasCluster: boolean;
  /** Whether any object of the release has a persistent volume. */
  readonly hasVolume: boolean;
}

export const VOLUME = /\b(?:volumeClaimTemplates|persistentVolumeClaim)\b/;
const CHECKSUM = /[\da-f]{32}/;

export function riskOf(body: Mapping, { file, prefix }: Template, facts: ChartFacts): Risk | undefined {
  if (textAt(body, "metadata", "annotations", "helm.sh/hook")) return undefined;
  const { calls, versions, values, hasCluster, hasVolume } = facts;
  const patterns = [VOLATILE, ASKS_IF_UPGRADE, ...(hasCluster ? [LOOKUP] : [])];
  const causes = calls.reachedFrom(file).filter((part) => patterns.some((pattern) => pattern.test(part)));
  const fixed = JSON.stringify(fixedPartsOf(body));
  const hasChecksum = CHECKSUM.test(fixed);
  const mayHoldVersion = hasChecksum || versions.test(fixed);
  const passwords = hasVolume ? passwordsOf(body) : [];
  const looksUp = hasCluster && causes.some((part) => LOOKUP.test(part));
  if (!mayHoldVersion && !looksUp && (causes.length === 0 || (fixed === "[]" && passwords.length === 0)))
    return undefined;

  // A random value differs in each render, so the key has the values that decide whether it is used in its place.
  // In a fixed part, which the key has too, it shows by itself.
  const mayBeHidden = looksUp || passwords.length > 0 || causes.some((part) => ASKS_IF_UPGRADE.test(part));
  const read = (mayBeHidden ? causes : []).flatMap((part) => part.match(/(?<=\.Values\.)[\w.]+/g) ?? []);
  const deciding = read.map((path) => valueAt(values, [...prefix, ...path.split(".")]));
  const written = JSON.stringify(values);
  const given = passwords.map(([name, value]) => [name, written.includes(JSON.stringify(value).slice(1, -1))]);
  const isSecret = body.kind === "Secret";
  const { name, namespace } = {
    name: textAt(body, "metadata", "name"),
    namespace: textAt(body, "metadata", "namespace"),
  };
  const lasting = isSecret && passwords.length > 0 ? body.immutable : fixed;
  return { key: JSON.stringify([file.path, body.kind, namespace, name, lasting, deciding, given]), mayHoldVersion };
}

/** The parts of an object that the server may refuse to change. The rule `immutable-field` knows exactly which. */
export function fixedPartsOf(body: Mapping): Value[] {
  const isWhole = /^(?:Job|Pod|PersistentVolume|PersistentVolumeClaim)$/.test(textAt(body, "kind") ?? "");
  const isWorkload = valueAt(body, ["spec", "template"]) !== undefined;
  const paths = [
    ...(isWhole ? [["spec"]] : []),
    ...(isWorkload && !isWhole ? ["selector", "serviceName", "volumeClaimTemplates"].map((key) => ["spec", key]) : []),
    ...(body.immutable === true ? [["data"], ["stringData"], ["binaryData"]] : []),
    ["roleRef"],
    ["parameters"],
  ];
  return paths.flatMap((path) => valueAt(body, path) ?? []);
}

/** The keys of a Secret, or the variables of a workload that may be passwords, each with its text. */
function passwordsOf(body: Mapping): [string, string][] {
  if (body.kind === "Secret")
    return childrenOf(asStored(body).data).map(([key, value]) => [
      String(key),
      Buffer.from(textAt(value) ?? "", "base64").toString(),
    ]);
  return containersOf(body)
    .flatMap((container) => listAt(container, "env"))
    .flatMap((variable): [string, string][] => {
      const [name = "", value] = [textAt(variable, "name"), textAt(variable, "value")];
      return value && namesPassword(name) ? [[name, value]] : [];
    });
}
