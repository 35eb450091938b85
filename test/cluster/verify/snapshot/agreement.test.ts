// After a random history, a snapshot must predict the same conflicts that a dry run on the server reports.
// HISTORIES and SEED choose a larger or another batch.
import { beforeAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import { exportSnapshot } from "../../../../src/verify/snapshot/export.js";
import { lintIn } from "../../../support/cli.js";
import { eventually, useControlPlane } from "../../../support/cluster.js";
import { createFolder } from "../../../support/repo.js";
import { history, WIDGETS } from "./histories.js";
import { play } from "./play.js";

const HISTORIES = Number(process.env.HISTORIES ?? 150);
const SEED = Number(process.env.SEED ?? 1);
const TIME_LIMIT = 900_000;
const KINDS = "deployments,widgets,services,configmaps,roles";

const server = useControlPlane({ controllers: false });
let played;
let folder;

beforeAll(async () => {
  await server.api.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", { body: WIDGETS });
  await eventually(async () => expect((await server.kubectl(["get", "widgets"])).status).toBe(0));
  const histories = fc.sample(history, { seed: SEED, numRuns: HISTORIES });
  played = await Promise.all(histories.map((each, index) => play(server.api, each, `h${index}`)));
  folder = createFolder(
    Object.fromEntries(
      played.map(({ name, manager, manifest }) => [`${manager}/${name}.json`, JSON.stringify(manifest, null, 1)]),
    ),
  );
}, TIME_LIMIT);

async function exported() {
  const request = { namespaces: ["default"], progress: () => {} };
  return (await exportSnapshot({ api: server.api, version: "v1.34" }, request)).text;
}

async function dumped() {
  return (await server.kubectl(["get", `${KINDS},crds`, "--show-managed-fields", "--output=json"])).stdout;
}

async function predictionsFrom(snapshot) {
  const predicted = new Map(played.map(({ name }) => [name, []]));
  for (const fieldManager of new Set(played.map(({ manager }) => manager))) {
    const { findings } = await lintIn(folder, { paths: [fieldManager], snapshot, fieldManager });
    for (const { outcome, evidence, object, field, manager, managers = [manager] } of findings) {
      if (outcome === "conflict" && evidence === "snapshot")
        predicted.get(object.name).push(...managers.map((owner) => `${field} ${owner}`));
    }
  }
  return predicted;
}

test("at least a third of the histories end in a conflict", () => {
  const withConflict = played.filter(({ conflicts }) => conflicts.length > 0).length;
  if (process.env.HISTORIES) console.log(`${withConflict} of ${HISTORIES} have a conflict.`);
  expect(withConflict).toBeGreaterThan(HISTORIES / 3);
});

test.each([
  ["an exported snapshot", exported],
  ["kubectl's output", dumped],
])(
  "predictions from %s agree with real dry runs on fields and managers",
  async (source, take) => {
    const snapshot = createFolder({ "live.json": await take() }).path("live.json");
    const predicted = await predictionsFrom(snapshot);
    const disagreements = played
      .map(({ name, conflicts, manifest }) => ({
        missed: conflicts.filter((conflict) => !predicted.get(name).includes(conflict)),
        invented: predicted.get(name).filter((conflict) => !conflicts.includes(conflict)),
        manifest: JSON.stringify(manifest),
      }))
      .filter(({ missed, invented }) => missed.length + invented.length > 0);
    if (process.env.HISTORIES) console.log(`From ${source}, ${HISTORIES - disagreements.length} agree.`);
    expect(disagreements.slice(0, 5)).toEqual([]);
  },
  TIME_LIMIT,
);
