// One run of kubectl, Helm or kapp, as a command or a tool's settings describe it. The deployers that read such files
// give a list of these, and jobs.ts turns them into what is rendered.
import { withoutCredentials } from "../../credentials.js";
import type { Origin } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import type { ChartAddress } from "../../run/remote-source.js";
import { splitAtUnknowns, unknown, withPlaceholders, type Words } from "../../shell/words.js";
import type { DetectedSettings } from "../../units/apply-settings.js";
import type { RefusedFlags } from "../../units/refused-flags.js";
import { code } from "../../words.js";

export interface DeployStep {
  /** What messages call it, such as "`kubectl apply`". */
  readonly title: string;
  readonly origin: Origin;
  readonly settings: StepSettings;
  readonly namespace?: string;
  /** The profile or the cluster, where one file deploys the same thing in several ways. */
  readonly environment?: string;
  readonly targets: readonly Target[];
  readonly refused?: readonly RefusedFlags[];
  /** It serves a test or an example, and so says nothing about any other file. */
  readonly isForTests?: boolean;
}

export interface StepSettings extends Omit<DetectedSettings, "reason"> {
  /** Completes the reason, as in "which is assumed to be Helm 4". */
  readonly remark?: string;
}

/** Paths are relative to the repository's root. */
export type Target = FilesTarget | KustomizationTarget | ChartTarget | Unknown;

export interface FilesTarget {
  readonly type: "files";
  /** A file, a folder or a glob. */
  readonly path: string;
  readonly isRecursive?: boolean;
  /** The programs that may write it, if it is not in the repository. */
  readonly generators?: readonly string[];
}

export interface KustomizationTarget {
  readonly type: "kustomization";
  readonly path: string;
}

export interface ChartTarget {
  readonly type: "chart";
  readonly release: string;
  readonly namespace?: string;
  /** A folder or an address. Absent if it is not known. */
  readonly chart?: string | ChartAddress;
  /** Later ones override earlier ones. */
  readonly values: readonly ValuesSource[];
  /** It is rendered with `helm template`, and another program applies the output. */
  readonly isTemplate?: boolean;
}

export type ValuesSource =
  | { readonly type: "file"; readonly path: string }
  /** `path` is the file that a template made them from. */
  | { readonly type: "inline"; readonly values: TracedValue; readonly path?: string }
  | { readonly type: "set" | "set-string" | "set-literal"; readonly key: string; readonly text: TracedValue }
  | { readonly type: "set-file"; readonly key: string; readonly path: string; readonly trace: TracedValue["trace"] }
  | Unknown;

/** Something that only running a program would show. */
export interface Unknown {
  readonly type: "unknown";
  /** Completes "Part of this could not be checked: ...". */
  readonly reason: string;
  /** Absent if it is the step's own line. */
  readonly origin?: Origin;
  /** The text that went unchecked, so that an edit to it counts as a new gap. It is never shown. */
  readonly content?: string;
  /** It may change the objects of the step's other targets. */
  readonly editsObjects?: boolean;
}

export function unknownPart(reason: string, more: Omit<Unknown, "type" | "reason"> = {}): Unknown {
  return { type: "unknown", reason, ...more };
}

/** A variable among a command's operands may hold `--server-side`, or anything else. Only its name is shown. */
export function furtherFlagsAmong(operands: Words): Unknown[] {
  return operands.flatMap((word) => {
    const [, name] = splitAtUnknowns(word);
    if (name === undefined) return [];
    return unknownPart(`${code(withPlaceholders(unknown(name)))} may hold further flags`, { editsObjects: true });
  });
}

/** For a message. An address may hold a password, and a script can make a word of any length. */
export function shownPath(path: string): string {
  return code(withoutCredentials(withPlaceholders(path)).slice(0, 200));
}
