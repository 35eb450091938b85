import { parseArgs, type ParseArgsConfig } from "node:util";
import { APPLIER_NAMES } from "../appliers/appliers.js";
import { SetupError } from "../errors.js";
import { SCHEMA_VERSION } from "../kubernetes/schema.js";
import { DEFAULT_TIMEOUT_SECONDS } from "../run/deadline.js";
import { unknownChoice } from "../words.js";

const OPTIONS = {
  base: { type: "string" },
  platform: { type: "string" },
  applier: { type: "string" },
  "field-manager": { type: "string" },
  "fail-on": { type: "string" },
  "fail-on-unchecked": { type: "boolean" },
  accept: { type: "string", multiple: true },
  config: { type: "string" },
  "config-from": { type: "string" },
  exclude: { type: "string", multiple: true },
  "dry-run": { type: "string" },
  snapshot: { type: "string" },
  crds: { type: "string", multiple: true },
  "kubernetes-version": { type: "string" },
  "kind-image": { type: "string" },
  kubeconfig: { type: "string" },
  context: { type: "string" },
  timeout: { type: "string" },
  "no-cache": { type: "boolean" },
  "allow-remote": { type: "string", multiple: true },
  format: { type: "string" },
  "show-units": { type: "boolean" },
  "show-plan": { type: "boolean" },
  fix: { type: "boolean" },
  "unsafe-fixes": { type: "boolean" },
  explain: { type: "string" },
  "list-rules": { type: "boolean" },
  help: { type: "boolean", short: "h" },
  version: { type: "boolean" },
} as const;

export const USAGE = `Usage: ssa-lint [options] [paths...]
       ssa-lint snapshot [options]   Record who owns what in a cluster
       ssa-lint owners KIND/NAME     Show an object's fields by manager

Finds ownership conflicts, objects that the API server refuses and, with --base,
data that a merge deletes in Kubernetes manifests. Paths are files, folders or
globs; the current folder by default, - for standard input.

What to check
  --base REF               Report what changed since the merge base with REF
  --exclude GLOB           Do not read these files (repeatable)
  --allow-remote PREFIX    Let rendering fetch from URLs that start with PREFIX
                           (repeatable; * for any, base for what the base uses)
  --config FILE            Default: .ssa-lint.yaml at the repository's root
  --config-from head|base  Revision to read the config from (default: head)
  --no-cache               Neither read nor write the render cache

How it is deployed
  --applier NAME           Detected when not given, else kubectl-ssa. One of:
                           ${APPLIER_NAMES.slice(0, 4).join(", ")},
                           ${APPLIER_NAMES.slice(4, 9).join(", ")},
                           ${APPLIER_NAMES.slice(9).join(", ")}
  --platform NAME          aks, eks, gke or openshift: adds its own controllers
  --kubernetes-version V   Of your cluster and a dry run (default: ${SCHEMA_VERSION})
  --field-manager NAME     Default: the applier's own
  --snapshot FILE          Predict conflicts from a cluster's recorded ownership

Ask a real API server
  --dry-run TARGET         off (default), kind, local (no Docker) or cluster
  --crds PATH              CRDs that the repository lacks (repeatable)
  --kind-image IMAGE       For kind: the node image
  --kubeconfig FILE        For cluster, which is never written to
  --context NAME           For cluster

What to do
  --format FORMAT          text (default), json, sarif or markdown
  --fail-on LEVEL          error (default), warning or never
  --fail-on-unchecked      Also fail if a file could not be checked in full
  --accept RULE[:KIND/NAME]
                           Accept a break that the change intends (repeatable)
  --timeout SECONDS        Then stop, and report what is found (default: ${DEFAULT_TIMEOUT_SECONDS})
  --show-plan              List every step of the plan, not only the first few
  --show-units             List each unit with its applier, and the reason
  --fix                    Make the edits that are safe
  --unsafe-fixes           Also make the edits that need a step first

  --explain RULE           Say what a rule is for, with examples
  --list-rules
  -h, --help
  --version

Exit status: 0 passed or incomplete, 1 failed, 2 could not run or timed out.
`;

export type Arguments = ReturnType<typeof parseArgs<{ options: typeof OPTIONS; allowPositionals: true }>>;

export function parseArguments(args: string[]): Arguments {
  return parseOptions(args, OPTIONS, "ssa-lint");
}

export function parseOptions<Options extends NonNullable<ParseArgsConfig["options"]>>(
  args: string[],
  options: Options,
  command: string,
): ReturnType<typeof parseArgs<{ options: Options; allowPositionals: true }>> {
  const known: ParseArgsConfig["options"] = options;
  const { tokens } = parseArgs({ args, options: known, allowPositionals: true, strict: false, tokens: true });
  const unknown = tokens.find((token) => token.kind === "option" && !Object.hasOwn(options, token.name));
  if (unknown?.kind === "option")
    throw new SetupError(
      unknownChoice(
        "option",
        unknown.rawName,
        Object.keys(options).map((name) => `--${name}`),
      ),
    );
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw new SetupError(
      `${(error as Error).message.split("\n", 1).join("").replace(/\.$/, "")}. See ${command} --help.`,
    );
  }
}
