// The Flux Operator makes the first Kustomization of a cluster from a FluxInstance's `sync`, so no file holds that one:
// `syncTmpl` in flux-operator's internal/builder/templates.go.
import { embeddedIn, itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { mappingAt, textAt } from "../../manifest/value.js";
import { folderOf } from "../../source/folders.js";
import { type Manifest, manifestOf } from "../../units/unit.js";
import type { RepositoryIndex } from "../repository-index.js";

export const FLUX_INSTANCE = "FluxInstance.fluxcd.controlplane.io";

/** Gives nothing unless it is sure what the Kustomization is like, and that it deploys from this repository. */
export function kustomizationOfInstance(instance: Manifest, repository: RepositoryIndex): Manifest | undefined {
  const { body, namespace } = instance;
  const [kind, url, path, name = namespace] = ["kind", "url", "path", "name"].map((key) =>
    textAt(body, "spec", "sync", key),
  );
  const patches = itemsOf({ value: body, trace: instance.trace }, "spec", "kustomize", "patches").filter(({ value }) =>
    /Kustomization|\/spec\/decryption/.test(JSON.stringify(value)),
  );
  const isPatched = !patches.every(addsOnlyDecryption);
  if (kind !== "GitRepository" || path === undefined || isPatched || !repository.isThisRepository(url))
    return undefined;
  // While a cluster moves to the operator, the file of its bootstrap still holds the same Kustomization.
  const isSame = (other: Manifest): boolean => folderOf(textAt(other.body, "spec", "path") ?? ".") === folderOf(path);
  if (repository.unit.named("Kustomization", name).some(isSame)) return undefined;
  const kustomization = {
    apiVersion: "kustomize.toolkit.fluxcd.io/v1",
    kind: "Kustomization",
    metadata: { name, namespace },
    spec: {
      path,
      prune: true,
      sourceRef: { kind, name },
      ...(patches.length > 0 && { decryption: { provider: "sops" } }),
    },
  };
  const trace: Manifest["trace"] = () => instance.trace(["spec", "sync", "path"]);
  return manifestOf(kustomization, { ...instance, madeBy: instance, text: JSON.stringify(kustomization), trace });
}

/** `sync` has no setting for SOPS, so a patch is the usual way to turn it on. */
function addsOnlyDecryption(entry: TracedValue): boolean {
  const patch = embeddedIn(partOf(entry, "patch"))[0]?.value;
  return Array.isArray(patch)
    ? patch.length > 0 &&
        patch.every((step) => textAt(step, "op") === "add" && textAt(step, "path") === "/spec/decryption")
    : Object.keys(mappingAt(patch, "spec")).join() === "decryption";
}

/** The operator takes over what `flux bootstrap` installed, and marks it so that removing those files deletes nothing. */
export function isTakenOverByOperator({ file }: Manifest, repository: RepositoryIndex): boolean {
  return /(?:^|\/)gotk-(?:components|sync)\.yaml$/.test(file) && repository.written(FLUX_INSTANCE).length > 0;
}
