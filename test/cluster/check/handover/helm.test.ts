// The advice for dropping `replicas` from a chart, followed with Helm 3 and Helm 4.
// helm-controller does not run here. Helm stands in for it, with the flags that the HelmRelease's settings amount to.
import { describe, expect, test } from "@jest/globals";
import { lintIn } from "../../../support/cli.js";
import { useControlPlane } from "../../../support/cluster.js";
import { shell } from "../../../support/dry-run.js";
import {
  blocksIn,
  chart,
  commandsIn,
  findingsOfChange,
  helm3,
  helmRelease,
  scaleTo,
  template,
  TEMPLATE,
} from "../../../support/handover.js";
import { createFolder } from "../../../support/repo.js";

const server = useControlPlane({ controllers: false });
let releases = 0;

/** A release in a namespace of its own, which the autoscaler may have scaled. */
async function install(helm, files, { scaledTo = undefined, name = "demo" } = {}) {
  const namespace = `release-${++releases}`;
  const folder = createFolder(files);
  const run = (script) => shell(server, folder, script);
  const workload = `deploy/${name}-web`;
  await run(`${helm} install ${name} chart -n ${namespace} --create-namespace`);
  if (scaledTo) await run(scaleTo(scaledTo, workload, namespace));
  const upgrade = (command, flags) =>
    run(
      `${command} upgrade ${name} chart -n ${namespace} ${flags} >&2; kubectl get ${workload} -n ${namespace} -o jsonpath={.spec.replicas}`,
    );
  /** The count after each of two upgrades. Only the first has the flags. */
  const upgradeTwice = async (command, flags = "") => [
    Number(await upgrade(command, `--set tag=2 ${flags}`)),
    Number(await upgrade(command, "--set tag=3")),
  ];
  return { namespace, folder, run, upgradeTwice };
}

const helmOf = (version) => (version === "Helm 3" ? helm3() : "helm");
const configured = (namespace) => ({ ".ssa-lint.yaml": `charts: [{path: chart, namespace: ${namespace}}]` });
const DROP = { [TEMPLATE]: template() };

