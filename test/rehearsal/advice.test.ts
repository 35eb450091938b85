// The commands that findings print are run as they stand, with the real tools.
import { describe, expect, test } from "@jest/globals";
import { APPLIERS } from "../../src/kubernetes/appliers.js";
import { lintIn } from "../support/cli.js";
import { useControlPlane } from "../support/cluster.js";
import { crd, deployment } from "../support/manifests.js";
import { createChange, createFolder } from "../support/repo.js";
import { CHART, codeIn, shell } from "./support.js";

const server = useControlPlane({ controllers: false });

async function helpOf(rule, base, change, applier) {
  const { findings } = await lintIn(createChange(base, change), { base: "main", applier });
  expect(findings).toMatchObject([{ rule }]);
  return findings[0].help;
}

describe("replicas-handover", () => {
  const FILE = "chart/templates/web.yaml";
  const kubectl = (applier, flags) =>
    `kubectl apply ${flags} --field-manager=${APPLIERS[applier].fieldManager} -f ${FILE}`;
  const forced = (applier) => kubectl(applier, "--server-side --force-conflicts");
  const helm = "helm upgrade --install demo chart -n $NAMESPACE";
  const DEPLOYS = {
    "kubectl-ssa": `kubectl apply --server-side -f ${FILE}`,
    "kubectl-ssa-force": forced("kubectl-ssa-force"),
    flux: forced("flux"),
    "argocd-ssa": forced("argocd-ssa"),
    "kubectl-client": `kubectl apply -f ${FILE}`,
    argocd: kubectl("argocd", ""),
    helm4: helm,
    helm3: helm,
  };

  /** Deploys five replicas, and then twice without them. Resolves to the live count. */
  async function countAfterDrop(applier, isAdvised) {
    const namespace = `${applier}-${isAdvised ? "advised" : "unadvised"}`;
    const [before, after] = [deployment({ namespace, replicas: 5 }), deployment({ namespace })];
    const folder = createFolder({ "chart/Chart.yaml": CHART, [FILE]: before });
    const run = (script) =>
      shell(server, folder, `NAMESPACE=${namespace}\n${script}`, applier === "helm3" ? "helm3" : "helm");
    await server.api.request("POST", "/api/v1/namespaces", { body: { metadata: { name: namespace } } });
    await run(DEPLOYS[applier]);

    folder.write({ [FILE]: after });
    if (isAdvised) {
      const help = await helpOf("replicas-handover", { "web.yaml": before }, { "web.yaml": after }, applier);
      if (applier === "helm3")
        folder.write({ [FILE]: after.replace("spec:\n", () => `spec:\n  ${codeIn(help, "yaml")}`) });
      else await run(codeIn(help, "sh"));
    }
    await run(`${DEPLOYS[applier]}\n${DEPLOYS[applier]}`);
    const { body } = await server.api.request("GET", `/apis/apps/v1/namespaces/${namespace}/deployments/web`);
    return body.spec.replicas;
  }

  test.each(Object.keys(DEPLOYS))("keeps the count under %s, which otherwise falls to 1", async (applier) => {
    expect(await Promise.all([countAfterDrop(applier, true), countAfterDrop(applier, false)])).toEqual([5, 1]);
  });
});

test.each([
  ["helm3", "helm3"],
  ["helm4", "helm"],
] as const)("helm-crd-upgrade's command upgrades the CRD that %s leaves behind", async (applier, helm) => {
  const file = "chart/crds/my widgets.yaml";
  const [base, change] = [{ "chart/Chart.yaml": CHART, [file]: crd() }, { [file]: crd({ property: "colour" }) }];
  const help = await helpOf("helm-crd-upgrade", base, change, applier);
  const folder = createFolder(base);
  const run = (script) => shell(server, folder, script, helm);
  const liveSchema = () => run("kubectl get crd widgets.example.com -o jsonpath={.spec.versions}");
  await run(`kubectl delete crd --all\nhelm install ${applier} chart`);

  folder.write(change);
  await run(`helm upgrade ${applier} chart`);
  expect(await liveSchema()).not.toContain("colour");
  await expect(run(`kubectl apply --server-side -f "${file}"`)).rejects.toThrow(
    /conflict with "helm".*\.spec\.versions/,
  );

  await run(`${codeIn(help, "sh")}\nhelm upgrade ${applier} chart`);
  expect(await liveSchema()).toContain("colour");
});
