import { describe, expect, test } from "@jest/globals";
import { lintFiles, REPOSITORY } from "../../support/deployers.js";
import { joinDocuments } from "../../support/manifests.js";
import { widgets } from "../../support/objects.js";
import {
  claim,
  database,
  fluxCluster,
  namespace,
  planOfChange,
  release,
  resource,
  settings,
  sync,
  workload,
} from "../../support/plan.js";

const FILE = "shop/all.yaml";
const SYNC = "clusters/prod/sync.yaml";
const shop = (...objects) => ({ [FILE]: joinDocuments(settings("shop"), ...objects) });
const prod = (...syncs) => fluxCluster("clusters/prod", ...syncs);
const edit = (before, after, spec = {}) =>
  planOfChange({ ...prod(sync("shop", spec)), ...shop(...before) }, shop(...after));

test("there is no plan without a base", async () => {
  expect((await lintFiles(shop())).plan).toBeUndefined();
});

test("a step names the object, its unit and its cluster, and holds no value", async () => {
  const { report, findings } = await edit(
    [workload("old"), settings("tuning")],
    [settings("tuning", "s3cret"), workload("new")],
  );
  expect(report.plan.map(({ action, object }) => [action, object.name])).toEqual([
    ["delete", "old"],
    ["create", "new"],
    ["update", "tuning"],
  ]);
  expect(report.plan[0]).toEqual({
    action: "delete",
    object: { apiVersion: "apps/v1", kind: "Deployment", name: "old", namespace: "shop" },
    unit: "shop",
    reason: "Flux's Kustomization `shop` prunes it.",
    clusters: ["clusters/prod"],
  });
  expect(JSON.stringify(report.plan)).not.toContain("s3cret");
  expect(findings).toEqual([]);
});

test("an object that moves to another file, or gains a comment, is no step", async () => {
  const base = { ...prod(sync("shop")), ...shop(claim("data")) };
  const { steps } = await planOfChange(base, { ...shop(), "shop/storage/claim.yaml": `# Orders\n${claim("data")}` });
  expect(steps).toEqual([]);
});

describe("a removed claim", () => {
  test("is an error on the line of its new name", async () => {
    const { flagged, findings } = await edit([claim("data")], [claim("files")]);
    expect(findings).toEqual([`error data-loss PersistentVolumeClaim/data ${FILE}`]);
    expect(flagged[0].excerpt.text).toBe("  name: files");
  });

  test("is reported on the Kustomization if its file is gone", async () => {
    const base = { ...prod(sync("shop")), ...shop(), "shop/claim.yaml": claim("data") };
    const { findings } = await planOfChange(base, { "shop/claim.yaml": null });
    expect(findings).toEqual([`error data-loss PersistentVolumeClaim/data ${SYNC}`]);
  });

  test("has a finding of its own where several share a line", async () => {
    expect((await edit([claim("a"), claim("b")], [])).findings).toHaveLength(2);
  });

  test.each([
    [{ annotations: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } }, {}],
    [{ labels: { "kustomize.toolkit.fluxcd.io/prune": "Disabled" } }, {}],
    [{ annotations: { "kustomize.toolkit.fluxcd.io/reconcile": "disabled" } }, {}],
    [{ annotations: { "kustomize.toolkit.fluxcd.io/ssa": "Ignore" } }, {}],
    [{}, { prune: false }],
  ])("stays with %j under %j", async (metadata, spec) => {
    expect(await edit([claim("data", metadata)], [], spec)).toMatchObject({
      steps: ["orphan PersistentVolumeClaim/data"],
      findings: [],
    });
  });

  test("stays if the same change turns pruning off", async () => {
    const base = { ...prod(sync("shop")), ...shop(claim("data")) };
    const { steps } = await planOfChange(base, { ...prod(sync("shop", { prune: false })), ...shop() });
    expect(steps).toEqual(["orphan PersistentVolumeClaim/data", "update Kustomization/shop"]);
  });

  test("is a warning if its class retains the volume", async () => {
    const retained = resource("storage.k8s.io/v1 StorageClass", "safe", {
      provisioner: "example.com/disk",
      reclaimPolicy: "Retain",
    });
    const { findings } = await edit([retained, claim("data", {}, { storageClassName: "safe" })], [retained]);
    expect(findings).toEqual([`warning data-loss PersistentVolumeClaim/data ${FILE}`]);
  });

  test("is not read into a file that no longer parses", async () => {
    const base = { ...prod(sync("shop")), ...shop(claim("data")) };
    const { steps, findings } = await planOfChange(base, shop(claim("data").replace("spec:", "spec: [")));
    expect(steps).toEqual([]);
    expect(findings.join()).not.toContain("data-loss");
  });

  test("is not read into a path that no longer exists", async () => {
    const base = { ...prod(sync("shop")), ...shop(claim("data")) };
    expect((await planOfChange(base, { [FILE]: null })).steps).toEqual([]);
  });

  test("is not read into a name that became a variable", async () => {
    const { steps } = await edit([claim("shop-data")], [claim("${APP}-data")]);
    expect(steps.filter((step) => step.startsWith("delete"))).toEqual([]);
  });

  test("is deleted in the one cluster that stops deploying it", async () => {
    const base = { ...prod(sync("shop")), ...fluxCluster("clusters/edge", sync("shop")), ...shop(claim("data")) };
    const { report, findings } = await planOfChange(base, fluxCluster("clusters/edge"));
    expect(report.plan.map(({ clusters }) => clusters)).toEqual([
      ["clusters/edge"],
      ["clusters/edge"],
      ["clusters/edge"],
    ]);
    expect(findings).toEqual(["error data-loss Kustomization/shop clusters/edge/sync.yaml"]);
  });
});

