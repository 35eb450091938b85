// Recognizes the programs that render and deploy, however a script spells them.
import { type Command, programOf } from "../../shell/command.js";
import { soleUnknownIn, type Words } from "../../shell/words.js";

export type Tool = "kubectl" | "helm" | "kapp" | "kustomize";

/** As in `kubectl`, `bin/kustomize-v5.4.3`, `helm3`, `$KUBECTL_BIN` or `go run sigs.k8s.io/kustomize/kustomize/v5`. */
const TOOL = /^(kubectl|oc|helm|kapp|kustomize)(?:\d|[-_.](?:v?\d.*|bin|binary|cmd|exe|cli|path))?$/i;

/** These have the tool as a subcommand. */
const HOST = /^(?:microk8s|k3s|k0s|minikube|go)$/;

/** The tool that a command runs, and the words after it. */
export function toolOf(command: Command): { tool: Tool; program: string; rest: Words } | undefined {
  const words = HOST.test(programOf(command))
    ? command.words.slice(1).filter((word, index) => word !== "--" && !(index === 0 && /^(?:run|tool)$/.test(word)))
    : command.words;
  const path = (words[0] ?? "").replace(/(?:\/v\d+)?(?:@[^/]*)?$/, "");
  const program = soleUnknownIn(path) ?? programOf({ words: [path] });
  const name = TOOL.exec(program)?.[1]?.toLowerCase();
  if (!name) return undefined;
  // The plugin helm-secrets runs Helm with the rest of its words.
  const rest = words.slice(name === "helm" && words[1] === "secrets" ? 2 : 1);
  return { tool: name === "oc" ? "kubectl" : (name as Tool), program: name === "oc" ? name : program, rest };
}

/** An image that is named after Helm has that version as its tag, as `alpine/helm:3.19.0` does. */
export function helmVersionOfImage(image = ""): { HELM_VERSION?: string } {
  // helmfile's own image has had Helm 4 since its version 1.2.
  if (/\/helmfile(?:-[\w-]+)?:v?(?:0|1\.[01])\./.test(image)) return { HELM_VERSION: "3" };
  const version = /(?:^|\/)(?:k8s-)?helm(?:-kubectl)?:(v?\d[^@]*)/.exec(image)?.[1];
  return version ? { HELM_VERSION: version } : {};
}

export function isDeploy(command: Command): boolean {
  return (
    command.words.some((word) => /^(?:apply|create|replace|install|upgrade|deploy)$/.test(word)) &&
    toolOf(command) !== undefined
  );
}
