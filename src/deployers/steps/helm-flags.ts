// Which applier a `helm install` or `helm upgrade` is, and which of its flags that version of Helm refuses.
import { posix } from "node:path";
import type { Origin } from "../../manifest/origin.js";
import { textOf } from "../../render/files.js";
import type { ChartAddress } from "../../run/remote-source.js";
import { type Arguments, isOn, valuedFlags } from "../../shell/flags.js";
import { isKnown } from "../../shell/words.js";
import type { Revision } from "../../source/revision.js";
import type { RefusedFlags } from "../../units/refused-flags.js";
import type { DeployStep, StepSettings } from "./step.js";

export type HelmMajor = 3 | 4;

export const HELM_INSTALL_FLAGS = valuedFlags(
  `f,values n,namespace l,labels o,output a,api-versions s,show-only set set-file set-json set-literal set-string repo
  version timeout description history-max post-renderer post-renderer-args name-template output-dir kube-version ca-file
  cert-file key-file keyring username password burst-limit qps color colour content-cache kubeconfig kube-context
  kube-apiserver kube-as-group kube-as-user kube-ca-file kube-tls-server-name kube-token registry-config
  repository-cache repository-config`,
);

/** In an upgrade, `--server-side` takes the next word as its value. In an install it is a switch. */
export const HELM_UPGRADE_FLAGS = { ...HELM_INSTALL_FLAGS, "server-side": "" };

const ONLY_IN_HELM_4 = ["server-side", "force-conflicts", "force-replace", "rollback-on-failure"];

export function majorOf(version: string | undefined): HelmMajor | undefined {
  const major = /^\W*v?([234])(?![\w-])/.exec(version ?? "")?.[1];
  // Helm 2 patches too, so Helm 3 is the nearest applier.
  return major === undefined ? undefined : major === "4" ? 4 : 3;
}

const PINS = [".tool-versions", "mise.toml", ".mise.toml", ".mise/config.toml", ".config/mise.toml"];

/** The version that the repository pins for asdf or mise. Call it through `revision.once`. */
export function pinnedHelmOf({ files }: Revision): HelmMajor | undefined {
  const texts = PINS.flatMap((path) => files.get(path) ?? []).map(textOf);
  return majorOf(/^"?(?:aqua:helm\/)?helm"?[ \t=]+(\S+)/m.exec(texts.join("\n"))?.[1]);
}

/** `originOf` finds the line of a flag. */
export function helmStepOf(
  verb: string,
  args: Arguments,
  pinned: HelmMajor | undefined,
  originOf: (flag: string) => Origin,
): Pick<DeployStep, "settings" | "refused"> {
  const newFlag = ONLY_IN_HELM_4.find((flag) => args.flags.has(flag));
  const major = pinned ?? (newFlag ? 4 : undefined);
  const force = ["force", "force-replace"].find((flag) => isOn(args, flag));
  const method = args.flags.get("server-side") ?? "auto";
  const postRenderer = args.flags.get("post-renderer") ?? "";
  const isClientSide = major === 3 || method === "false";

  const refusal = (says: string, flag: string): RefusedFlags[] => [
    { says, flag: `--${flag}`, origin: originOf(`--${flag}`), isVersionAssumed: major === undefined },
  ];
  function refused(): RefusedFlags[] {
    if (major === 3) return newFlag ? refusal("helm3Flag", newFlag) : [];
    if (isKnown(method) && !/^(?:true|false|auto)$/.test(method)) return refusal("serverSideValue", "server-side");
    if (force && isOn(args, "force-conflicts")) return refusal("bothForces", force);
    if (verb === "upgrade" && force && !isClientSide && isKnown(method)) return refusal("helmForce", force);
    if (verb === "upgrade" && isClientSide && isOn(args, "force-conflicts"))
      return refusal("clientSideConflicts", "force-conflicts");
    return postRenderer.includes("/") ? refusal("postRenderer", "post-renderer") : [];
  }

  function settings(): StepSettings {
    const helm = { deployer: "helm", fieldManager: "helm" };
    // If `--force` works at all, the release is client-side, and Helm replaces each object.
    if (verb === "upgrade" && force && (isClientSide || major === undefined))
      return { ...helm, applier: "replace", remark: `whose \`--${force}\` replaces each object` };
    if (isClientSide) return { applier: "helm3", remark: major === 3 ? "which runs Helm 3" : "which is client-side" };
    if (isOn(args, "force-conflicts"))
      return { ...helm, applier: "kubectl-ssa-force", remark: "which forces conflicts" };
    return { applier: "helm4", remark: major ? "which runs Helm 4" : "which is assumed to run Helm 4" };
  }
  return { settings: { ...settings(), takesOwnership: isOn(args, "take-ownership") }, refused: refused() };
}

/** `reference` is a chart's name, or its whole address in a registry. Nothing if a part is not known. */
export function chartAddressOf(reference: string, repository?: string, version?: string): ChartAddress | undefined {
  const url = reference.startsWith("oci://") ? reference.slice(0, reference.lastIndexOf("/")) : repository;
  const name = posix.basename(reference);
  return url?.includes("://") && isKnown(url + name + (version ?? "")) ? { repository: url, name, version } : undefined;
}