describe("cascades", () => {
  const platform = (...objects) => ({ "platform/all.yaml": joinDocuments(namespace("tools"), ...objects) });
  const base = { ...prod(sync("platform"), sync("shop")) };

  test("a Namespace takes another Kustomization's protected claim", async () => {
    const kept = claim("data", { annotations: { "kustomize.toolkit.fluxcd.io/prune": "disabled" } });
    const { steps, flagged } = await planOfChange(
      { ...base, ...platform(namespace("shop")), ...shop(kept) },
      platform(),
    );
    expect(steps).toEqual(["delete Namespace/shop", "delete ConfigMap/shop", "delete PersistentVolumeClaim/data"]);
    expect(flagged.map(({ message }) => message)).toEqual([
      expect.stringContaining("including PersistentVolumeClaim `data`"),
    ]);
  });

  test("a Namespace that another Kustomization deploys too changes hands", async () => {
    const files = { ...base, ...platform(namespace("shop")), ...shop(namespace("shop")) };
    expect(await planOfChange(files, platform())).toMatchObject({
      steps: ["move Namespace/shop"],
      findings: ["warning changes-hands Namespace/shop platform/all.yaml"],
    });
  });

  test("the server keeps the Namespace `default`", async () => {
    expect(await edit([namespace("default")], [])).toMatchObject({ steps: ["orphan Namespace/default"], findings: [] });
  });

  test("a CRD takes its resources", async () => {
    const widget = resource("example.com/v1 Widget", "first", {}, { namespace: "shop" });
    const { steps } = await planOfChange({ ...base, ...platform(widgets({})), ...shop(widget) }, platform());
    expect(steps).toEqual(["delete CustomResourceDefinition/widgets.example.com", "delete Widget/first"]);
  });

  test.each([
    [{}, "delete"],
    [{ prune: false }, "orphan"],
    [{ prune: false, deletionPolicy: "Delete" }, "delete"],
    [{ deletionPolicy: "Orphan" }, "orphan"],
    [{ suspend: true }, "orphan"],
  ])("deleting a Kustomization with %j: %s", async (spec, action) => {
    const { steps, findings } = await planOfChange({ ...prod(sync("shop", spec)), ...shop(workload("web")) }, prod());
    expect(steps.toSorted()).toEqual(
      [`${action} ConfigMap/shop`, `${action} Deployment/web`, "delete Kustomization/shop"].toSorted(),
    );
    expect(findings).toEqual(action === "delete" ? [`warning deployer-deleted Kustomization/shop ${SYNC}`] : []);
  });

  test("a cluster whose whole folder is deleted loses nothing", async () => {
    const { steps, findings } = await planOfChange({ ...prod(sync("shop")), ...shop(claim("data")) }, { [SYNC]: null });
    expect(steps.filter((step) => !step.startsWith("orphan"))).toEqual([]);
    expect(findings).toEqual([]);
  });

  test("renaming a cluster's folder deletes nothing", async () => {
    const change = { [SYNC]: null, ...fluxCluster("clusters/prod-eu", sync("shop")) };
    const { steps } = await planOfChange({ ...prod(sync("shop")), ...shop(claim("data")) }, change);
    expect(steps).toEqual(["update Kustomization/flux-system"]);
  });
});

