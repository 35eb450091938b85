// What a `kubectl patch`, `scale`, `label` or `annotate` command writes, and to which objects.
import { posix } from "node:path";
import { ParseError, parseValue } from "../manifest/parse.js";
import type { Mapping, Value } from "../manifest/value.js";
import { UNKNOWN, type Words } from "../shell/words.js";
import { type Arguments, argumentsOf, valuedFlags } from "../shell/flags.js";

export interface KubectlWrite {
  readonly verb: string;
  readonly manager: string;
  /** The type as it is written, such as `deploy` or `deployments.apps`. */
  readonly type: string;
  /** Absent if the command selects by labels, or takes all. */
  readonly name?: string;
  readonly labels: Mapping;
  /** Absent if the command names none, or one that is not known here. */
  readonly namespace?: string;
  /** A list for a JSON patch. Any other write is expressed as a map that is merged into the object. */
  readonly patch: Value;
  /** The items of a keyed list are merged by their keys. */
  readonly isStrategic: boolean;
}

export const KUBECTL_FLAGS = valuedFlags(
  `f,filename k,kustomize n,namespace o,output p,patch l,selector s,server v,v as as-group cache-dir certificate-authority
  client-certificate client-key cluster context current-replicas field-manager field-selector grace-period kubeconfig
  patch-file prune-allowlist prune-whitelist replicas request-timeout resource-version subresource timeout token type user`,
);

/** With one of these, a command writes nothing, writes to another cluster, or picks its objects in a way not read here. */
const UNREAD_FLAGS = ["context", "dry-run", "field-selector", "kubeconfig", "local", "subresource"];

/** Without `--overwrite`, kubectl refuses to change a key that the object has. */
const setting =
  (map: string) =>
  ({ operands, flags }: Arguments): Value | undefined =>
    flags.get("overwrite") === "true" ? { metadata: { [map]: pairsIn(operands) } } : undefined;

const VERBS = new Map<string, { manager: string; patchOf: (args: Arguments) => Value | undefined }>([
  ["patch", { manager: "kubectl-patch", patchOf: ({ flags }) => parsed(flags.get("patch")) }],
  ["scale", { manager: "kubectl", patchOf: ({ flags }) => parsed(`spec: {replicas: ${flags.get("replicas") ?? ""}}`) }],
  ["label", { manager: "kubectl-label", patchOf: setting("labels") }],
  ["annotate", { manager: "kubectl-annotate", patchOf: setting("annotations") }],
]);

const ANY_VERB = new RegExp(`(?:${[...VERBS.keys()].join("|")})\\b`);

/** A quick test of a script, before it is parsed. */
export function namesWritingVerb(text: string): boolean {
  return ANY_VERB.test(text);
}

export function kubectlWritesOf([program = "", ...words]: Words): KubectlWrite[] {
  if (posix.basename(program) !== "kubectl") return [];
  const args = argumentsOf(words, KUBECTL_FLAGS);
  const { flags } = args;
  const [verb = "", ...operands] = args.operands;
  const known = VERBS.get(verb);
  const patch = known?.patchOf(args);
  if (!known || patch === undefined || UNREAD_FLAGS.some((flag) => (flags.get(flag) ?? "none") !== "none")) return [];
  const selector = flags.get("selector")?.split(",");
  if (selector?.some((term) => !/^[\w./-]+==?[\w.-]*$/.test(term))) return [];
  const namespace = flags.has("all-namespaces") || flags.has("A") ? "*" : flags.get("namespace");
  return targetsIn(operands, selector !== undefined || flags.has("all")).map((target) => ({
    ...target,
    verb,
    manager: flags.get("field-manager") ?? known.manager,
    labels: pairsIn(selector?.map((term) => term.replace("==", "=")) ?? []),
    namespace: namespace?.includes(UNKNOWN) ? undefined : namespace,
    patch,
    isStrategic: (flags.get("type") ?? "strategic") === "strategic",
  }));
}

/** Reads `TYPE NAME...` and `TYPE/NAME...`. */
function targetsIn(operands: Words, selects: boolean): Pick<KubectlWrite, "type" | "name">[] {
  const [first = "", ...rest] = operands.filter((word) => !/=|-$/.test(word));
  if (first.includes("/"))
    return [first, ...rest].map((word) => word.split("/")).map(([type = "", name = ""]) => ({ type, name }));
  return first.split(",").flatMap((type) => (selects ? { type } : rest.map((name) => ({ type, name }))));
}

function pairsIn(words: Words): Mapping {
  const pairs = words.filter((word) => word.includes("=")).map((word) => word.split(/=(.*)/s));
  return Object.fromEntries(pairs.map(([key = "", value = ""]) => [key, value]));
}

/** kubectl takes a patch as JSON or as YAML. */
function parsed(text = ""): Value | undefined {
  try {
    return parseValue(text) ?? undefined;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

const SHORT_NAMES = new Map(
  Object.entries({
    cj: "cronjob",
    cm: "configmap",
    crd: "customresourcedefinition",
    crds: "customresourcedefinition",
    deploy: "deployment",
    ds: "daemonset",
    ep: "endpoints",
    hpa: "horizontalpodautoscaler",
    ing: "ingress",
    netpol: "networkpolicy",
    ns: "namespace",
    pc: "priorityclass",
    pdb: "poddisruptionbudget",
    po: "pod",
    pv: "persistentvolume",
    pvc: "persistentvolumeclaim",
    quota: "resourcequota",
    rs: "replicaset",
    sa: "serviceaccount",
    sc: "storageclass",
    sts: "statefulset",
    svc: "service",
  }),
);

/** Whether kubectl's word for a type, such as `sts` or `ingresses.networking.k8s.io`, means this kind. */
export function namesKind(type: string, kind: string): boolean {
  const [word = ""] = type.toLowerCase().split(".");
  const singular = kind.toLowerCase();
  return [singular, `${singular}s`, `${singular}es`, singular.replace(/y$/, "ies")].includes(
    SHORT_NAMES.get(word) ?? word,
  );
}
