// What a dry run makes of objects that only a controller has in their final form.
import { expect, test } from "@jest/globals";
import { lintIn } from "../../support/cli.js";
import { kustomization, SCALED, WITHOUT_NAMESPACES } from "../../support/deployers.js";
import { shell, useThrowaway } from "../../support/dry-run.js";
import { resource, sync } from "../../support/plan.js";
import { createFolder } from "../../support/repo.js";

const throwaway = useThrowaway({ controllers: false });

test("the server confirms a fault in what a ResourceSet makes", async () => {
  const spec = {
    inputs: [{ count: 2 }],
    resourcesTemplate: SCALED.replace("replicas: 2", "replicas: << inputs.count >>"),
  };
  const files = {
    "flux.yaml": sync("shop"),
    "shop/set.yaml": resource("fluxcd.controlplane.io/v1 ResourceSet", "web", { spec }),
  };
  const { findings } = await throwaway.rehearse(files, WITHOUT_NAMESPACES);
  expect(findings.filter(({ severity }) => severity === "error")).toMatchObject([
    { rule: "autoscaled-replicas", evidence: "server" },
  ]);
});

test("the commands that pause and resume a ResourceSet do so, in a way that its Kustomization leaves alone", async () => {
  const set = resource(
    "fluxcd.controlplane.io/v1 ResourceSet",
    "web",
    { spec: { resourcesTemplate: SCALED } },
    { namespace: "default" },
  );
  const crd = resource("apiextensions.k8s.io/v1 CustomResourceDefinition", "resourcesets.fluxcd.controlplane.io", {
    spec: {
      group: "fluxcd.controlplane.io",
      scope: "Namespaced",
      names: { kind: "ResourceSet", plural: "resourcesets" },
      versions: [
        {
          name: "v1",
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
        },
      ],
    },
  });
  const folder = createFolder({ "set.yaml": set, "crd.txt": crd });
  const { findings } = await lintIn(folder, WITHOUT_NAMESPACES);
  const [suspend, resume] = findings[0].help.match(/(?<=`)kubectl annotate resourceset [^`]+/g);
  const metadataAfter = async (script) =>
    JSON.parse(
      await shell(throwaway.server, folder, `(${script}) >&2; kubectl get -f set.yaml -o json --show-managed-fields`),
    ).metadata;

  const paused = await metadataAfter(
    `kubectl create -f crd.txt; kubectl wait --for=condition=Established -f crd.txt
    kubectl apply --server-side --field-manager=kustomize-controller -f set.yaml; ${suspend}`,
  );
  expect(paused.annotations).toEqual({ "fluxcd.controlplane.io/reconcile": "disabled" });
  expect(paused.managedFields.map(({ manager }) => manager)).toEqual([
    "kustomize-controller",
    "flux-client-side-apply",
  ]);
  expect((await metadataAfter(resume)).annotations).toBeUndefined();
});

test("the ciphertext of a generator's file is not sent as a new value", async () => {
  const encrypted = (data) => `ENC[AES256_GCM,data:${data},iv:Tm9uY2U=,tag:VGFn,type:str]`;
  const file = (data) => ({ "shop/a.env": `PASSWORD=${encrypted(data)}\nsops_mac=${encrypted(data)}\n` });
  const options = { immutable: true, disableNameSuffixHash: true };
  const base = {
    "flux.yaml": sync("shop", { decryption: { provider: "sops" } }),
    "shop/kustomization.yaml": kustomization({
      namespace: "shop",
      secretGenerator: [{ name: "a", envs: ["a.env"], options }],
    }),
  };
  const { findings } = await throwaway.rehearseChange({ ...base, ...file("b2xk") }, file("bmV3"));
  expect(findings.map(({ message }) => message)).toEqual([expect.stringContaining("it is encrypted with SOPS")]);
});
