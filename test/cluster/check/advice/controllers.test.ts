// The table plays the controllers itself. Here Kubernetes' own run, for the advice whose outcome depends on what they
// do next. Each test also shows the harm that is done without the advised step.
import { type ChildProcess, spawn } from "node:child_process";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { lintIn } from "../../../support/cli.js";
import { eventually, useControlPlane } from "../../../support/cluster.js";
import { codeIn, shell } from "../../../support/dry-run.js";
import { object } from "../../../support/objects.js";
import { createChange, createFolder } from "../../../support/repo.js";
import { toolPath } from "../../../support/tools.js";

const server = useControlPlane();

/** The throwaway control plane runs no controller that makes or collects pods. */
function startStatefulSetControllers(): ChildProcess {
  const flags = ["--controllers=statefulset,garbagecollector", "--secure-port=0", "--leader-elect=false"];
  return spawn(toolPath("kube-controller-manager"), [`--kubeconfig=${server.kubeconfig}`, ...flags], {
    stdio: "ignore",
  });
}

let controllers: ChildProcess;
beforeAll(() => void (controllers = startStatefulSetControllers()));
afterAll(() => void controllers.kill("SIGKILL"));

function run(script, manifests = "") {
  return shell(server, createFolder({ "a.yaml": manifests }), script);
}

async function read(path) {
  return (await server.api.request("GET", path)).body;
}

async function findingFor(manifests, applier) {
  const { findings } = await lintIn(createFolder({ "a.yaml": manifests }), { applier });
  expect(findings).toHaveLength(1);
  return findings[0];
}

const APPLY = "kubectl apply -f a.yaml";

test("a client-side apply keeps a service account's token only after the advised step", async () => {
  const secret = (name, ...data) =>
    object(
      "v1 Secret",
      `{name: ${name}, annotations: {kubernetes.io/service-account.name: robot}}`,
      "type: kubernetes.io/service-account-token",
      ...data,
    );
  const both = (...data) => ["advised", "unadvised"].map((name) => secret(name, ...data)).join("---\n");
  // The controller would fill in the same token again, so a token that it cannot make shows which one was deleted.
  const token = Buffer.from("issued under an earlier key").toString("base64");
  const tokenOf = async (name) => (await read(`/api/v1/namespaces/default/secrets/${name}`)).data?.token;
  await run(`kubectl create serviceaccount robot\n${APPLY}`, both('data: {token: ""}'));
  await run(
    `kubectl patch secret advised unadvised --field-manager=kube-controller-manager -p '{"data":{"token":"${token}"}}'`,
  );

  const { help, fix } = await findingFor(secret("advised", 'data: {token: ""}'), "kubectl-client");
  expect(fix.isSafe).toBe(false);
  await run(`${codeIn(help, "sh")}\n${APPLY}\n${APPLY}`, both());
  expect(await tokenOf("advised")).toBe(token);
  expect(await tokenOf("unadvised")).not.toBe(token);
});

test("a bound claim can lose its empty volumeName under client-side apply only after the advised step", async () => {
  const spec = ["spec:", "  storageClassName: manual", "  accessModes: [ReadWriteOnce]"];
  const volume = object(
    "v1 PersistentVolume",
    "{name: disk}",
    ...spec,
    "  capacity: {storage: 1Gi}",
    "  hostPath: {path: /data}",
  );
  const claim = object("v1 PersistentVolumeClaim", "{name: data}", ...spec, "  resources: {requests: {storage: 1Gi}}");
  const wrong = `${claim}  volumeName: ""\n`;
  const liveClaim = () => read("/api/v1/namespaces/default/persistentvolumeclaims/data");
  const bound = { spec: { volumeName: "disk" }, status: { phase: "Bound" } };
  await run(APPLY, `${volume}---\n${wrong}`);
  await eventually(async () => expect(await liveClaim()).toMatchObject(bound));
  await expect(run(APPLY, claim)).rejects.toThrow(/spec is immutable/);

  const { help } = await findingFor(wrong, "kubectl-client");
  await run(`${codeIn(help, "sh")}\n${APPLY}\n${APPLY}`, claim);
  expect(await liveClaim()).toMatchObject(bound);
});

test("a StatefulSet that is recreated as advised keeps its pods and claims, and loses them without its count", async () => {
  const statefulSet = (size, ...count) =>
    object(
      "apps/v1 StatefulSet",
      "{name: db, namespace: shop}",
      "spec:",
      ...count,
      "  podManagementPolicy: Parallel",
      "  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}",
      "  selector: {matchLabels: {app: db}}",
      "  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: db}]}}",
      "  volumeClaimTemplates:",
      `    - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: ${size}}}}}`,
    );
  const uidsOf = async (resource) =>
    (await read(`/api/v1/namespaces/shop/${resource}`)).items.map(({ metadata }) => metadata.uid);
  const podsAndClaims = async () => [...(await uidsOf("pods")), ...(await uidsOf("persistentvolumeclaims"))];
  const [before, after] = ["1Gi", "2Gi"].map((size) => statefulSet(size, "  replicas: 3"));
  const apply = "kubectl apply --server-side -f a.yaml";
  await run(`kubectl create namespace shop\n${apply}`, before);
  await eventually(async () => expect(await podsAndClaims()).toHaveLength(6));
  const original = await podsAndClaims();

  const { findings } = await lintIn(createChange({ "a.yaml": before }, { "a.yaml": after }), { base: "main" });
  const [{ help }] = findings;
  await run(`${codeIn(help, "sh")}\n${apply}\n${apply}`, after);
  await eventually(async () =>
    expect(await read("/apis/apps/v1/namespaces/shop/statefulsets/db")).toMatchObject({ status: { replicas: 3 } }),
  );
  expect(await podsAndClaims()).toEqual(original);

  expect(help).toContain("Set `replicas` to the live count");
  await run(`${codeIn(help, "sh")}\n${apply}`, statefulSet("3Gi"));
  await eventually(async () => expect(await uidsOf("pods")).toHaveLength(1));
});
