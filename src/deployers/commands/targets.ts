// What a command applies: the files that it names, or whatever the commands before it in a pipe print.
import { posix } from "node:path";
import { KUBECTL_FLAGS } from "../../kubernetes/kubectl-writes.js";
import { hasManifestExtension } from "../../render/files.js";
import { type Command, programOf, resolvePath } from "../../shell/command.js";
import { type Arguments, argumentsOf, isOn, valuedFlags, valuesOf } from "../../shell/flags.js";
import { isKnown } from "../../shell/words.js";
import { isWithin } from "../../source/folders.js";
import { code } from "../../words.js";
import { pathsMatching } from "../steps/files.js";
import { HELM_INSTALL_FLAGS } from "../steps/helm-flags.js";
import { shownPath, type Target, unknownPart } from "../steps/step.js";
import type { CommandContext } from "./context.js";
import { chartTargetOf } from "./helm-target.js";
import { pathOf, variantsOf } from "./paths.js";
import { toolOf } from "./tools.js";

const KUSTOMIZE_FLAGS = valuedFlags(
  "o,output load-restrictor load_restrictor reorder helm-command context kubeconfig n,namespace",
);

/** These pass their input on, with no more than its placeholders, secrets or images filled in. */
const FILLS_IN = /^(?:cat|tee|envsubst|sed|sops|kbld)$/;

/** These may change anything, but mostly change little. */
const EDITS = /^(?:yq|jq|awk|grep|perl)$/;

const PROGRAM_FILE = /\.(?:py|[cm]?[jt]s|go|rb|java)$/;

/** These print nothing, or only the line between two documents. */
const PRINTS_NO_OBJECT = /^(?:cd|pushd|popd|true)\b|^echo(?: -e)?(?: (?:\\n)?---)?$/;

export function filesNamedBy(args: Arguments, flag: string): string[] {
  return valuesOf(args, flag).flatMap((list) => list.split(","));
}

export function targetsOfKubectl(args: Arguments, command: Command, context: CommandContext): Target[] {
  const isRecursive = isOn(args, "recursive") || isOn(args, "R");
  return [
    ...filesNamedBy(args, "filename").flatMap((word) => targetsAt(word, command, context, isRecursive)),
    ...valuesOf(args, "kustomize").flatMap((word) => kustomizationAt(word, command, context)),
  ];
}

/** `word` is the value of a `-f`. */
export function targetsAt(word: string, command: Command, context: CommandContext, isRecursive = false): Target[] {
  const { revision, earlier, followed } = context;
  if (word === "-" || word === "/dev/stdin") return targetsPipedTo(command, context);
  if (word.includes("://")) return [unknownPart("it applies a file from an address, which is not fetched")];
  const path = pathOf(word, command, revision);
  const absolute = resolvePath(command.folder, word);
  const edits = earlier
    .filter((other) => other.words.some((each) => /^(?:-i|--in-?place)/.test(each)))
    .filter((other) => filesReadBy(other).some((file) => isWithin(resolvePath(other.folder, file), absolute)))
    .flatMap(editsOf);
  if (pathsMatching(path, revision).length > 0) return [{ type: "files", path, isRecursive }, ...edits];
  const writers = earlier.flatMap((other, index) => {
    const output = outputOf(other);
    return output && isWithin(output, absolute) ? [{ other, index }] : [];
  });
  if (writers.length === 0) return [{ type: "files", path, isRecursive, generators: generatorsOf(path, context) }];
  const written = writers.flatMap(({ other, index }) => {
    if (followed.has(other)) return [];
    followed.add(other);
    const before = { ...context, earlier: earlier.slice(0, index) };
    return variantsOf(other, revision).flatMap((variant) => printedBy(variant, before));
  });
  return [...written, ...edits];
}

function targetsPipedTo({ input }: Command, context: CommandContext): Target[] {
  return input.length > 0
    ? input.flatMap((each) => printedBy(each, context))
    : [unknownPart("it reads its standard input")];
}

function kustomizationAt(word: string, command: Command, { revision, earlier }: CommandContext): Target[] {
  if (/:\/\/|^github\.com\/|^git@/.test(word))
    return [unknownPart("it builds a remote kustomization, which is not fetched")];
  const isEdited = earlier.some((other) => {
    const { tool, rest = [] } = toolOf(other) ?? {};
    return (
      tool === "kustomize" && rest[0] === "edit" && !/^(?:image|namespace|annotation|label|fix)$/.test(rest[2] ?? "fix")
    );
  });
  return [
    { type: "kustomization", path: pathOf(word, command, revision) },
    ...(isEdited ? [unknownPart("`kustomize edit` changes the kustomization first", { editsObjects: true })] : []),
  ];
}