describe("moves", () => {
  test("all that goes to another Kustomization is one warning, which names the data first", async () => {
    const base = {
      ...prod(sync("shop"), sync("store")),
      ...shop(workload("web"), claim("data")),
      "store/a.yaml": settings("a"),
    };
    const { steps, flagged } = await planOfChange(base, {
      ...shop(),
      "store/b.yaml": joinDocuments(workload("web"), claim("data")),
    });
    expect(steps).toEqual(["move Deployment/web", "move PersistentVolumeClaim/data"]);
    expect(flagged).toMatchObject([
      { rule: "changes-hands", file: "store/b.yaml", message: expect.stringMatching(/^PersistentVolumeClaim/) },
    ]);
  });

  test("an object that goes to another cluster is deleted in its own", async () => {
    const clusters = { ...prod(sync("shop")), ...fluxCluster("clusters/edge", sync("store")) };
    const base = { ...clusters, ...shop(claim("data")), "store/a.yaml": settings("a") };
    const { steps } = await planOfChange(base, { ...shop(), "store/b.yaml": claim("data") });
    expect(steps).toEqual(["delete PersistentVolumeClaim/data", "create PersistentVolumeClaim/data"]);
  });

  test("a new path for the same objects is no step of theirs", async () => {
    const change = {
      ...prod(sync("shop", { path: "./store" })),
      [FILE]: null,
      "store/all.yaml": shop(claim("data"))[FILE],
    };
    expect((await planOfChange({ ...prod(sync("shop")), ...shop(claim("data")) }, change)).steps).toEqual([
      "update Kustomization/shop",
    ]);
  });
});

describe("replacements", () => {
  const classed = (name) => claim("data", {}, { storageClassName: name });

  test("`force` replaces a claim whose class changes, and its data is lost", async () => {
    expect(await edit([classed("slow")], [classed("fast")], { force: true })).toMatchObject({
      steps: ["replace PersistentVolumeClaim/data"],
      findings: [`error data-loss PersistentVolumeClaim/data ${FILE}`],
    });
  });

  test("`force` updates what can be updated", async () => {
    expect((await edit([settings("a")], [settings("a", "slow")], { force: true })).steps).toEqual([
      "update ConfigMap/a",
    ]);
  });
});

describe("a StatefulSet", () => {
  test("that is renamed leaves its claims behind", async () => {
    const { flagged } = await edit([database("db")], [database("sql")]);
    expect(flagged).toMatchObject([
      { rule: "data-loss", severity: "error", message: expect.stringContaining("`data-db-0`") },
    ]);
  });

  test("that is removed, or gives way to another program, keeps its claims", async () => {
    expect((await edit([database("db")], [database("cache", {}, "redis")])).findings).toEqual([]);
  });

  test("can be told to delete its claims", async () => {
    const doomed = database("db", { persistentVolumeClaimRetentionPolicy: { whenDeleted: "Delete" } });
    expect((await edit([doomed], [])).findings).toEqual([`error data-loss StatefulSet/db ${FILE}`]);
  });
});

