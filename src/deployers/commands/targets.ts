// What a command applies: the files that it names, or whatever the commands before it in a pipe print.
import { posix } from "node:path";
import { hasManifestExtension } from "../../render/files.js";
import { type Command, programOf, resolvePath } from "../../shell/command.js";
import { argumentsOf, valuedFlags } from "../../shell/flags.js";
import { isKnown, withPlaceholders } from "../../shell/words.js";
import { isWithin } from "../../source/folders.js";
import { code } from "../../words.js";
import { pathsMatching } from "../steps/files.js";
import { HELM_INSTALL_FLAGS } from "../steps/helm-flags.js";
import { type Target, unknownPart } from "../steps/step.js";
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

/** `word` is the value of a `-f`. */
export function targetsAt(word: string, command: Command, context: CommandContext, isRecursive = false): Target[] {
  const { revision, earlier } = context;
  if (word === "-" || word === "/dev/stdin") return targetsPipedTo(command, context);
  if (word.includes("://")) return [unknownPart("it applies a file from an address, which is not fetched")];
  const path = pathOf(word, command, revision);
  if (pathsMatching(path, revision).length > 0) return [{ type: "files", path, isRecursive }];
  const absolute = resolvePath(command.folder, word);
  const writers = earlier.flatMap((other, index) => {
    const output = outputOf(other);
    return output && isWithin(output, absolute) ? [{ other, index }] : [];
  });
  if (writers.length === 0) return [{ type: "files", path, isRecursive, generators: generatorsOf(path, context) }];
  return writers.flatMap(({ other, index }) =>
    variantsOf(other, revision).flatMap((variant) =>
      printedBy(variant, { ...context, earlier: earlier.slice(0, index) }),
    ),
  );
}

export function targetsPipedTo({ input }: Command, context: CommandContext): Target[] {
  return input.length > 0
    ? input.flatMap((each) => printedBy(each, context))
    : [unknownPart("it reads its standard input")];
}

export function kustomizationAt(word: string, command: Command, { revision, earlier }: CommandContext): Target[] {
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
      return [chartTargetOf(command, args, context, () => targetsPipedTo(command, context))];
  } else if (tool) {
    const [verb, folder = "."] = argumentsOf(rest, KUSTOMIZE_FLAGS).operands;
    if (verb === "build" || verb === "kustomize") return kustomizationAt(folder, command, context);
    // `kubectl create secret --dry-run` prints an object that kubectl made itself.
    if (verb === "create") return [];
  }
  const program = programOf(command);
  if (program === "<<") return [unknownPart("it reads a here-document", { content: command.words[1] })];
  if (/^(?:cd|pushd|popd)$/.test(program) || command.words.join(" ") === "echo ---") return [];
  const name = code(withPlaceholders(program));
  if (!FILLS_IN.test(program) && !EDITS.test(program))
    return [unknownPart(`it reads the output of ${name}, which is never run`)];
  const files = command.words
    .slice(1)
    .filter((word) =>
      program === "cat" ? !word.startsWith("-") : /^[^\s|]+\.(?:ya?ml|json|tmpl|tpl|template)$/.test(word),
    );
  return [
    ...(files.length > 0 && program !== "tee"
      ? files.flatMap((word) => targetsAt(word, command, context))
      : targetsPipedTo(command, context)),
    ...(EDITS.test(program) ? [unknownPart(`${name} edits the manifests first`, { editsObjects: true })] : []),
  ];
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
