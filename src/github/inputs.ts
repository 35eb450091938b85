import { APPLIER_NAMES } from "../appliers/appliers.js";
import { type DryRunSettings, dryRunSettings } from "../cluster/settings.js";
import { CONFIG_SOURCES } from "../config/config.js";
import { SetupError } from "../errors.js";
import { PLATFORMS } from "../kubernetes/platforms.js";
import type { LintRequest } from "../lint.js";
import { digestOf } from "../report/fingerprint.js";
import { GATES } from "../report/summary.js";
import { oneOf, optionalOneOf } from "../words.js";
import type { Trigger } from "./event.js";

/** An input's value; `undefined` when it is empty. */
export type ReadInput = (name: string) => string | undefined;

/** Entries are separated by line breaks or commas. A comma inside braces belongs to its glob. */
function listInput(text: string | undefined): string[] {
  return (text?.split(/\n|,(?![^{]*\})/) ?? []).map((entry) => entry.trim()).filter(Boolean);
}

function booleanInput(input: ReadInput, name: string, byDefault: boolean): boolean {
  return oneOf(`${name} value`, input(name)?.toLowerCase() ?? String(byDefault), ["true", "false"]) === "true";
}

export function lintInputs(input: ReadInput): Omit<LintRequest, "cwd" | "env"> {
  const paths = listInput(input("paths"));
  return {
    paths: paths.length > 0 ? paths : ["."],
    exclude: listInput(input("exclude")),
    allowRemote: listInput(input("allow-remote")),
    cache: booleanInput(input, "cache", true),
    platform: optionalOneOf("platform", input("platform"), PLATFORMS),
    kubernetesVersion: input("kubernetes-version"),
    snapshot: input("snapshot"),
    applier: optionalOneOf("applier", input("applier"), APPLIER_NAMES),
    fieldManager: input("field-manager"),
    failOn: optionalOneOf("fail-on level", input("fail-on"), GATES),
    failOnUnchecked: booleanInput(input, "fail-on-unchecked", false),
    accept: listInput(input("accept")),
    config: input("config"),
    configFrom: optionalOneOf("config-from value", input("config-from"), CONFIG_SOURCES),
  };
}

export interface PublishInputs {
  readonly token: string;
  readonly postsReview: boolean;
  readonly postsCheck: boolean;
  readonly checkName: string;
  readonly resolvesThreads: boolean;
  readonly sarifFile: string | undefined;
  /** Identifies this job among those of a matrix, so that each job edits only its own comments. */
  readonly job: string;
}

/**
 * The inputs that identify a job: two jobs that differ in one of them can have different findings for one commit. Their
 * digest is stored in each comment. If you add a name, jobs that set it no longer recognize their open comments.
 */
const JOB_INPUTS = [
  "paths",
  "exclude",
  "applier",
  "platform",
  "field-manager",
  "config",
  "dry-run",
  "context",
  "snapshot",
];

export function publishInputs(input: ReadInput): PublishInputs {
  const checkName = input("check-name") ?? "ssa-lint";
  return {
    token: input("token") ?? "",
    postsReview: booleanInput(input, "review", true),
    postsCheck: booleanInput(input, "check", true),
    checkName,
    resolvesThreads: booleanInput(input, "resolve-threads", false),
    sarifFile: input("sarif-file"),
    job: digestOf([checkName, Object.fromEntries(JOB_INPUTS.map((name) => [name, input(name)]))]),
  };
}

export function dryRunInputs(input: ReadInput, trigger: Trigger, tempFolder: string): DryRunSettings | undefined {
  const settings = dryRunSettings(input, listInput(input("crds")));
  const allowsForks = booleanInput(input, "cluster-on-forks", false);
  if (settings?.target === "cluster" && trigger.pullRequest?.isFork && !allowsForks) {
    throw new SetupError(
      '"dry-run: cluster" is refused for a pull request from a fork, whose manifests would reach your cluster and ' +
        'could copy live values into the report. Use "dry-run: local" for forks, or set "cluster-on-forks: true".',
    );
  }
  return settings && { ...settings, parentFolder: tempFolder };
}
