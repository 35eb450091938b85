// What the common actions for Kubernetes do, each as the command that it amounts to. The inputs are those of each
// action's own `action.yml`.
import { tracedValueIn } from "../../manifest/traced-value.js";
import { listAt, textAt, type Value } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import { shellWord } from "../../words.js";

type Inputs = Readonly<Partial<Record<string, string>>>;

interface Action {
  readonly uses: RegExp;
  /** It can deploy, and does more than prepare for that. */
  readonly deploys?: boolean;
  /** `output` is a file that stands for the step's output. */
  readonly script?: (inputs: Inputs, output: string) => string;
  /** The version of Helm that the job has from this step on. */
  readonly helmVersion?: (inputs: Inputs) => string | undefined;
}

export const ACTIONS: readonly Action[] = [
  {
    uses: /\b(?:kind|k3d|k3s|minikube|microk8s)\b/,
    script: ({ install_only }) => (install_only === "true" ? "" : "kind create cluster"),
  },
  { uses: /^azure\/(?:aks|k8s)-set-context$|\/get-gke-credentials$/, script: () => "az aks get-credentials" },
  // Without a version, it installs the latest.
  { uses: /^azure\/setup-helm$/, helmVersion: ({ version = "latest" }) => (version === "latest" ? "4" : version) },
  {
    uses: /^helmfile\/helmfile-action$/,
    deploys: true,
    helmVersion: ({ "helm-version": version = "latest", "helmfile-auto-init": keepsHelm }) =>
      keepsHelm === "true" ? undefined : version.replace("latest", "4"),
    script: ({ "helmfile-args": args = "", "helmfile-workdirectory": folder = "." }) =>
      `cd ${shellWord(folder)}; helmfile ${args.replaceAll("\n", " ")}`,
  },
  {
    uses: /^azure\/k8s-deploy$/,
    deploys: true,
    script: ({ manifests, namespace, force, "server-side": serverSide }) =>
      line(
        "kubectl apply --recursive",
        flags("filename", split(manifests, /[\n,;]/)),
        flags("namespace", [namespace]),
        flags("force", [force]),
        flags("server-side", [serverSide]),
      ),
  },
  {
    uses: /^azure\/k8s-bake$/,
    script(
      {
        renderEngine,
        helmChart = "",
        releaseName = "release-name",
        namespace,
        overrideFiles,
        overrides,
        kustomizationPath = "",
      },
      output,
    ) {
      if (renderEngine === "kustomize") return `kustomize build ${shellWord(kustomizationPath)} > ${output}`;
      const sets = split(overrides, "\n").map((entry) => entry.replace(":", "="));
      return (
        line(
          "helm template",
          [releaseName, helmChart],
          flags("namespace", [namespace]),
          flags("values", split(overrideFiles, "\n")),
          flags("set", sets),
        ) + ` > ${output}`
      );
    },
  },
  {
    uses: /^(?:steebchen\/kubectl|actions-hub\/kubectl|kodermax\/kubectl-aws-eks)$|^docker:.*\/kubectl\b/,
    deploys: true,
    script: ({ command, args = command ?? "" }) => (/\bkubectl\b/.test(args) ? args : `kubectl ${args}`),
  },
  { uses: /^wyrihaximus\/github-action-helm3$/, deploys: true, script: ({ exec = "" }) => `HELM_VERSION=3; ${exec}` },
  {
    uses: /^koslib\/helm-eks-action$|^nick-(?:fields|invision)\/retry$/,
    deploys: true,
    script: ({ command = "" }) => command,
  },
  {
    uses: /^deliverybot\/helm$/,
    deploys: true,
    script: ({
      task,
      release = "",
      chart = "",
      namespace,
      repository,
      values,
      "value-files": files = "",
      "dry-run": dryRun,
    }) =>
      task === "remove"
        ? ""
        : line(
            "HELM_VERSION=3 helm upgrade",
            [release, chart],
            flags("namespace", [namespace]),
            flags("repo", [repository]),
            flags("dry-run", [dryRun]),
            flags("values", files.trim().startsWith("[") ? listAt(parsed(files)).map((file) => textAt(file)) : [files]),
            flags("set-json", [values && JSON.stringify(parsed(values))]),
          ),
  },
  {
    uses: /^bitovi\/github-actions-deploy-eks-helm$/,
    deploys: true,
    script: ({ action = "install", name = "", "chart-path": chart = "helm/", namespace, values, ...rest }) =>
      action === "install"
        ? line(
            "helm upgrade",
            [name, chart],
            flags("namespace", [namespace]),
            flags("repo", [rest["chart-repository"]]),
            flags("version", [rest.version]),
            flags("dry-run", [rest["dry-run"]]),
            flags("values", split(rest["config-files"], ",")),
            flags("set", [values]),
          ) + ` ${rest["helm-extra-args"] ?? ""}`
        : "",
  },
];

function parsed(text: string): Value {
  return tracedValueIn(SourceFile.fromText("", text)).value;
}

function split(text: string | undefined, separator: string | RegExp): string[] {
  return (text ?? "").split(separator).flatMap((item) => item.trim() || []);
}

function flags(name: string, values: readonly (string | undefined)[]): string[] {
  return values.flatMap((value) => (value ? `--${name}=${value}` : []));
}

function line(start: string, ...words: (readonly string[])[]): string {
  return [start, ...words.flat().map(shellWord)].join(" ");
}
