// Skaffold's entry in DEPLOYERS: https://skaffold.dev/docs/references/yaml/
import { posix } from "node:path";
import { KUBECTL_FLAGS } from "../../kubernetes/kubectl-writes.js";
import type { Origin } from "../../manifest/origin.js";
import { itemsOf, partOf, type TracedValue, tracedValuesIn } from "../../manifest/traced-value.js";
import { childrenOf, mappingAt, type Path, textAt, valueAt } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import type { Tree } from "../../run/context.js";
import { argumentsOf } from "../../shell/flags.js";
import { unknown } from "../../shell/words.js";
import { folderOf } from "../../source/folders.js";
import type { Revision } from "../../source/revision.js";
import { code } from "../../words.js";
import type { Deployer } from "../deployer.js";
import { pathsMatching } from "../steps/files.js";
import { chartAddressOf, HELM_UPGRADE_FLAGS, helmStepOf, pinnedHelmOf } from "../steps/helm-flags.js";
import { discoverSteps } from "../steps/jobs.js";
import { kubectlStepOf } from "../steps/kubectl-flags.js";
import { type ChartTarget, type DeployStep, type Target, unknownPart, type ValuesSource } from "../steps/step.js";
import { isTestFile, namesTest } from "../steps/test-names.js";
import { withProfile } from "./profiles.js";

export const SKAFFOLD: Deployer = {
  name: "skaffold",
  discoverIn: (tree) => discoverSteps(stepsIn(tree), tree),
};

const CONFIG_FILE = /skaffold[^/]*(?:\/[^/]+)?\.ya?ml$/;

type Step = Omit<DeployStep, "title">;

function stepsIn({ revision, reads }: Tree): DeployStep[] {
  const files = [...revision.files].filter(([path]) => CONFIG_FILE.test(path) && reads(path));
  return files.flatMap(([path, file]) =>
    tracedValuesIn(file)
      .filter(({ value }) => textAt(value, "apiVersion")?.startsWith("skaffold/"))
      .flatMap((config) =>
        [undefined, ...itemsOf(config, "profiles")].flatMap((profile) => {
          const name = textAt(profile?.value, "name");
          const title = name === undefined ? "Skaffold" : `Skaffold's profile ${code(name)}`;
          const isForTests = isTestFile(path) || (name !== undefined && name !== "test" && namesTest(name));
          const steps = stepsOf(profile ? withProfile(config, profile) : config, posix.dirname(path), revision);
          return steps.map((step) => ({ ...step, title, environment: name, isForTests }));
        }),
      ),
  );
}

