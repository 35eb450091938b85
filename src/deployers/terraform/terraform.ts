// Terraform's entry in DEPLOYERS. What each resource does is read from its provider's source:
// hashicorp/terraform-provider-helm, hashicorp/terraform-provider-kubernetes and gavinbunney/terraform-provider-kubectl.
import { posix } from "node:path";
import { holdsObjects, textOf } from "../../render/files.js";
import { hasChart } from "../../render/helm/chart.js";
import { scalarAt } from "../../render/helm/release.js";
import type { Tree } from "../../run/context.js";
import { UNKNOWN } from "../../shell/words.js";
import { code } from "../../words.js";
import type { Deployer } from "../deployer.js";
import { deletes } from "../pruning.js";
import { chartAddressOf } from "../steps/helm-flags.js";
import { discoverSteps } from "../steps/jobs.js";
import { type DeployStep, type StepSettings, type Target, unknownPart, type ValuesSource } from "../steps/step.js";
import { isTestFile } from "../steps/test-names.js";
import { pathOf, type Scope } from "./expressions.js";
import { type Block, loadParser, sourceOf } from "./hcl.js";
import { attributeOf, instancesOf, resourcesIn } from "./modules.js";
import { decoded, entriesOf, memberOf, originOf, type Result } from "./result.js";

export const TERRAFORM: Deployer = {
  name: "terraform",
  discoverIn: async (tree) => discoverSteps(await stepsIn(tree), tree),
  pruningOf: () => ({
    title: "Terraform",
    onRemoval: deletes(
      "Terraform deletes an object whose resource is gone.",
      "A `removed` block or `apply_only` would keep it.",
    ),
    adviceToKeep: () => "replace its resource with a `removed` block that has `destroy = false`",
  }),
};

const DEPLOYS = /^[ \t]*resource\s+"?(?:helm_release|kubectl_manifest|kubernetes_manifest)\b/m;

type Step = Pick<DeployStep, "settings" | "namespace" | "targets">;

async function stepsIn(tree: Tree): Promise<DeployStep[]> {
  const files = [...tree.revision.files].filter(
    ([path, file]) => path.endsWith(".tf") && tree.reads(path) && DEPLOYS.test(textOf(file)),
  );
  if (files.length === 0) return [];
  const resources = resourcesIn(new Set(files.map(([path]) => posix.dirname(path))), tree, await loadParser());
  return resources.flatMap(({ block, scope, environment }) => {
    const [, type = "", name = ""] = block.names;
    const { file } = block.syntax;
    if (!/^(?:helm_release$|kubectl_manifest$|kubernetes_)/.test(type) || !DEPLOYS.test(file.text)) return [];
    scope.read.clear();
    const instances = instancesOf(block, scope);
    const shared = [...scope.read];
    return instances.map(([key, own]) => ({
      ...(type === "helm_release" ? releaseOf(block, own) : manifestOf(type, block, own, shared)),
      title: `Terraform's ${code(`${type}.${name}`)}`,
      origin: originOf(block.syntax),
      environment: `${environment} ${name}${key}`,
      isForTests: isTestFile(file.path) || isTestFile(`${scope.root}/`),
    }));
  });
}

function releaseOf(block: Block, scope: Scope): Step {
  const text = (name: string): string | undefined => scalarAt(attributeOf(block, name, scope)?.value);
  const [reference = "", repository] = [text("chart"), text("repository")];
  // A repository can be a folder of charts.
  const folder = pathOf(
    repository && !repository.includes("://") ? posix.join(repository, reference) : reference,
    scope,
  );
  const isLocal = !repository?.includes("://") && hasChart(scope.revision, folder);
  const list = attributeOf(block, "values", scope);
  const values: ValuesSource[] = [
    ...(typeof list?.value === "string" ? [list] : list ? entriesOf(list).map(([, item]) => item) : []).map(valuesOf),
    ...["set", "set_list", "set_sensitive", "set_wo"].flatMap((name) => assignmentsOf(name, block, scope)),
    ...(block.attributes.has("postrender") || block.blocks.some(({ names }) => names[0] === "postrender")
      ? [unknownPart("a post-renderer edits the chart's output, and is never run")]
      : []),
  ];
  const chart = isLocal ? folder : chartAddressOf(reference, repository, text("version"));
  const settings: StepSettings =
    text("force_update") === "true"
      ? {
          applier: "replace",
          deployer: "helm",
          fieldManager: "helm",
          remark: "whose `force_update` replaces each object",
        }
      : { applier: "helm3", remark: "which runs Helm 3" };
  return {
    settings: { ...settings, takesOwnership: text("take_ownership") === "true" },
    namespace: text("namespace"),
    targets: [{ type: "chart", release: text("name") ?? UNKNOWN, chart, values }],
  };
}

