// The plan for random pairs of chart versions is what a real `helm upgrade` does.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { useControlPlane } from "../../support/cluster.js";
import { CHART } from "../../support/objects.js";
import { claim, planOfChange, resource, workload } from "../../support/plan.js";
import { helmDeploy, liveObjects } from "../../support/real-deploy.js";

const server = useControlPlane({ controllers: false });
const RESOURCES = "configmaps,persistentvolumeclaims,deployments,services";

const KINDS = {
  ConfigMap: (name) => resource("v1 ConfigMap", name, { data: { mode: "fast" } }),
  PersistentVolumeClaim: (name) => claim(name),
  Deployment: (name) => workload(name),
  Service: (name) => resource("v1 Service", name, { spec: { ports: [{ port: 80 }] } }),
};
const ROLES = {
  ordinary: {},
  kept: { "helm.sh/resource-policy": "keep" },
  installHook: { "helm.sh/hook": "pre-install" },
  hook: { "helm.sh/hook": "pre-install,pre-upgrade" },
  lateHook: { "helm.sh/hook": "post-upgrade" },
  cleanedHook: {
    "helm.sh/hook": "pre-install,pre-upgrade",
    "helm.sh/hook-delete-policy": "before-hook-creation,hook-succeeded",
  },
  test: { "helm.sh/hook": "test" },
};

/** Only ConfigMaps are hooks, as Helm would wait for the others, and no controller runs here. */
function versionOf(kind) {
  const roles = ["ordinary", "ordinary", "kept", ...(kind === "ConfigMap" ? Object.keys(ROLES) : [])];
  const version = fc.record({
    role: fc.constantFrom(...roles),
    tier: fc.constantFrom("a", "b"),
    file: fc.constantFrom("one", "two"),
  });
  return fc.option(version, { freq: 3 });
}

const history = fc
  .constantFrom("ConfigMap", "ConfigMap", ...Object.keys(KINDS))
  .chain((kind) => fc.record({ kind: fc.constant(kind), before: versionOf(kind), after: versionOf(kind) }));

function chartOf(histories, side) {
  const files = { "chart/Chart.yaml": CHART, "chart/templates/one.yaml": "", "chart/templates/two.yaml": "" };
  histories.forEach(({ kind, [side]: version }, index) => {
    if (!version) return;
    const metadata = `metadata:\n  labels: {tier: ${version.tier}}\n  annotations: ${JSON.stringify(ROLES[version.role])}\n`;
    const text = KINDS[kind](`o${index}`)
      .replace("  namespace: shop\n", "")
      .replace(/^metadata:\n/m, metadata);
    files[`chart/templates/${version.file}.yaml`] += `---\n${text}`;
  });
  return files;
}

/** What happened to an object, in the plan's words. An orphan shows as nothing. */
function outcomeOf(before, after) {
  if (!before || !after) return before ? "delete" : after && "create";
  return before.uid !== after.uid ? "replace" : before.content === after.content ? undefined : "update";
}

test("the plan of a random upgrade is what Helm does", async () => {
  let runs = 0;
  const property = fc.asyncProperty(fc.array(history, { minLength: 12, maxLength: 12 }), async (histories) => {
    const namespace = `run-${runs++}`;
    const [base, head] = [chartOf(histories, "before"), chartOf(histories, "after")];
    const { steps, flagged } = await planOfChange(base, head);
    expect(await helmDeploy(server, namespace, base)).toBe("");
    const installed = await liveObjects(server, namespace, RESOURCES);

    const refusal = await helmDeploy(server, namespace, head);
    const predicted = flagged.filter(({ rule }) => rule === "helm-ownership");
    expect(refusal.includes("invalid ownership metadata")).toBe(predicted.some(({ severity }) => severity === "error"));
    // The finding's advice gets the upgrade through.
    expect(refusal && (await helmDeploy(server, namespace, head, "--take-ownership"))).toBe("");
    const upgraded = await liveObjects(server, namespace, RESOURCES);

    histories.forEach(({ kind, before, after }, index) => {
      const id = `${kind}/o${index}`;
      const planned = steps.find((step) => step.endsWith(` ${id}`))?.split(" ")[0];
      const real = outcomeOf(installed.get(id), upgraded.get(id));
      const context = { before, after, kind };
      const isSame = before?.role === after?.role && before?.tier === after?.tier;
      // A hook that has not changed runs again, and one that is cleaned up leaves no trace.
      if ((isSame && after?.role.toLowerCase().includes("hook")) || after?.role === "cleanedHook") return;
      // This release has never run a post-upgrade hook, but one that has been upgraded before has.
      if (before?.role === "lateHook") return;
      if (planned === "orphan")
        expect({ ...context, real, isLive: upgraded.has(id) }).toEqual({ ...context, isLive: true });
      // Annotations are not compared, as Helm adds its own.
      else if (planned === "update" && before.tier === after.tier) expect({ ...context, real }).toEqual(context);
      else expect({ ...context, action: planned }).toEqual({ ...context, action: real });
    });
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 19),
    numRuns: Number(process.env.RUNS ?? 8),
    endOnFailure: true,
  });
}, 600_000);
