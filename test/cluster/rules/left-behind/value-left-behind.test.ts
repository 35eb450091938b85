// The server keeps these values when a manifest drops them, and the advice gets rid of them.
import { expect, test } from "@jest/globals";
import { useControlPlane } from "../../../support/cluster.js";
import { shell } from "../../../support/dry-run.js";
import { planOfChange, resource, workload } from "../../../support/plan.js";
import { createFolder } from "../../../support/repo.js";

const server = useControlPlane({ controllers: false });

const service = (spec) => resource("v1 Service", "peers", { spec: { ports: [{ port: 80 }], ...spec } });
const deployment = (pod) => workload("web", pod).replace("  namespace: shop\n", "");

async function helpFor(before, after) {
  const { flagged } = await planOfChange({ "a.yaml": before }, { "a.yaml": after });
  expect(flagged.map(({ rule }) => rule)).toEqual(["value-left-behind"]);
  return flagged[0].help;
}

/** Runs the steps on a fresh object, and reads one of its fields. */
function fieldAfter(files, steps, field) {
  const script = ["kubectl delete --ignore-not-found -f before.yaml", ...steps].join("\n");
  return shell(server, createFolder(files), `{ ${script}\n} >&2; kubectl get -f before.yaml -o jsonpath='{${field}}'`);
}

test.each(["kubectl apply --server-side -f", "kubectl apply -f"])("%s leaves a Service headless", async (apply) => {
  const files = { "before.yaml": service({ clusterIP: "None" }), "after.yaml": service({}) };
  expect(await helpFor(files["before.yaml"], files["after.yaml"])).toContain("Add a second one");
  const [install, upgrade] = [`${apply} before.yaml`, `${apply} after.yaml`];
  expect(await fieldAfter(files, [install, upgrade], ".spec.clusterIP")).toBe("None");
  expect(await fieldAfter(files, [upgrade], ".spec.clusterIP")).toMatch(/^\d/);
});

test.each(["kubectl apply --server-side -f", "kubectl apply -f"])("%s leaves a workload its account", async (apply) => {
  const files = {
    "before.yaml": deployment({ serviceAccountName: "admin" }),
    "after.yaml": deployment({}),
    "advised.yaml": deployment({ serviceAccountName: "default" }),
  };
  expect(await helpFor(files["before.yaml"], files["after.yaml"])).toContain("`serviceAccountName: default`");
  const accountAfter = (file) =>
    fieldAfter(files, [`${apply} before.yaml`, `${apply} ${file}`], ".spec.template.spec.serviceAccountName");
  expect(await accountAfter("after.yaml")).toBe("admin");
  expect(await accountAfter("advised.yaml")).toBe("default");
});