function valuesOf(item: Result): ValuesSource {
  const { text } = item;
  return text && !text.isTemplate
    ? { type: "file", path: text.path }
    : { type: "inline", values: decoded(item), path: text?.path };
}

/** Version 2 of the provider has a block for each, and version 3 a list of objects. */
function assignmentsOf(name: string, { attributes, blocks }: Block, scope: Scope): ValuesSource[] {
  type Fields = (field: string) => Result | undefined;
  const ofBlocks = blocks.flatMap((block): Fields[] => {
    if (block.names[0] === name) return [(field) => attributeOf(block, field, scope)];
    if (block.names.join() !== `dynamic,${name}`) return [];
    const content = block.blocks.find(({ names }) => names[0] === "content");
    const iterator = sourceOf(block.attributes.get("iterator")) || name;
    return instancesOf(block, scope, iterator).map(
      ([, own]) =>
        (field) =>
          attributeOf(content, field, own),
    );
  });
  const list = attributeOf({ attributes, blocks }, name, scope);
  const items = typeof list?.value === "string" ? [list] : list ? entriesOf(list).map(([, item]) => item) : [];
  return [
    ...ofBlocks,
    ...items.map(
      (item): Fields =>
        (field) =>
          memberOf(item, field),
    ),
  ].flatMap((fieldOf): ValuesSource[] => {
    const [value, type] = [fieldOf("value"), fieldOf("type")?.value];
    if (!value) return [];
    const text = Array.isArray(value.value)
      ? { ...value, value: `{${value.value.map((item) => scalarAt(item)).join()}}` }
      : value;
    return [
      {
        type: type === "string" ? "set-string" : type === "literal" ? "set-literal" : "set",
        key: scalarAt(fieldOf("name")?.value) ?? UNKNOWN,
        text,
      },
    ];
  });
}

/** `shared` has the files that its `for_each` reads. */
function manifestOf(type: string, block: Block, scope: Scope, shared: readonly string[]): Step {
  const isOn = (name: string, body: Block | undefined = block): boolean =>
    attributeOf(body, name, scope)?.value === true;
  scope.read.clear();
  attributeOf(block, type === "kubectl_manifest" ? "yaml_body" : "manifest", scope);
  const paths = [...new Set([...shared, ...scope.read])].filter((path) => holdsObjects(scope.revision.files.get(path)));
  const targets: Target[] =
    paths.length > 0
      ? paths.map((path) => ({ type: "files", path }))
      : [
          unknownPart("the object is written in Terraform, and not read from a manifest", {
            content: sourceOf(block.syntax),
          }),
        ];
  const manager = block.blocks.find(({ names }) => names[0] === "field_manager");
  const forces = isOn("force_conflicts") || (manager !== undefined && isOn("force_conflicts", manager));
  const serverSide = { applier: forces ? "kubectl-ssa-force" : "kubectl-ssa", deployer: "terraform" } as const;
  const namespace = scalarAt(attributeOf(block, "override_namespace", scope)?.value);
  const settings: StepSettings =
    type !== "kubectl_manifest"
      ? { ...serverSide, fieldManager: scalarAt(attributeOf(manager, "name", scope)?.value) ?? "Terraform" }
      : {
          ...serverSide,
          ...(!isOn("server_side_apply") && { applier: "kubectl-client" }),
          recreates: isOn("force_new"),
        };
  return { settings, namespace, targets };
}
