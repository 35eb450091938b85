// What the repository's workflows, Makefiles and scripts add to a helmfile when they run `helmfile apply` or `sync`.
import { posix } from "node:path";
import type { Origin } from "../../manifest/origin.js";
import type { TracedValue } from "../../manifest/traced-value.js";
import type { Tree } from "../../run/context.js";
import { type Command, programOf } from "../../shell/command.js";
import { argumentsOf, valuedFlags, valuesOf } from "../../shell/flags.js";
import { isKnown, soleUnknownIn, withUnknowns } from "../../shell/words.js";
import type { Revision } from "../../source/revision.js";
import { runsOf } from "../commands/commands.js";
import { originOf } from "../commands/context.js";
import { pathOf, variantsOf } from "../commands/paths.js";
import { realCommandsOf } from "../commands/run.js";
import { helmMajorOf } from "../commands/steps.js";
import { type HelmMajor, majorOf } from "../steps/helm-flags.js";
import { isOnlyPrinted } from "../steps/values.js";
import { STATE_FILE } from "./inputs.js";
import { type Cause, placeholder } from "./unknown.js";

/** One `helmfile apply` or `helmfile sync`. */
export interface HelmfileCommand extends CommandLine {
  /** The helmfiles that it runs. */
  readonly paths: readonly string[];
  /** Absent if it is not known. Without `--environment`, the variables of the CI system may still name one. */
  readonly environment?: string;
}

export interface CommandLine {
  /** The workflows, Makefiles and scripts that it is written in. */
  readonly files: readonly string[];
  readonly helm?: { readonly major: HelmMajor; readonly origin: Origin };
  readonly stateFiles: readonly TracedValue[];
  readonly assignments: readonly Assignment[];
  /** The flags that helmfile passes on to `helm upgrade`. */
  readonly helmFlags: readonly TracedValue[];
}

export interface Assignment {
  readonly flag: (typeof ASSIGNING)[number];
  readonly key: string;
  readonly text: TracedValue;
}

const FLAGS = valuedFlags(
  `f,file e,environment n,namespace l,selector c,chart b,helm-binary k,kustomize-binary kube-context kubeconfig log-level
  state-values-file state-values-set state-values-set-string set values args sync-args diff-args server-side cascade
  concurrency context description output post-renderer post-renderer-args suppress suppress-output-line-regex timeout
  track-mode track-timeout`,
);

const ASSIGNING = ["state-values-set-string", "state-values-set", "set"] as const;
const FOR_HELM = /^(?:values|post-renderer|server-side|take-ownership|skip-schema-validation|reuse-values)$/;

export function helmfileCommandsIn(tree: Tree): HelmfileCommand[] {
  const { revision } = tree;
  return runsOf(tree).flatMap((run) =>
    (run.commands.some(isHelmfile) ? realCommandsOf(run).filter(isHelmfile) : []).flatMap((written) => {
      const earlier = run.commands.slice(0, run.commands.indexOf(written));
      const major = helmMajorOf(written, { earlier, revision });
      return variantsOf(written, revision).flatMap((command) => read(command, major, revision) ?? []);
    }),
  );
}

function isHelmfile(command: Command): boolean {
  return /^helmfile(?:[-_.].*)?$/i.test(soleUnknownIn(command.words[0] ?? "") ?? programOf(command));
}

