// Follows every rule's help on a real server: deploy the wrong example, make the controller's write, take the steps as
// they are printed, and deploy twice.
import { describe, expect, test } from "@jest/globals";
import { groupBy } from "../../../../src/collections.js";
import { asStored } from "../../../../src/kubernetes/normalize.js";
import { BUILT_IN_RULES } from "../../../../src/rules/built-in.js";
import { DynamicClient } from "../../../../src/verify/dry-run/dynamic-client.js";
import { type TestCluster, useControlPlane } from "../../../support/cluster.js";
import { shell } from "../../../support/dry-run.js";
import { CHART } from "../../../support/objects.js";
import { createFolder } from "../../../support/repo.js";
import { toYaml } from "./examples.js";
import { DEPLOYS, HISTORIES, type History, MANIFESTS } from "./histories.js";
import {
  addressOf,
  contains,
  createNamespacesAndCrds,
  isInstallable,
  lostAmong,
  playControllers,
} from "./live-objects.js";
import { commandsIn } from "./reading.js";
import { findingsUnder, isProvenElsewhere, type Trial, trialsOf, trialsUnder } from "./trials.js";

/** Follows the help of all the trials as one release. Resolves to a line for each harm that it did. */
async function follow(
  server: TestCluster,
  cluster: DynamicClient,
  history: History,
  planned: Trial[],
  release: string,
) {
  const folder = createFolder({ "chart/Chart.yaml": CHART });
  const run = (script) => shell(server, folder, `RELEASE=${release}\n${script}`);
  const runAll = (scripts) => run(scripts.flatMap((script) => script ?? []).join("\n"));
  const deploy = (command, objects) => folder.write({ [MANIFESTS]: toYaml(objects) }) && run(command);
  const trials = await Promise.all(
    planned.map(async (trial) => {
      const installable = await Promise.all(
        trial.installed.map((one) => isInstallable(cluster, one, history.installedBy)),
      );
      return { ...trial, installed: trial.installed.filter((_, index) => installable[index]) };
    }),
  );
  const installed = trials.flatMap((trial) => trial.installed);
  const play = () => Promise.all(trials.map((trial) => playControllers(cluster, trial)));

  if (installed.length > 0) await deploy(DEPLOYS[history.installedBy], installed);
  const valuesToKeep = await play();
  // A fix that is called safe may lose only what the next deploy would have lost without it.
  let lostAnyway = [];
  if (history.isFixAlone) {
    // This deploy still has the faults, so the server may refuse some of its objects.
    await deploy(DEPLOYS[history.applier], installed).catch(() => undefined);
    lostAnyway = await lostAmong(cluster, valuesToKeep.flat());
    await play();
  }

  const harms = [];
  const inspect = async (trial, index, when) => {
    // A StatefulSet is recreated on purpose. controllers.test.ts shows that its pods and claims stay.
    const isRecreated = trial.commandsBefore?.some((script) =>
      /^kubectl delete statefulset.* --cascade=orphan$/.test(script),
    );
    for (const lost of await lostAmong(cluster, isRecreated ? [] : valuesToKeep[index]))
      if (!lostAnyway.includes(lost))
        harms.push(`${trial.title}: ${lost.address.kind} lost ${lost.path.join(".")} ${when}`);
    for (const object of trial.objects.filter(({ metadata }) => metadata.name))
      if (!contains(await cluster.get(addressOf(object)), { ...asStored(object), stringData: null }))
        harms.push(`${trial.title}: ${object.kind} differs from its manifest ${when}`);
  };

  if (trials.some(({ interim }) => interim))
    await deploy(
      DEPLOYS[history.applier],
      trials.flatMap((trial) => trial.interim ?? trial.installed),
    );
  await runAll(trials.flatMap((trial) => (trial.installed.length > 0 ? trial.commandsBefore : [])));
  const deploys = trials[0].deploys ?? [DEPLOYS[history.applier], DEPLOYS[history.applier]];
  for (const [round, command] of deploys.entries()) {
    await deploy(
      command,
      trials.flatMap(({ objects }) => objects),
    );
    if (round === 0) await runAll(trials.map(({ commandsAfter }) => commandsAfter));
    await Promise.all(trials.map((trial, index) => inspect(trial, index, `in deploy ${round + 1}`)));
  }
  return harms;
}

