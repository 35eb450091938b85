// What the plan says of a change to a helmfile, against what `helmfile sync` does to a real server.
import { expect, test } from "@jest/globals";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { CHART } from "../../support/objects.js";
import { planOfChange, resource } from "../../support/plan.js";
import { liveObjects } from "../../support/real-deploy.js";
import { createFolder } from "../../support/repo.js";

const server = useControlPlane();

const filesWith = (namespace: string, release: string) => ({
  "chart/Chart.yaml": CHART,
  "chart/templates/settings.yaml": resource("v1 ConfigMap", "settings"),
  "empty/Chart.yaml": CHART,
  "helmfile.yaml": `namespace: ${namespace}\nvalues: [{web: {enabled: false}}]\nreleases: [{${release}}]\n`,
});

const sync = (files) =>
  shell(server, createFolder(files), "helmfile sync --skip-deps --allow-no-matching-release 2>&1 || true");

test.each([
  ["uninstalled", "name: web, chart: ./chart, installed: false", "delete"],
  ["unlisted", "name: other, chart: ./empty", "orphan"],
  ["switched-off", "name: web, chart: ./chart, condition: web.enabled", "orphan"],
  ["renamed", "name: site, chart: ./chart", "move"],
])("a release that is %s", async (namespace, release, action) => {
  const [base, head] = [filesWith(namespace, "name: web, chart: ./chart"), filesWith(namespace, release)];
  const { steps, flagged } = await planOfChange(base, head);
  expect(steps).toEqual([`${action} ConfigMap/settings`]);

  const isLive = async () => (await liveObjects(server, namespace, "configmaps")).has("ConfigMap/settings");
  await sync(base);
  expect(await isLive()).toBe(true);
  const output = await sync(head);
  expect(await isLive()).toBe(action !== "delete");
  expect(flagged.map(({ rule }) => rule)).toEqual(
    output.includes("invalid ownership metadata") ? ["helm-ownership"] : [],
  );
});

test("`force` fails the upgrade of a release that Helm 4 installed", async () => {
  const files = filesWith("forced", "name: web, chart: ./chart, force: true");
  await sync(filesWith("forced", "name: web, chart: ./chart"));
  expect(await sync(files)).toContain("cannot use server-side apply and force replace together");
});
