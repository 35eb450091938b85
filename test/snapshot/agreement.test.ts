// The server is the judge: after a random history, a snapshot must predict the very conflicts of a real dry run.
// HISTORIES and SEED choose a larger or another batch.
import { beforeAll, expect, test } from "@jest/globals";
import fc from "fast-check";
import { APPLY_PATCH, MERGE_PATCH } from "../../src/cluster/api.js";
import { exportSnapshot } from "../../src/snapshot/export.js";
import { lintIn } from "../support/cli.js";
import { eventually, useControlPlane } from "../support/cluster.js";
import { createFolder } from "../support/repo.js";
import { history, WIDGETS } from "./histories.js";

const HISTORIES = Number(process.env.HISTORIES ?? 200);
const SEED = Number(process.env.SEED ?? 1);
const NAMESPACE = "default";
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

const server = useControlPlane({ controllers: false });

beforeAll(async () => {
  await server.api.request("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", { body: WIDGETS });
  await eventually(async () => expect((await server.kubectl(["get", "widgets"])).status).toBe(0));
});

async function play({ type: { apiVersion, kind, collection }, steps, manager, content, repeats }, name) {
  const url = `${collection.replace("NAMESPACE", NAMESPACE)}/${name}`;
  const objectOf = (fields, more = {}) => ({
    apiVersion,
    kind,
    ...fields,
    metadata: { ...fields.metadata, name, ...more },
  });
  const send = (method, body, contentType, query, suffix = "") =>
    server.api.request(method, url + suffix, { body, contentType, query });

  for (const step of steps) {
    const query = { fieldManager: step.manager };
    const live = await send("GET", undefined, undefined, {});
    const object = objectOf(step.content);
    const annotations = { ...step.content.metadata?.annotations, [LAST_APPLIED]: JSON.stringify(object) };
    const recorded = step.operation === "client-side" ? objectOf(step.content, { annotations }) : object;
    if (step.operation === "client-side") query.fieldManager = "kubectl-client-side-apply";
    if (step.operation.endsWith("apply"))
      await send("PATCH", object, APPLY_PATCH, { ...query, force: String(step.operation !== "apply") });
    else if (!live.ok) await server.api.request("POST", url.slice(0, url.lastIndexOf("/")), { body: recorded, query });
    else if (step.operation === "scale")
      await send("PATCH", { spec: { replicas: step.replicas } }, MERGE_PATCH, query, "/scale");
    else if (step.operation === "update")
      await send(
        "PUT",
        objectOf(step.content, { resourceVersion: live.body.metadata.resourceVersion }),
        undefined,
        query,
      );
    else await send("PATCH", recorded, MERGE_PATCH, query);
  }

  const manifest = objectOf(steps[repeats]?.content ?? content);
  const { status, body } = await send("PATCH", manifest, APPLY_PATCH, { fieldManager: manager, dryRun: "All" });
  const conflicts = (status === 409 ? body.details.causes : []).map(
    ({ field, message }) => `${field} ${/"(.*?)"/.exec(message)[1]}`,
  );
  return { name, manager, manifest, conflicts: [...new Set(conflicts)].sort() };
}

test("predictions agree with real dry runs on fields and managers", async () => {
  const histories = fc.sample(history, { seed: SEED, numRuns: HISTORIES });
  const played = await Promise.all(histories.map((each, index) => play(each, `h${index}`)));
  const { text } = await exportSnapshot(
    { api: server.api, version: "v1.34" },
    { namespaces: [NAMESPACE], progress: () => {} },
  );
  const folder = createFolder({
    "snapshot.json": text,
    ...Object.fromEntries(
      played.map(({ name, manager, manifest }) => [`${manager}/${name}.json`, JSON.stringify(manifest, null, 1)]),
    ),
  });

  const predicted = new Map(played.map(({ name }) => [name, []]));
  for (const manager of new Set(played.map((each) => each.manager))) {
    const { findings } = await lintIn(folder, { paths: [manager], snapshot: "snapshot.json", fieldManager: manager });
    for (const finding of findings.filter(
      ({ outcome, evidence }) => outcome === "conflict" && evidence === "snapshot",
    )) {
      predicted
        .get(finding.object.name)
        .push(...(finding.managers ?? [finding.manager]).map((owner) => `${finding.field} ${owner}`));
    }
  }

  const disagreements = played
    .map(({ name, conflicts, manifest }, index) => ({
      server: conflicts,
      snapshot: predicted.get(name).sort(),
      manifest,
      history: histories[index],
      name,
    }))
    .filter((each) => each.server.join() !== each.snapshot.join());
  const withConflict = played.filter(({ conflicts }) => conflicts.length > 0).length;
  if (process.env.HISTORIES)
    console.log(`${HISTORIES - disagreements.length} of ${HISTORIES} agree; ${withConflict} have a conflict.`);
  const lineOf = (name) => text.split("\n").find((line) => line.includes(`/${name}":`));
  expect(
    disagreements.slice(0, 5).map(({ server, snapshot, manifest, name }) => ({
      missed: server.filter((conflict) => !snapshot.includes(conflict)),
      invented: snapshot.filter((conflict) => !server.includes(conflict)),
      manifest: JSON.stringify(manifest),
      record: lineOf(name),
    })),
  ).toEqual([]);
  expect(withConflict).toBeGreaterThan(HISTORIES / 3);
}, 900_000);
