// What a dry run makes of objects that only a controller has in their final form.
import { expect, test } from "@jest/globals";
import { kustomization, SCALED, WITHOUT_NAMESPACES } from "../../support/deployers.js";
import { useThrowaway } from "../../support/dry-run.js";
import { resource, sync } from "../../support/plan.js";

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