function outputOf(command: Command): string | undefined {
  if (command.output) return command.output;
  if (programOf(command) === "cp") return resolvePath(command.folder, command.words.at(-1) ?? "");
  const { tool, rest = [] } = toolOf(command) ?? {};
  const flag = tool === "helm" ? "output-dir" : tool === "kustomize" || rest[0] === "kustomize" ? "output" : undefined;
  const word = flag && argumentsOf(rest, tool === "helm" ? HELM_INSTALL_FLAGS : KUSTOMIZE_FLAGS).flags.get(flag);
  return word && resolvePath(command.folder, word);
}

function printedBy(command: Command, context: CommandContext): Target[] {
  const { tool, rest = [] } = toolOf(command) ?? {};
  if (tool === "helm") {
    const args = argumentsOf(rest, HELM_INSTALL_FLAGS);
    if (args.operands[0] === "template")
      return [chartTargetOf(command, args, context, (word) => targetsAt(word, command, context))];
  } else if (tool) {
    const [verb, folder = "."] = argumentsOf(rest, KUSTOMIZE_FLAGS).operands;
    if (verb === "build" || verb === "kustomize") return kustomizationAt(folder, command, context);
    // With `--dry-run` or `--local`, kubectl prints the files that it was given, or an object that it made itself.
    if (verb === "create" || verb === "apply" || verb === "set")
      return targetsOfKubectl(argumentsOf(rest, KUBECTL_FLAGS), command, context);
  }
  const program = programOf(command);
  if (program === "<<") return [unknownPart("it reads a here-document", { content: command.words[1] })];
  if (program === "cp") {
    const sources = argumentsOf(command.words.slice(1, -1), {}).operands;
    return sources.flatMap((word) => targetsAt(word, command, context));
  }
  if (PRINTS_NO_OBJECT.test(command.words.join(" "))) return [];
  if (!FILLS_IN.test(program) && !EDITS.test(program))
    return [unknownPart(`it reads the output of ${shownPath(program)}, which is never run`)];
  const files = program === "tee" ? [] : filesReadBy(command);
  return [
    ...(files.length > 0
      ? files.flatMap((word) => targetsAt(word, command, context))
      : targetsPipedTo(command, context)),
    ...editsOf(command),
  ];
}

function filesReadBy(command: Command): string[] {
  const isFile = (word: string): boolean =>
    programOf(command) === "cat" ? !word.startsWith("-") : /^[^\s|]+\.(?:ya?ml|json|tmpl|tpl|template)$/.test(word);
  return command.words.slice(1).filter(isFile);
}

/** Nothing if the command only fills in placeholders or sets images, which is what most pipelines do. */
function editsOf(command: Command): Target[] {
  const [program, args] = [programOf(command), command.words.slice(1)];
  const isEdit =
    program === "sed"
      ? args.some((word) => /\/ ?d(?:;|$)/.test(word))
      : EDITS.test(program) && !args.some((word) => /^[^|]*\.(?:image|tag|newTag)\)? *\|?=[^|]*$/.test(word));
  return isEdit ? [unknownPart(`${code(program)} edits the manifests first`, { editsObjects: true })] : [];
}

/** The programs that the earlier commands run, and those of a cdk8s project that the path lies in. */
function generatorsOf(path: string, { revision, earlier }: CommandContext): string[] {
  if (!isKnown(path) || (posix.extname(path) !== "" && !hasManifestExtension(path))) return [];
  const named = earlier.flatMap((command) =>
    command.words.filter((word) => PROGRAM_FILE.test(word)).map((word) => pathOf(word, command, revision)),
  );
  const projects = revision
    .pathsNamed(["cdk8s.yaml"])
    .map((file) => posix.dirname(file))
    .filter((folder) => isWithin(path, folder));
  const sources = [...revision.files.keys()].filter(
    (file) => PROGRAM_FILE.test(file) && projects.some((folder) => isWithin(file, folder)),
  );
  return [...new Set([...named.filter((file) => revision.files.has(file)), ...sources])];
}
