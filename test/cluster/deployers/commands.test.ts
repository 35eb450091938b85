// What the flags of a deploy command do on a real server, beside what ssa-lint says of them.
import { expect, test } from "@jest/globals";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { helm3, scaleTo } from "../../support/handover.js";
import { autoscaler, deployment, volumeClaim } from "../../support/manifests.js";
import { chartYaml } from "../../support/render.js";
import { createChange, createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });
let namespaces = 0;

async function newNamespace() {
  const name = `commands-${++namespaces}`;
  await server.api.request("POST", "/api/v1/namespaces", { body: { metadata: { name } } });
  return name;
}

test.each([
  ["helm3", "--force", undefined, "1", "reset"],
  // The advice for the row above is to stop forcing.
  ["helm3", "", undefined, "7", undefined],
  ["helm", "--force-conflicts", 2, "2", "reset"],
])(
  "%s upgrade %s, with the count %s in the chart, leaves %s of 7 pods",
  async (helm, flags, replicas, live, outcome) => {
    const namespace = await newNamespace();
    const command = `upgrade --install web chart -n ${namespace} ${flags}`;
    const folder = createFolder({
      "chart/Chart.yaml": chartYaml(),
      "chart/templates/web.yaml": deployment({ replicas }),
      "chart/templates/hpa.yaml": autoscaler(),
      "deploy.sh": `${helm} ${command}`,
    });
    const deploy = `${helm === "helm3" ? helm3() : helm} ${command}`;
    const script = `{ ${deploy}\n${scaleTo(7, "deploy/web", namespace)}\n${deploy}\n} >&2`;
    expect(
      await shell(server, folder, `${script}; kubectl get deploy/web -n ${namespace} -o jsonpath={.spec.replicas}`),
    ).toBe(live);
    expect((await lintIn(folder)).findings).toMatchObject(outcome ? [{ outcome }] : []);
  },
);

test.each([
  ["--prune --all", "delete"],
  // The advice for the row above is to take the flag off.
  ["", "orphan"],
])("with %j, a claim whose file is deleted is planned as %s", async (flags, action) => {
  const namespace = await newNamespace();
  const deploy = `kubectl apply -f k8s -n ${namespace} ${flags}`;
  const files = { "k8s/web.yaml": deployment(), "k8s/claim.yaml": volumeClaim(), "deploy.sh": deploy };
  const read = `kubectl get pvc/uploads -n ${namespace} -o jsonpath={.metadata.deletionTimestamp}`;
  const deletedAt = await shell(
    server,
    createFolder(files),
    `{ ${deploy}; rm k8s/claim.yaml; ${deploy} --wait=false; } >&2; ${read}`,
  );
  expect(deletedAt !== "").toBe(action === "delete");
  expect((await lintIn(createChange(files, { "k8s/claim.yaml": null }), { base: "main" })).plan).toMatchObject([
    { action },
  ]);
});

test.each([
  ["", "failed"],
  ["--validate=false", "passed"],
  ["--validate=false --server-side", "failed"],
])("with %j, a misspelt field has %s", async (flags, verdict) => {
  const deploy = `kubectl apply -f web.yaml -n ${await newNamespace()} ${flags}`;
  const folder = createFolder({
    "web.yaml": deployment({ replicas: 2 }).replace("replicas", "replicass"),
    "deploy.sh": deploy,
  });
  expect(await shell(server, folder, `${deploy} >&2 && echo -n passed || echo -n failed`)).toBe(verdict);
  expect((await lintIn(folder)).summary.verdict).toBe(verdict);
});
