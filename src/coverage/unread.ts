// Gives a status to a file in scope that no render read.
import { hasManifestExtension, holdsObjects, textOf } from "../render/files.js";
import { hasChart } from "../render/helm/chart.js";
import { roleOf } from "../render/renderers.js";
import type { Tree } from "../run/context.js";
import { ancestorsOf } from "../source/folders.js";
import type { FileCoverage, Gap } from "../units/coverage.js";
import { code } from "../words.js";
import { otherLanguagesIn } from "./other-languages.js";
import { scriptUsesIn } from "./scripts.js";

const NO_READER = "no chart, kustomization or deployer reads it.";

/** `tree` is the base if the change deletes the file. */
export function coverageOfUnread(file: string, tree: Tree): FileCoverage {
  const unrelated = (reason: string, help: string): FileCoverage => ({ file, status: "unrelated", reason, help });
  const role = roleOf(file, tree);
  const gap =
    role.type === "input"
      ? unusedInput(file, tree)
      : (tree.once(otherLanguagesIn)(file) ?? usedByScript(file, tree) ?? misnamedManifest(file, tree));
  if (gap) return { file, status: "unchecked", ...gap };
  if (!isReadAsManifest(file, tree))
    return unrelated(
      `It is not a YAML or JSON file by its name, and ${NO_READER}`,
      "If it is a manifest, name it as a path. If a program makes manifests from it, pipe those to `ssa-lint -`.",
    );
  if (holdsObjects(tree.revision.files.get(file))) {
    if (role.type === "unlisted")
      return unrelated("No kustomization lists it.", "If it is meant to be deployed, add it to `resources`.");
    // Objects that leave the repository have no fields left to check.
    if (!tree.isHead) return { file, status: "checked" };
  }
  return unrelated(
    `It holds no Kubernetes object, and ${NO_READER}`,
    "If a program makes manifests from it, pipe those to `ssa-lint -`.",
  );
}

function isReadAsManifest(path: string, { isNamed }: Tree): boolean {
  return hasManifestExtension(path) || isNamed(path);
}

/** Any other extension says that the file is something else, such as `.md`, or is set aside, such as `.bak`. */
const SAYS_NOTHING = /(?:^|\/)[^./]+$|\.txt$/;

function misnamedManifest(path: string, tree: Tree): Gap | undefined {
  if (!tree.hasBase || !tree.isHead || !SAYS_NOTHING.test(path) || isReadAsManifest(path, tree)) return undefined;
  const file = tree.revision.files.get(path);
  // A script or a note may quote a manifest, but then it does not start like one.
  if (!file || !/^(?:apiVersion|kind):/.test(textOf(file).replace(/^(?:#.*|---)?\r?\n/gm, "")) || !holdsObjects(file))
    return undefined;
  return {
    cause: "A manifest is not named like one.",
    reason: "It holds Kubernetes objects, but was not read, because its name does not end in `.yaml` or `.json`.",
    help: "Name it as a path, or end its name in `.yaml`. If it is not deployed, add it to `exclude`.",
  };
}

/** A library chart, a component or values that nothing here uses may well be used from somewhere else. */
function unusedInput(path: string, { hasBase, isHead, revision }: Tree): Gap | undefined {
  if (!hasBase || !isHead || !/\.(?:ya?ml|tpl)$/.test(path)) return undefined;
  return ancestorsOf(path).some((folder) => hasChart(revision, folder))
    ? {
        cause: "Nothing in this repository is rendered with the file.",
        reason: "It belongs to a chart, but no chart or deployer in this repository is rendered with it.",
        help: "List a values file under `charts` in `.ssa-lint.yaml`. For a library, add a chart that depends on it.",
      }
    : {
        cause: "Nothing in this repository is built with the file.",
        reason: "It belongs to a kustomization or a component, but nothing in this repository is built with it.",
        help: "Add an overlay that uses it, such as one that lists the component under `components`.",
      };
}

function usedByScript(path: string, tree: Tree): Gap | undefined {
  const use = tree.hasBase && tree.isHead ? tree.once(scriptUsesIn)(path) : undefined;
  if (!use) return undefined;
  const hasObjects = holdsObjects(tree.revision.files.get(path));
  if (use.program === "helm")
    return hasObjects || !hasManifestExtension(path)
      ? undefined
      : {
          cause: "A script passes the values to Helm.",
          reason: `${code(use.script)} passes it to Helm, and no chart was rendered with it.`,
          help: "If the chart is in this repository, list the file under `charts` in `.ssa-lint.yaml`. Otherwise pipe the output of `helm template` to `ssa-lint -`, and add the file to `exclude`.",
        };
  if (!hasObjects) return undefined;
  const cause = "A script applies a file that was not read as a manifest.";
  const applies = `${code(use.script)} applies it, but it was not read as a manifest, because`;
  if (!isReadAsManifest(path, tree))
    return { cause, reason: `${applies} of its extension.`, help: "Name it as a path, or end its name in `.yaml`." };
  return roleOf(path, tree).type === "unlisted"
    ? {
        cause,
        reason: `${applies} it lies in the folder of a kustomization that does not list it.`,
        help: "Move it out of that folder, or add it to `resources`.",
      }
    : undefined;
}
