// A dropped field is predicted to stay exactly where a real server keeps it.
import { expect, test } from "@jest/globals";
import { useControlPlane } from "../../../support/cluster.js";
import { shell } from "../../../support/dry-run.js";
import { withContainer } from "../../../support/objects.js";
import { createFolder } from "../../../support/repo.js";
import { checkAgainst, configMap, summariesOf } from "../../../support/snapshot.js";

const server = useControlPlane({ controllers: false });
const APPLY = "kubectl apply --server-side -f";
const GET = "kubectl get -f before.yaml -o yaml";

const key = [configMap("{mode: fast, debug: verbose}"), configMap("{mode: fast}")];
const item = [withContainer("env: [{name: DEBUG, value: verbose}]"), withContainer()];

async function drop([before, head], ...history) {
  const folder = createFolder({ "before.yaml": before, "head.yaml": head });
  const script = ["kubectl delete --ignore-not-found -f before.yaml", ...history].join("; ");
  const snapshot = await shell(server, folder, `{ ${script}; } >&2; ${GET} --show-managed-fields`);
  const report = await checkAgainst(snapshot, head, { before });
  return { report, snapshot, folder, live: await shell(server, folder, `${APPLY} head.yaml >&2; ${GET}`) };
}

const [ours, helms] = [`${APPLY} before.yaml`, "kubectl create --field-manager=helm -f before.yaml"];

test.each([
  ["a key", key, ".data.debug"],
  ["a list item", item, '.spec.template.spec.containers[name="main"].env[name="DEBUG"]'],
])("%s that an earlier tool shares stays", async (_, versions, field) => {
  const { report, snapshot, live } = await drop(versions, helms, ours);
  const expected = [`warning field-left-behind ${field} helm`];
  expect(summariesOf(report)).toEqual(expected);
  expect(summariesOf(await checkAgainst(snapshot, versions[1]))).toEqual(expected);
  expect(live).toContain("verbose");
});

test.each([
  ["a key with no other owner", key, [ours]],
  ["a key of a client-side apply, which kubectl adopts", key, ["kubectl apply -f before.yaml"]],
  [
    "an item of which another manager has only a field",
    item,
    [ours, "kubectl set env deploy/web -c main DEBUG=verbose2"],
  ],
])("%s goes", async (_, versions, history) => {
  const { report, live } = await drop(versions, ...history);
  expect(summariesOf(report)).toEqual([]);
  expect(live).not.toContain("verbose");
});

test("Flux takes over what kubectl shares, and not what Helm does", async () => {
  const flux = `${ours} --field-manager=kustomize-controller`;
  const underFlux = async (first) => {
    const { snapshot } = await drop(key, first, flux);
    return summariesOf(await checkAgainst(snapshot, key[1], { before: key[0], applier: "flux" }));
  };
  expect(await underFlux("kubectl create -f before.yaml")).toEqual([]);
  expect(await underFlux(helms)).toEqual(["warning field-left-behind .data.debug helm"]);
});

test("the advice removes the field", async () => {
  const { report, folder } = await drop(key, helms, ours);
  const [, command] = /`(kubectl edit [^`]*)`/.exec(report.findings[0].help);
  const live = await shell(server, folder, `KUBE_EDITOR='sed -i.old /verbose/d' ${command} >&2; ${GET}`);
  expect(live).not.toContain("verbose");
});
