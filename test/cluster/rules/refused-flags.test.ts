// Each command is run twice on a real server, and is reported exactly if it fails.
import { expect, test } from "@jest/globals";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { helm3 } from "../../support/handover.js";
import { chartYaml } from "../../support/render.js";
import { createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });
let releases = 0;

const HELM = "helm upgrade --install NAME chart";
const KUBECTL = "kubectl apply -f k8s";

test.each([
  [4, `${HELM} --force`, "cannot use server-side apply and force replace together"],
  [4, `${HELM} --force-replace`, "cannot use server-side apply and force replace together"],
  [4, `${HELM} --force --force-conflicts`, "force-conflicts"],
  [4, `${HELM} --server-side=false --force-conflicts`, "forceConflicts enabled when serverSideApply disabled"],
  [4, `${HELM} --server-side --wait`, "server-side apply method"],
  [4, `${HELM} --post-renderer ./edit.sh`, "plugin"],
  [3, `${HELM} --force-conflicts`, "unknown flag"],
  [4, `${KUBECTL} --server-side --force`, "--force cannot be used with --server-side"],
  [4, `${KUBECTL} --force-conflicts`, "--force-conflicts only works with --server-side"],
  // These are the commands that the advice leads to.
  [4, HELM, ""],
  [4, `${HELM} --server-side=true --force-conflicts`, ""],
  [4, `${HELM} --force --server-side=false`, ""],
  [4, `${HELM} --server-side=false`, ""],
  [3, `${HELM} --force`, ""],
  [3, `${HELM} --post-renderer /bin/cat`, ""],
  [4, `${KUBECTL} --server-side`, ""],
  [4, KUBECTL, ""],
])("with Helm %d, `%s` answers %j", async (major, written, error) => {
  const name = `web-${++releases}`;
  const command = written.replace("NAME", name);
  const settings = `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}\n`;
  const folder = createFolder({
    "chart/Chart.yaml": chartYaml(),
    "chart/templates/settings.yaml": settings,
    "k8s/settings.yaml": settings,
    ".tool-versions": `helm ${major}.0.0\n`,
    "deploy.sh": command,
  });
  const run = major === 3 ? command.replace(/^helm/, helm3()) : command;
  const output = await shell(server, folder, `{ ${run} && ${run}; } 2>&1 || echo FAILED`);
  expect([output.includes("FAILED"), output]).toEqual([error !== "", expect.stringContaining(error)]);
  expect((await lintIn(folder)).findings).toMatchObject(error ? [{ rule: "refused-flags", severity: "error" }] : []);
});