function stepsOf(config: TracedValue, folder: string, revision: Revision): Step[] {
  const pathOf = ({ value }: TracedValue): string => folderOf(posix.join(folder, withVariables(textAt(value))));
  const has = (...path: Path): boolean => valueAt(config.value, path) !== undefined;
  const wordsAt = (...path: Path): string[] => itemsOf(config, ...path).map(({ value }) => scalarAt(value) ?? "");
  const chartsAt = (section: string): { origin: Origin; target: ChartTarget }[] =>
    itemsOf(config, section, "helm", "releases").map((release) => ({
      origin: release.trace([]),
      target: chartOf(release, pathOf),
    }));

  const helmFlags = ["global", "upgrade"].flatMap((key) => wordsAt("deploy", "helm", "flags", key));
  const helm = helmStepOf("upgrade", argumentsOf(helmFlags, HELM_UPGRADE_FLAGS), revision.once(pinnedHelmOf), () =>
    config.trace(["deploy", "helm", "flags", "upgrade"]),
  );
  const rendered = chartsAt("manifests");
  // With Helm as the only deployer, it installs the releases that `manifests` lists too.
  const isHelmOnly = has("deploy", "helm") && !has("deploy", "kubectl");
  const releases = [...chartsAt("deploy"), ...(isHelmOnly ? rendered : [])].map(({ origin, target }) => ({
    ...helm,
    origin,
    targets: [target],
  }));

  // Before Skaffold 2, the manifests were listed under their deployer.
  const deployer = has("deploy", "kustomize") ? "kustomize" : "kubectl";
  const files = [...itemsOf(config, "manifests", "rawYaml"), ...itemsOf(config, "deploy", "kubectl", "manifests")];
  const roots = ["manifests", "deploy"].flatMap((section) => {
    const paths = itemsOf(config, section, "kustomize", "paths").map(pathOf);
    return has(section, "kustomize") && paths.length === 0 ? folder : paths;
  });
  const others = Object.keys(mappingAt(config.value, "deploy")).filter((key) => /^(?:docker|cloudrun|kpt)$/.test(key));
  const listed: Target[] = [
    ...files.map((item): Target =>
      textAt(item.value)?.includes("://")
        ? unknownPart("it applies a file from an address, which is not fetched", { origin: item.trace([]) })
        : { type: "files", path: pathOf(item), isRecursive: true },
    ),
    ...roots.map((path): Target => ({ type: "kustomization", path })),
    ...(isHelmOnly ? [] : rendered.map(({ target }) => ({ ...target, isTemplate: true }))),
    ...(has("manifests", "kpt") ? [unknownPart("kpt packages are not rendered")] : []),
  ];
  if (others.length > 0 && !has("deploy", "kubectl")) return releases;
  const usual = posix.join(folder, "k8s/*.yaml");
  const usesDefault = listed.length + releases.length === 0 && pathsMatching(usual, revision).length > 0;
  const targets = usesDefault ? [{ type: "files", path: usual } as const] : listed;
  const flags = ["global", "apply"].flatMap((key) => wordsAt("deploy", deployer, "flags", key));
  if (valueAt(config.value, ["deploy", deployer, "flags", "disableValidation"]) === true)
    flags.push("--validate=false");
  const args = argumentsOf(flags, KUBECTL_FLAGS);
  const kubectl = {
    ...kubectlStepOf("apply", args, () => config.trace(["deploy", deployer, "flags", "apply"])),
    origin: config.trace(has("deploy", deployer) ? ["deploy", deployer] : ["manifests"]),
    namespace:
      args.flags.get("namespace") ?? withVariables(textAt(config.value, "deploy", deployer, "defaultNamespace")),
  };
  return [...releases, { ...kubectl, targets }];
}

/** Skaffold fills in `{{.NAME}}` from the environment and from the images that it has built. */
function withVariables(text = ""): string {
  return text.replace(/\{\{[^{}]*\}\}/g, (action) => unknown(/\.(\w+)/.exec(action)?.[1] ?? ""));
}

function chartOf(release: TracedValue, pathOf: (item: TracedValue) => string): ChartTarget {
  const text = (key: string): string | undefined => {
    const written = scalarAt(release.value, key);
    return written && withVariables(written);
  };
  const assignments = (map: TracedValue, prefix: string): ValuesSource[] =>
    childrenOf(map.value).flatMap(([step, child]): ValuesSource[] => {
      const key = typeof step === "number" ? `${prefix}[${step}]` : [prefix, step].filter(Boolean).join(".");
      const part = partOf(map, step);
      return typeof child === "object" && child !== null
        ? assignments(part, key)
        : [{ type: "set", key: withVariables(key), text: { ...part, value: withVariables(String(child)) } }];
    });
  const values: ValuesSource[] = [
    ...itemsOf(release, "valuesFiles").map((item) => ({ type: "file", path: pathOf(item) }) as const),
    { type: "inline", values: partOf(release, "overrides") },
    ...["setValues", "setValueTemplates"].flatMap((key) => assignments(partOf(release, key), "")),
    ...Object.keys(mappingAt(release.value, "setFiles")).map((key): ValuesSource => {
      const item = partOf(release, "setFiles", key);
      return { type: "set-file", key, path: pathOf(item), trace: item.trace };
    }),
  ];
  const remote = text("remoteChart");
  const chart = remote ? chartAddressOf(remote, text("repo"), text("version")) : pathOf(partOf(release, "chartPath"));
  return { type: "chart", release: text("name") ?? "", namespace: text("namespace"), chart, values };
}
