// The commands that findings print are run as they stand, with the real tools.
import { expect, test } from "@jest/globals";
import { lintIn } from "../../../support/cli.js";
import { useControlPlane } from "../../../support/cluster.js";
import { codeIn, shell } from "../../../support/dry-run.js";
import { CHART } from "../../../support/objects.js";
import { crd } from "../../../support/manifests.js";
import { createChange, createFolder } from "../../../support/repo.js";

const server = useControlPlane({ controllers: false });

async function helpOf(rule, base, change, applier) {
  const { findings } = await lintIn(createChange(base, change), { base: "main", applier });
  expect(findings).toMatchObject([{ rule }]);
  return findings[0].help;
}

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
