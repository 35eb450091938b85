// Files that no deployer in the repository covers.
import { expect, test } from "@jest/globals";
import { joinDocuments } from "../../support/manifests.js";
import { claim, planOfChange, settings } from "../../support/plan.js";

const BASE = { "shop/a.yaml": joinDocuments(settings("a"), claim("data")) };

test.each([
  [undefined, "orphan", []],
  ["kubectl-client", "orphan", []],
  ["argocd", "orphan", []],
  ["kapp", "delete", ["error"]],
  ["flux", "delete", ["warning"]],
])("a removed claim under %s: %s", async (applier, action, severities) => {
  const { steps, flagged } = await planOfChange(BASE, { "shop/a.yaml": settings("a") }, { applier });
  expect(steps).toEqual([`${action} PersistentVolumeClaim/data`]);
  expect(flagged.map(({ severity }) => severity)).toEqual(severities);
});

test("kapp orphans what it is told to", async () => {
  const base = { "a.yaml": claim("data", { annotations: { "kapp.k14s.io/delete-strategy": "orphan" } }) };
  expect((await planOfChange(base, { "a.yaml": null }, { applier: "kapp" })).steps).toEqual([
    "orphan PersistentVolumeClaim/data",
  ]);
});

test("an object that moves to another folder is at most updated", async () => {
  const change = { "shop/a.yaml": null, "store/b.yaml": joinDocuments(settings("a", "slow"), claim("data")) };
  expect(await planOfChange(BASE, change, { applier: "kapp" })).toMatchObject({
    steps: ["update ConfigMap/a"],
    findings: [],
  });
});

test("removing one of two copies of an object deletes nothing", async () => {
  const base = { ...BASE, "shop/b.yaml": claim("data") };
  expect((await planOfChange(base, { "shop/b.yaml": null }, { applier: "kapp" })).steps).toEqual([]);
});

test("line endings are no change", async () => {
  expect((await planOfChange(BASE, { "shop/a.yaml": BASE["shop/a.yaml"].replaceAll("\n", "\r\n") })).steps).toEqual([]);
});
