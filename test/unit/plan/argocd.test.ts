import { describe, expect, test } from "@jest/globals";
import { REPOSITORY } from "../../support/deployers.js";
import { joinDocuments } from "../../support/manifests.js";
import { widgets } from "../../support/objects.js";
import {
  app,
  appSpec,
  CASCADES,
  claim,
  planOfChange,
  PRUNES,
  resource,
  settings,
  workload,
} from "../../support/plan.js";

const shop = (...objects) => ({ "shop/all.yaml": joinDocuments(...objects) });
const withOptions = (options) => ({ annotations: { "argocd.argoproj.io/sync-options": options } });

test.each([
  ["delete", PRUNES, {}],
  ["orphan", {}, {}],
  ["orphan", { syncPolicy: { automated: { prune: true, enabled: false } } }, {}],
  ["orphan", PRUNES, withOptions("Validate=false, Prune=false")],
  ["delete", PRUNES, withOptions("Delete=false")],
])("a removed claim: %s under %j with %j", async (action, spec, metadata) => {
  const base = { "root.yaml": app("shop", spec), ...shop(settings("a"), claim("data", metadata)) };
  expect((await planOfChange(base, shop(settings("a")))).steps).toEqual([`${action} PersistentVolumeClaim/data`]);
});

test.each([
  ["orphan", false],
  ["delete", true],
])("the last object: %s with allowEmpty %s", async (action, allowEmpty) => {
  const base = {
    "root.yaml": app("shop", { syncPolicy: { automated: { prune: true, allowEmpty } } }),
    ...shop(claim("data")),
  };
  expect((await planOfChange(base, shop("# Nothing is left.\n"))).steps).toEqual([
    `${action} PersistentVolumeClaim/data`,
  ]);
});

describe("a pruned Application", () => {
  const apps = (...others) => ({ "apps/all.yaml": joinDocuments(settings("parent"), ...others) });
  const contents = shop(workload("web"), widgets({}), claim("kept", withOptions("Delete=false")));

  test("with the finalizer deletes its objects, but spares CRDs and `Delete=false`", async () => {
    const base = { "root.yaml": app("apps"), ...apps(app("shop", PRUNES, CASCADES)), ...contents };
    expect(await planOfChange(base, apps())).toMatchObject({
      steps: [
        "delete Application/shop",
        "delete Deployment/web",
        "orphan CustomResourceDefinition/widgets.example.com",
        "orphan PersistentVolumeClaim/kept",
      ],
      findings: ["warning deployer-deleted Application/shop apps/all.yaml"],
    });
  });

  test("whose chart cannot be read is a warning all the same", async () => {
    const source = { repoURL: "https://charts.example.com", chart: "web", targetRevision: "1.0.0" };
    const base = { "root.yaml": app("apps"), ...apps(app("shop", { source }, CASCADES)) };
    expect((await planOfChange(base, apps())).findings).toEqual([
      "warning deployer-deleted Application/shop apps/all.yaml",
    ]);
  });

  test("without it deletes nothing else", async () => {
    const { steps, findings } = await planOfChange(
      { "root.yaml": app("apps"), ...apps(app("shop")), ...contents },
      apps(),
    );
    expect(steps.filter((step) => !step.startsWith("orphan"))).toEqual(["delete Application/shop"]);
    expect(findings).toEqual([]);
  });
});

test("an Application that nothing prunes stays live when its file is deleted", async () => {
  const base = { "root.yaml": app("shop", PRUNES, CASCADES), ...shop(claim("data")) };
  const { steps, findings } = await planOfChange(base, { "root.yaml": null });
  expect(steps).toEqual(["orphan Application/shop", "orphan PersistentVolumeClaim/data"]);
  expect(findings).toEqual([]);
});

describe("an ApplicationSet", () => {
  const set = (generator, spec = {}, path = "shop") => {
    const own = appSpec(path, { destination: { name: "in-cluster", namespace: "{{tenant}}" } });
    const template = { metadata: { name: path === "shop" ? "{{tenant}}" : "{{path.basename}}" }, spec: own };
    return {
      "set.yaml": resource(
        "argoproj.io/v1alpha1 ApplicationSet",
        "shops",
        { spec: { generators: [generator], template, ...spec } },
        { namespace: "argocd" },
      ),
    };
  };
  const tenants = (...names) => ({ list: { elements: names.map((tenant) => ({ tenant })) } });
  const DATA = claim("data", { namespace: undefined });
  const destructive = async (base, change) =>
    (await planOfChange(base, change)).steps.filter((step) => step.startsWith("delete"));

  test.each([
    [{}, ["delete Application/south", "delete PersistentVolumeClaim/data"]],
    [{ syncPolicy: { preserveResourcesOnDeletion: true } }, ["delete Application/south"]],
    [{ syncPolicy: { applicationsSync: "create-update" } }, []],
  ])("with %j loses an element", async (spec, steps) => {
    expect(
      await destructive({ ...set(tenants("north", "south"), spec), ...shop(DATA) }, set(tenants("north"), spec)),
    ).toEqual(steps);
  });

  test("whose template has no name is planned all the same", async () => {
    const nameless = (...names) => set(tenants(...names), { template: { spec: appSpec("shop") } });
    expect(await destructive({ ...nameless("north"), ...shop(DATA) }, nameless())).toContain(
      "delete Application/shops",
    );
  });

  test("loses its last element", async () => {
    expect(await destructive({ ...set(tenants("north")), ...shop(DATA) }, set(tenants()))).toContain(
      "delete Application/north",
    );
  });

  test("loses a folder that its git generator found", async () => {
    const generator = { git: { repoURL: REPOSITORY, directories: [{ path: "tenants/*" }] } };
    const base = {
      ...set(generator, {}, "{{path}}"),
      "tenants/north/a.yaml": claim("north"),
      "tenants/south/a.yaml": claim("south"),
    };
    expect(await planOfChange(base, { "tenants/south/a.yaml": null })).toMatchObject({
      steps: ["delete Application/south", "delete PersistentVolumeClaim/south"],
      findings: ["error data-loss Application/south set.yaml"],
    });
  });

  test("deletes nothing for certain when only the cluster knows its new elements", async () => {
    expect(await destructive({ ...set(tenants("north")), ...shop(DATA) }, set({ clusters: {} }))).toEqual([]);
  });
});

test("a PreSync hook cannot use an account that the same change adds", async () => {
  const pod = {
    serviceAccountName: "migrate",
    restartPolicy: "Never",
    containers: [{ name: "main", image: "example.com/migrate:1" }],
  };
  const hook = resource(
    "batch/v1 Job",
    "migrate",
    { spec: { template: { spec: pod } } },
    { annotations: { "argocd.argoproj.io/hook": "PreSync" } },
  );
  const account = resource("v1 ServiceAccount", "migrate");
  const severitiesAfter = async (...before) =>
    (
      await planOfChange(
        { "root.yaml": app("shop"), ...shop(settings("a"), ...before) },
        shop(settings("a"), account, hook),
      )
    ).flagged.map(({ rule, severity }) => `${severity} ${rule}`);
  expect(await severitiesAfter()).toEqual(["error deploy-order"]);
  expect(await severitiesAfter(account)).toEqual(["warning deploy-order"]);
});
