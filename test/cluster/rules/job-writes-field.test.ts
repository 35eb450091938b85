// Each script is run by a real shell with the real kubectl. The conflicts of the next apply must be the findings.
import { expect, test } from "@jest/globals";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { object } from "../../support/objects.js";
import { createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

function workload(name) {
  const container = { name: "main", image: "web:1", args: ["serve"], env: [{ name: "MODE", value: "slow" }] };
  const spec = { nodeSelector: { pool: "a" }, containers: [container] };
  return object(
    "apps/v1 Deployment",
    `{name: ${name}, labels: {tier: ${name}}, annotations: {example.com/state: new}}`,
    `spec: ${JSON.stringify({ replicas: 2, selector: { matchLabels: { app: "web" } }, template: { metadata: { labels: { app: "web" } }, spec } })}`,
  );
}

const POD = "/spec/template/spec";
const patch = (name, body, type = "strategic") =>
  `kubectl patch deploy ${name} --type ${type} -p '${JSON.stringify(body)}'`;
const inPod = (spec) => ({ spec: { template: { spec } } });

/** Each script works on the Deployment of its own name. The number is that of the conflicts. */
const SCRIPTS = {
  scaled: ["kubectl -n default scale deployments.apps/scaled --replicas 5", 1],
  stopped: ["kubectl scale deploy stopped --replicas=0", 0],
  labelled: ["for name in labelled; do kubectl label --overwrite deploy $name tier=b other=c; done", 1],
  annotated: [
    'K="kubectl -ndefault"; $K annotate deployment -l tier=annotated "example.com/state=$(date)" --overwrite',
    1,
  ],
  merged: [patch("merged", inPod({ containers: [{ name: "main", env: [{ name: "MODE", value: "fast" }] }] })), 1],
  atomic: [`${patch("atomic", inPod({ nodeSelector: { pool: "b" } }), "merge")} --field-manager=mover`, 1],
  appended: [patch("appended", [{ op: "add", path: `${POD}/containers/0/args/-`, value: "-v" }], "json"), 1],
  escaped: [
    patch("escaped", [{ op: "replace", path: "/metadata/annotations/example.com~1state", value: "old" }], "json"),
    1,
  ],
  added: [patch("added", [{ op: "add", path: `${POD}/containers/0/env/-`, value: { name: "B" } }], "json"), 0],
  removed: [patch("removed", { metadata: { labels: { tier: null } } }), 0],
  same: ["kubectl scale deploy same --replicas=2", 0],
  restored: ["kubectl scale deploy restored --replicas=0; kubectl scale deploy restored --replicas=2", 0],
  refused: ["kubectl label deploy refused tier=b || true", 0],
  tried: ["kubectl scale deploy tried --replicas=5 --dry-run=server", 0],
  printed: ["echo kubectl scale deploy printed --replicas=5 # kubectl scale deploy printed --replicas=5", 0],
};

test("the findings name the fields and the managers of the server's conflicts", async () => {
  const script = Object.values(SCRIPTS)
    .map(([text]) => text)
    .join("\n");
  const pod = {
    restartPolicy: "Never",
    containers: [{ name: "main", image: "tools", command: ["bash", "-ec", script] }],
  };
  const folder = createFolder({
    ...Object.fromEntries(Object.keys(SCRIPTS).map((name) => [`${name}.yaml`, workload(name)])),
    "job.yaml": object("batch/v1 Job", "{name: tune}", `spec: {template: {spec: ${JSON.stringify(pod)}}}`),
  });
  const { findings } = await lintIn(folder);
  await shell(server, folder, `kubectl apply --server-side -f .\n${script}`);

  expect(findings.filter(({ outcome }) => outcome !== "conflict")).toMatchObject([
    { file: "stopped.yaml", outcome: "reset" },
  ]);
  const compare = async ([name, [, conflicts]]) => {
    const { stderr } = await server.kubectl(["apply", "--server-side", "-f", "-"], workload(name));
    const actual = [...stderr.matchAll(/conflict with "(.*?)".*?: (\..*)/g)].map(
      ([, manager, field]) => `${manager} ${field}`,
    );
    const predicted = findings
      .filter(({ file, outcome }) => file === `${name}.yaml` && outcome === "conflict")
      .map(({ manager, field }) => `${manager} ${field}`);
    expect({ name, conflicts: actual.length, predicted }).toEqual({ name, conflicts, predicted: actual });
  };
  await Promise.all(Object.entries(SCRIPTS).map(compare));
});