describe.each(HISTORIES)("$title", (history) => {
  // No controller runs here, so the server must not wait for the garbage collector to finish a deletion.
  const server = useControlPlane({ controllers: false, apiServerArgs: ["--enable-garbage-collector=false"] });

  test("the help loses nothing, and the next two deploys pass", async () => {
    const trials = trialsOf(history);
    const cluster = new DynamicClient(server.api);
    await createNamespacesAndCrds(cluster, trials);
    // A release has one history and one command, so trials share it only if they agree on both.
    const releases = groupBy(trials, ({ deploys, interim }) => `${String(deploys)} ${String(Boolean(interim))}`);
    const harms = await Promise.all(
      [...releases.values()].map((group, index) =>
        follow(server, cluster, history, group, `release-${index}`).catch((error) => [error.message]),
      ),
    );
    expect(harms.flat()).toEqual([]);
    expect(trials.length).toBeGreaterThan(20);
  }, 600_000);
});

describe("what the table leaves out", () => {
  const APPLIERS = [...new Set(HISTORIES.map(({ applier }) => applier))];
  const statesAssumption = (text) => /\bassumes\b/.test(text);

  function commandsThatRun() {
    const trials = HISTORIES.flatMap(trialsOf);
    const steps = trials.flatMap((trial) => [trial.commandsBefore, trial.commandsAfter, trial.deploys]);
    return steps.flatMap((commands) => commands ?? []);
  }

  /** An expression or a placeholder such as FILE stands for any text. */
  function patternOf(command) {
    const parts = command.split(/\$\{[^{}]+\}|\bFILE\b/).map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    return new RegExp(`^${parts.join(".*")}`, "s");
  }

  test("every command in a help is run, or the help says what it assumes", () => {
    const printed = APPLIERS.flatMap(findingsUnder)
      .flat()
      .map(({ rule, help }) => [rule, help]);
    const written = BUILT_IN_RULES.filter((rule) => !isProvenElsewhere(rule)).flatMap((rule) =>
      [
        rule.advice,
        ...Object.values({ ...rule.adviceFor, ...rule.snippets }),
        ...rule.claims.map(({ advice }) => advice),
      ]
        .filter(Boolean)
        .map((text) => [rule.id, text]),
    );
    const run = [...new Set(commandsThatRun())];
    const unproven = [...printed, ...written]
      .filter(([, text]) => !statesAssumption(text))
      .flatMap(([rule, text]) => commandsIn(text).map((command) => [rule, command]))
      .filter(([, command]) => !run.some((other) => patternOf(command).test(other)));
    expect(unproven).toEqual([]);
  });

  test("every rule that has a fix is tried", () => {
    const tried = APPLIERS.flatMap(trialsUnder).map(({ findings }) => findings[0].rule);
    const withFix = BUILT_IN_RULES.filter(
      (rule) => !isProvenElsewhere(rule) && [rule, ...rule.claims].some(({ fix }) => fix),
    );
    expect(withFix.map(({ id }) => id).filter((id) => !tried.includes(id))).toEqual([]);
  });

  test.each(APPLIERS)("under %s, no fix is called safe that needs a command first", (applier) => {
    const safe = findingsUnder(applier)
      .flat()
      .filter(({ fix }) => fix?.isSafe);
    expect(safe.filter(({ help }) => commandsIn(help).length > 0).map(({ rule }) => rule)).toEqual([]);
    expect(safe).not.toHaveLength(0);
  });
});
