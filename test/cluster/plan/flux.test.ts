// What the plan prunes under a Kustomization is what `flux diff kustomization` says would be deleted.
import { expect, test } from "@jest/globals";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { joinDocuments } from "../../support/manifests.js";
import { claim, planOfChange, resource, settings, sync } from "../../support/plan.js";
import { createFolder } from "../../support/repo.js";
import { toolPath } from "../../support/tools.js";

const server = useControlPlane({ controllers: false });

const labels = { "kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": "flux-system" };
const BEFORE = [settings("stays"), settings("goes"), claim("data")];
const AFTER = [settings("stays"), claim("files")];
const ENTRIES = ["shop_stays__ConfigMap", "shop_goes__ConfigMap", "shop_data__PersistentVolumeClaim"];

test.each([true, false])("with prune: %s", async (prune) => {
  const inventory = JSON.stringify({ status: { inventory: { entries: ENTRIES.map((id) => ({ id, v: "v1" })) } } });
  const head = { "sync.yaml": sync("shop", { prune }), "shop/all.yaml": joinDocuments(...AFTER) };
  const folder = createFolder({
    ...head,
    "before.yaml": joinDocuments(...BEFORE),
    "namespaces.yaml": joinDocuments(resource("v1 Namespace", "shop"), resource("v1 Namespace", "flux-system")),
  });
  // No controller runs, so the test writes the inventory that one would have left.
  const output = await shell(
    server,
    folder,
    `${toolPath("flux")} install --export --components=source-controller,kustomize-controller | kubectl apply --server-side -f - >&2
    kubectl wait --for=condition=Established crd/kustomizations.kustomize.toolkit.fluxcd.io >&2
    kubectl apply --server-side --force-conflicts --field-manager=kustomize-controller -f namespaces.yaml -f sync.yaml -f before.yaml >&2
    kubectl label --overwrite -f before.yaml ${Object.entries(labels)
      .map((label) => label.join("="))
      .join(" ")} >&2
    kubectl patch -f sync.yaml --subresource=status --type=merge -p '${inventory}' >&2
    ${toolPath("flux")} diff kustomization shop --path shop --progress-bar=false || true`,
  );
  const real = Array.from(
    output.matchAll(/(\w+)\/shop\/(\S+) (created|deleted)/g),
    ([, kind, name, verb]) => `${verb.slice(0, -1)} ${kind}/${name}`,
  );
  expect(real).toContain("create PersistentVolumeClaim/files");

  const { steps } = await planOfChange({ ...head, "shop/all.yaml": joinDocuments(...BEFORE) }, head);
  expect(steps.filter((step) => !step.startsWith("orphan")).sort()).toEqual(real.sort());
});