describe("a release whose chart cannot be read", () => {
  const remote = (spec = {}, chart = "web") =>
    release("web", { chart: { spec: { chart, sourceRef: { kind: "HelmRepository", name: "charts" } } }, ...spec });
  const source = resource(
    "source.toolkit.fluxcd.io/v1 HelmRepository",
    "charts",
    { spec: { url: "https://charts.example.com" } },
    { namespace: "shop" },
  );
  const UNINSTALLED = [`warning deployer-deleted HelmRelease/web ${FILE}`];

  test.each([
    ["is deleted", [], UNINSTALLED],
    ["gets a release name", [remote({ releaseName: "site" })], UNINSTALLED],
    ["gets a target namespace", [remote({ targetNamespace: "site" })], UNINSTALLED],
    ["gets a storage namespace", [remote({ storageNamespace: "site" })], UNINSTALLED],
    ["gets another chart", [remote({}, "site")], UNINSTALLED],
    ["gets another chart in place", [remote({ upgrade: { chartNameChangeStrategy: "InPlaceUpdate" } }, "site")], []],
    ["spells out its defaults", [remote({ releaseName: "web", targetNamespace: "shop" })], []],
  ])("%s", async (_, after, findings) => {
    expect((await edit([source, remote()], [source, ...after])).findings).toEqual(findings);
  });

  test("is not uninstalled while it is suspended", async () => {
    expect((await edit([source, remote({ suspend: true })], [source])).findings).toEqual([]);
  });
});

test("a renamed Service cannot have the node port of the old one", async () => {
  const service = (name) =>
    resource(
      "v1 Service",
      name,
      { spec: { type: "NodePort", ports: [{ port: 80, nodePort: 30080 }] } },
      { namespace: "shop" },
    );
  expect((await edit([service("web")], [service("site")])).findings).toEqual([
    `error deploy-order Service/site ${FILE}`,
  ]);
});

test("a Kustomization that turns to another cluster leaves its objects in the old one", async () => {
  const base = { ...prod(sync("shop")), [FILE]: claim("data") };
  expect(await planOfChange(base, prod(sync("shop", { kubeConfig: { secretRef: { name: "east" } } })))).toMatchObject({
    steps: ["orphan PersistentVolumeClaim/data", "create PersistentVolumeClaim/data", "update Kustomization/shop"],
    findings: [],
  });
});

test("an object that moves beyond the given paths is not deleted", async () => {
  const base = { ...prod(sync("shop"), sync("site")), ...shop(workload("web")), "site/all.yaml": settings("site") };
  const { steps } = await planOfChange(base, { ...shop(), "site/web.yaml": workload("web") }, { paths: ["shop"] });
  expect(steps).toEqual(["move Deployment/web"]);
});

test("a release that goes to another Kustomization may be uninstalled on the way", async () => {
  const base = { ...prod(sync("shop"), sync("site")), ...shop(release("web")), "site/all.yaml": settings("site") };
  const { flagged } = await planOfChange(base, { ...shop(), "site/web.yaml": release("web") });
  expect(flagged.find(({ rule }) => rule === "changes-hands").message).toContain("All that HelmRelease `web` deployed");
});

describe("a FluxInstance", () => {
  const instance = (spec = {}) => {
    const whole = {
      sync: { kind: "GitRepository", url: REPOSITORY, ref: "refs/heads/main", path: "clusters/prod" },
      ...spec,
    };
    const text = resource(
      "fluxcd.controlplane.io/v1 FluxInstance",
      "flux",
      { spec: whole },
      { namespace: "flux-system" },
    );
    return { "clusters/prod/flux-system/instance.yaml": text };
  };
  const cluster = { [SYNC]: sync("shop"), [FILE]: claim("data") };

  test("prunes what leaves the folder that it syncs", async () => {
    const { steps, flagged } = await planOfChange({ ...instance(), ...cluster }, { [SYNC]: null });
    expect(steps).toEqual(["delete Kustomization/shop", "delete PersistentVolumeClaim/data"]);
    expect(flagged).toMatchObject([{ rule: "data-loss", excerpt: { text: "    path: clusters/prod" } }]);
  });

  test("is not followed if it patches its Kustomization", async () => {
    const kustomize = { patches: [{ target: { kind: "Kustomization" }, patch: "[]" }] };
    const { steps } = await planOfChange({ ...instance({ kustomize }), ...cluster }, { [SYNC]: null });
    expect(steps).toEqual(["orphan Kustomization/shop", "orphan PersistentVolumeClaim/data"]);
  });

  test("keeps what the bootstrap installed when those files go", async () => {
    const bootstrap = "clusters/prod/flux-system/gotk-sync.yaml";
    const base = { ...instance(), ...cluster, [bootstrap]: sync("flux-system", { path: "./clusters/prod" }) };
    expect(await planOfChange(base, { [bootstrap]: null })).toMatchObject({
      steps: ["orphan Kustomization/flux-system"],
      findings: [],
    });
  });
});