function read(command: Command, installed: HelmMajor | undefined, revision: Revision): HelmfileCommand | undefined {
  const args = argumentsOf(command.words.slice(1), FLAGS);
  if (!/^(?:apply|sync)$/.test(args.operands.find(isKnown) ?? "")) return undefined;
  const setting = (flag: string, variable: string): string | undefined =>
    args.flags.get(flag) ?? command.variables.get(variable)?.[0];
  // Any value on the line may be a secret.
  const at = (flag?: string): Origin => ({ ...originOf(command, revision, flag), isSensitive: true });
  const traced = (flag: string, text: string, key = ""): TracedValue => ({
    value: withUnknowns(text, (name) => placeholder(causeAt(key), name)),
    trace: () => at(`--${flag}`),
  });

  const environment = setting("environment", "HELMFILE_ENVIRONMENT");
  const major = majorOfProgram(setting("helm-binary", "HELMFILE_HELM_BINARY") ?? "") ?? installed;
  return {
    files: [command.path],
    paths: helmfilesAt(setting("file", "HELMFILE_FILE_PATH"), command, revision),
    environment: environment && isKnown(environment) ? environment : undefined,
    helm: major && { major, origin: at() },
    stateFiles: valuesOf(args, "state-values-file")
      .filter(isKnown)
      .map((path) => traced("state-values-file", path)),
    assignments: ASSIGNING.flatMap((flag) =>
      valuesOf(args, flag)
        .flatMap((list) => list.match(/(?:\\.|\{[^}]*\}|[^,])+/g) ?? [])
        .flatMap((entry) => {
          const [, key, text = ""] = /^([^=]+)=(.*)$/s.exec(entry) ?? [];
          return key && isKnown(key) ? { flag, key, text: traced(flag, text, key) } : [];
        }),
    ),
    helmFlags: args.all.flatMap(([flag, text]) => {
      if (flag === "args" || flag === "sync-args") return traced(flag, text);
      return FOR_HELM.test(flag) ? traced(flag, `--${flag}=${text}`) : [];
    }),
  };
}

/** An image tag that the pipeline passes in is no more of a gap than a random value is. */
function causeAt(key: string): Cause {
  return isOnlyPrinted(key) ? "random" : "argument";
}

/** The version of Helm that a name such as `/usr/bin/helm3` shows. */
export function majorOfProgram(path: string): HelmMajor | undefined {
  return majorOf(/^helm[-_]?(.*)/.exec(posix.basename(path))?.[1]);
}

/** `--file` names a file or a folder of them. */
function helmfilesAt(named: string | undefined, command: Command, revision: Revision): string[] {
  return (named ? [named] : ["helmfile.yaml", "helmfile.yaml.gotmpl", "helmfile.d"]).flatMap((word) => {
    const path = pathOf(word, command, revision);
    if (revision.files.has(path)) return path;
    const names = revision.hasFolder(path) ? [...revision.filesIn(path).keys()] : [];
    return names.filter((name) => !name.includes("/") && STATE_FILE.test(name)).map((name) => posix.join(path, name));
  });
}

/** What holds whichever of a helmfile's commands deploys this environment. A value that they disagree on is unknown. */
export function commandLineFor(environment: string, commands: readonly HelmfileCommand[]): CommandLine {
  const own = commands.filter((each) => (each.environment ?? environment) === environment);
  // A team that deploys one environment with some version of Helm is likely to use it for the others too.
  const versions = (own.some(({ helm }) => helm) ? own : commands).flatMap(({ helm }) => helm ?? []);
  const shared = (list: "stateFiles" | "helmFlags"): TracedValue[] =>
    own[0]?.[list].filter(({ value }) => own.every((each) => each[list].some((other) => other.value === value))) ?? [];
  const assignments = own
    .flatMap((each) => each.assignments)
    .map(({ flag, key, text }): Assignment => {
      const isAlike = (other: Assignment): boolean => other.flag === flag && other.key === key;
      const isAgreed = own.every((each) => each.assignments.findLast(isAlike)?.text.value === text.value);
      return { flag, key, text: isAgreed ? text : { ...text, value: placeholder(causeAt(key), key) } };
    });
  return {
    files: [...new Set(commands.flatMap(({ files }) => files))],
    // Helm 4 refuses more, so it counts if any command runs it.
    helm: versions.find(({ major }) => major === 4) ?? versions[0],
    stateFiles: shared("stateFiles"),
    assignments,
    helmFlags: shared("helmFlags"),
  };
}