describe.each(["Helm 3", "Helm 4"])("a release that %s installed", (installer) => {
  const COUNTS = [
    [5, undefined],
    [5, 7],
    [1, 7],
  ];

  test.each(COUNTS)(
    "keeps its pods under Helm 4, with %s in the chart and %s from the autoscaler",
    async (count, scaledTo) => {
      const files = chart(`replicas: ${count}`);
      const { namespace, folder, run, upgradeTwice } = await install(helmOf(installer), files, { scaledTo });
      const [{ help }] = await findingsOfChange({ ...files, ...configured(namespace) }, DROP);
      await run(commandsIn(help));
      folder.write(DROP);
      const flags = /`(--server-side[^`]*)`/.exec(help)[1];
      expect(await upgradeTwice("helm", flags)).toEqual([scaledTo ?? count, scaledTo ?? count]);
    },
  );

  test.each(COUNTS)(
    "keeps its pods as a HelmRelease, with %s in the chart and %s from the autoscaler",
    async (count, scaledTo) => {
      const files = chart(`replicas: ${count}`);
      const { namespace, folder, run, upgradeTwice } = await install(helmOf(installer), files, { scaledTo });
      const [{ help }] = await findingsOfChange({ ...files, "release.yaml": helmRelease(namespace) }, DROP);
      expect(blocksIn(help, "yaml")).toEqual(["spec:\n  upgrade:\n    serverSideApply: enabled\n"]);
      await run(commandsIn(help));
      folder.write(DROP);
      expect(await upgradeTwice("helm", "--server-side=true --force-conflicts")).toEqual([
        scaledTo ?? count,
        scaledTo ?? count,
      ]);
    },
  );

  test.each([undefined, 7])(
    "keeps its pods under Helm 3 whatever its name, with %s from the autoscaler",
    async (scaledTo) => {
      const files = chart("replicas: 5");
      const { folder, upgradeTwice } = await install(helmOf(installer), files, { scaledTo, name: "other" });
      const [{ help }] = await findingsOfChange(files, DROP, { applier: "helm3" });
      folder.write({ [TEMPLATE]: template(blocksIn(help, "yaml")[0]) });
      expect(await upgradeTwice(helm3())).toEqual([scaledTo ?? 5, scaledTo ?? 5]);
    },
  );

  test("falls to one pod without the advice", async () => {
    const { folder, upgradeTwice } = await install(helmOf(installer), chart("replicas: 5"));
    folder.write(DROP);
    expect(await upgradeTwice(helmOf(installer))).toEqual([1, 1]);
  });
});

test("a subchart's template finds its own object", async () => {
  const files = {
    "chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
    ...chart("replicas: 5", "chart/charts/demo"),
  };
  const file = "chart/charts/demo/templates/web.yaml";
  const { folder, upgradeTwice } = await install(helm3(), files, { scaledTo: 7, name: "other" });
  const [{ help }] = await findingsOfChange(files, { [file]: template() }, { applier: "helm3" });
  folder.write({ [file]: template(blocksIn(help, "yaml")[0]) });
  expect(await upgradeTwice(helm3())).toEqual([7, 7]);
});

describe("a snapshot shows the release's method", () => {
  const files = chart("replicas: 5");
  const withSnapshot = async ({ namespace, run }) => ({
    ...files,
    ...configured(namespace),
    "live.yaml": await run(`kubectl get deploy -n ${namespace} -o yaml --show-managed-fields`),
  });
  const findingsFor = async (repository) => ({
    standing: (await lintIn(createFolder(repository), { snapshot: "live.yaml" })).findings,
    dropped: await findingsOfChange(repository, DROP, { snapshot: "live.yaml" }),
  });

  test("client-side, Helm 4 resets the count without a conflict, and deletes it whoever owns it", async () => {
    const release = await install(helm3(), files, { scaledTo: 7 });
    const repository = await withSnapshot(release);
    const { standing, dropped } = await findingsFor(repository);
    expect(standing).toMatchObject([{ rule: "autoscaled-replicas", outcome: "reset", evidence: "snapshot" }]);
    expect(standing[0].fix?.isSafe).not.toBe(true);
    expect(standing[0].help).toContain("--server-side=true");
    expect(dropped).toMatchObject([
      { rule: "replicas-handover", message: expect.stringContaining("shows a client-side") },
    ]);
    const newImage = await findingsOfChange(repository, { "chart/values.yaml": "tag: 2\n" }, { snapshot: "live.yaml" });
    expect(newImage.filter(({ isNew }) => isNew)).toEqual([]);

    expect(await release.upgradeTwice("helm")).toEqual([5, 5]);
    await release.run(scaleTo(7, "deploy/demo-web", release.namespace));
    release.folder.write(DROP);
    expect(await release.upgradeTwice("helm")).toEqual([1, 1]);
  });

  test("server-side, the autoscaler's count conflicts and is safe to drop", async () => {
    const release = await install("helm", files, { scaledTo: 7 });
    const { standing, dropped } = await findingsFor(await withSnapshot(release));
    expect(standing).toMatchObject([{ outcome: "conflict", help: expect.stringContaining("That is safe") }]);
    expect(dropped).toEqual([]);
    await expect(release.upgradeTwice("helm")).rejects.toThrow("conflict");
    release.folder.write(DROP);
    expect(await release.upgradeTwice("helm")).toEqual([7, 7]);
  });

  test.each([
    ["Helm 3", ["replicas-handover"], 1],
    ["Helm 4", [], 7],
  ])("a count of 1 that an unknown autoscaler raised, as %s installed it", async (installer, rules, count) => {
    const alone = { ...chart("replicas: 1"), "chart/templates/hpa.yaml": "" };
    const release = await install(helmOf(installer), alone, { scaledTo: 7 });
    const { dropped } = await findingsFor({ ...(await withSnapshot(release)), ...alone });
    expect(dropped.map(({ rule }) => rule)).toEqual(rules);
    release.folder.write(DROP);
    expect(await release.upgradeTwice("helm")).toEqual([count, count]);
  });

  test("a release that went back to client-side is not safe, although Helm's Apply entry remains", async () => {
    const release = await install("helm", files);
    await release.upgradeTwice(helm3());
    await release.run(scaleTo(7, "deploy/demo-web", release.namespace));
    const { dropped } = await findingsFor(await withSnapshot(release));
    expect(dropped.map(({ rule }) => rule)).toContain("replicas-handover");
    release.folder.write(DROP);
    expect(await release.upgradeTwice("helm")).toEqual([1, 1]);
  });
});
