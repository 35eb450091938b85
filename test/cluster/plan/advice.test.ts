// Each finding about an upgrade's order or its deletions happens on a real server, and its advice prevents it.
import { expect, test } from "@jest/globals";
import { eventually, useControlPlane } from "../../support/cluster.js";
import { lintFiles } from "../../support/deployers.js";
import { shell } from "../../support/dry-run.js";
import { blocksIn, commandsIn } from "../../support/handover.js";
import { joinDocuments } from "../../support/manifests.js";
import { CHART, widgets } from "../../support/objects.js";
import { claim, planOfChange, resource } from "../../support/plan.js";
import { helmDeploy, liveObjects } from "../../support/real-deploy.js";
import { createFolder } from "../../support/repo.js";

const server = useControlPlane();

const chart = (...objects) => ({
  "chart/Chart.yaml": CHART,
  "chart/templates/all.yaml": joinDocuments(resource("v1 ConfigMap", "web"), ...objects),
});
const volume = (name, annotations = {}) => claim(name, { namespace: undefined, annotations });
const crdOf = (kind) => widgets({}).replaceAll("Widget", kind).replaceAll("widget", kind.toLowerCase());
const annotationsIn = (help) =>
  Object.fromEntries(
    Array.from(help.matchAll(/`(helm\.sh\/[\w-]+): "?([^`"]+)"?`/g), ([, key, value]) => [key, value]),
  );

async function onlyFindingOf(base, head) {
  const { flagged } = await planOfChange(base, head);
  expect(flagged).toHaveLength(1);
  return flagged[0];
}

test("a renamed claim is deleted, unless the two steps of the advice are taken", async () => {
  const [base, head] = [chart(volume("data")), chart(volume("files"))];
  const { help } = await onlyFindingOf(base, head);
  const claimsAfter = async (namespace, ...versions) => {
    for (const version of versions) expect(await helmDeploy(server, namespace, version)).toBe("");
    return [...(await liveObjects(server, namespace, "pvc")).keys()];
  };
  expect(await claimsAfter("at-once", base, head)).toEqual(["PersistentVolumeClaim/files"]);
  expect(await claimsAfter("in-steps", base, chart(volume("data", annotationsIn(help))), head)).toHaveLength(2);
});

test("a CRD from crds/ is refused in templates/, until the release takes it over", async () => {
  const base = { ...chart(), "chart/crds/crd.yaml": crdOf("Gear") };
  const head = { ...chart(crdOf("Gear")), "chart/crds/crd.yaml": null };
  const { rule, help } = await onlyFindingOf(base, head);
  expect(rule).toBe("helm-ownership");
  await helmDeploy(server, "adopt", base);
  expect(await helmDeploy(server, "adopt", head)).toContain("invalid ownership metadata");
  expect(await helmDeploy(server, "adopt", head, /`(--[\w-]+)`/.exec(help)[1])).toBe("");
});

test("a new CRD in crds/ is missing after an upgrade, until it is applied by hand", async () => {
  const head = { ...chart(resource("example.com/v1 Lever", "first")), "chart/crds/crd.yaml": crdOf("Lever") };
  const { help } = await onlyFindingOf(chart(), head);
  await helmDeploy(server, "new-crd", chart());
  expect(await helmDeploy(server, "new-crd", head)).toContain("no matches for kind");
  await shell(server, createFolder(head), commandsIn(help));
  await eventually(async () => expect(await helmDeploy(server, "new-crd", head)).toBe(""));
});

test("a CRD in templates/ comes too late for its object, unless that waits for it", async () => {
  const object = resource("example.com/v1 Spring", "first");
  const [{ rule, help }] = (await lintFiles(chart(crdOf("Spring"), object))).findings;
  expect(rule).toBe("deploy-order");
  expect(await helmDeploy(server, "late-crd", chart(crdOf("Spring"), object))).toContain("no matches for kind");
  const guarded = chart(crdOf("Spring"), `${blocksIn(help, "yaml")[0]}${object}{{- end }}\n`);
  await eventually(async () => {
    expect(await helmDeploy(server, "late-crd", guarded)).toBe("");
    expect((await liveObjects(server, "late-crd", "springs")).size).toBe(1);
  });
});

test("a renamed Service is refused its node port, until the old one is gone", async () => {
  const service = (name) =>
    resource("v1 Service", name, { spec: { type: "NodePort", ports: [{ port: 80, nodePort: 30080 }] } });
  expect((await onlyFindingOf(chart(service("web")), chart(service("site")))).rule).toBe("deploy-order");
  await helmDeploy(server, "port", chart(service("web")));
  expect(await helmDeploy(server, "port", chart(service("site")))).toContain("already allocated");
  expect(await helmDeploy(server, "port", chart())).toBe("");
  expect(await helmDeploy(server, "port", chart(service("site")))).toBe("");
});

const PRE_INSTALL = { "helm.sh/hook": "pre-install" };
const pod = { restartPolicy: "Never", containers: [{ name: "main", image: "example.com/prepare:1" }] };

test.each([
  ["an ordinary account", "runner", () => ({}), true],
  ["a hook whose name sorts later", "runner", () => PRE_INSTALL, true],
  ["a hook whose name sorts earlier", "account", () => PRE_INSTALL, false],
  ["the annotations of the advice", "runner", annotationsIn, false],
])("a hook with %s", async (title, account, annotationsFrom, fails) => {
  const hook = resource(
    "v1 Pod",
    "prepare",
    { spec: { ...pod, serviceAccountName: account } },
    { annotations: PRE_INSTALL },
  );
  const withAccount = (annotations) => chart(hook, resource("v1 ServiceAccount", account, {}, { annotations }));
  const files = withAccount(annotationsFrom((await lintFiles(withAccount({}))).findings[0].help));
  expect((await lintFiles(files)).findings.map(({ rule }) => rule)).toEqual(fails ? ["deploy-order"] : []);
  // No node runs the pod, so Helm waits for it in vain. What exists then is what the hook had.
  const namespace = title.replaceAll(" ", "-");
  await helmDeploy(server, namespace, files);
  const live = await liveObjects(server, namespace, "pods,serviceaccounts");
  expect([live.has("Pod/prepare"), live.has(`ServiceAccount/${account}`)]).toEqual([true, !fails]);
});
