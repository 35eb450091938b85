import { CONFIG_SOURCES } from "../config/config.js";
import { APPLIER_NAMES } from "../kubernetes/appliers.js";
import { PLATFORMS } from "../kubernetes/platforms.js";
import type { LintRequest } from "../lint.js";
import { digestOf } from "../report/fingerprint.js";
import { GATES } from "../report/summary.js";
import { oneOf, optionalOneOf } from "../words.js";

/** An input's value; `undefined` when it is empty. */
export type ReadInput = (name: string) => string | undefined;

/** Entries are separated by line breaks or commas. A comma inside braces belongs to its glob. */
export function listInput(text: string | undefined): string[] {
  return (text?.split(/\n|,(?![^{]*\})/) ?? []).map((entry) => entry.trim()).filter(Boolean);
}

export function lintInputs(input: ReadInput): Omit<LintRequest, "cwd" | "env"> {
  const paths = listInput(input("paths"));
  return {
    paths: paths.length > 0 ? paths : ["."],
    exclude: listInput(input("exclude")),
    allowRemote: listInput(input("allow-remote")),
    platform: optionalOneOf("platform", input("platform"), PLATFORMS),
    snapshot: input("snapshot"),
    applier: optionalOneOf("applier", input("applier"), APPLIER_NAMES),
    fieldManager: input("field-manager"),
    failOn: optionalOneOf("fail-on level", input("fail-on"), GATES),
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
  /** Tells the jobs of a matrix apart, as each may close only its own comments. */
  readonly job: string;
}

/** Two jobs that differ in one of these can find different things in one commit. */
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
  const isOn = (name: string, otherwise: "true" | "false"): boolean =>
    oneOf(`${name} value`, input(name)?.toLowerCase() ?? otherwise, ["true", "false"]) === "true";
  const checkName = input("check-name") ?? "ssa-lint";
  return {
    token: input("token") ?? "",
    postsReview: isOn("review", "true"),
    postsCheck: isOn("check", "true"),
    checkName,
    resolvesThreads: isOn("resolve-threads", "false"),
    sarifFile: input("sarif-file"),
    job: digestOf([checkName, Object.fromEntries(JOB_INPUTS.map((name) => [name, input(name)]))]),
  };
}
