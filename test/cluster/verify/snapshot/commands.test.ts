// The bundled `snapshot` and `owners` commands, on a real control plane.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { beforeAll, expect, test } from "@jest/globals";
import { createAuditLog } from "../../../support/audit-log.js";
import { lintIn, runCli } from "../../../support/cli.js";
import { useControlPlane } from "../../../support/cluster.js";
import { shell } from "../../../support/dry-run.js";
import { object, withContainer } from "../../../support/objects.js";
import { joinDocuments } from "../../../support/manifests.js";
import { PROJECT_ROOT } from "../../../support/paths.js";
import { createFolder } from "../../../support/repo.js";
import { configMap, summariesOf } from "../../../support/snapshot.js";

const FILE = "ssa-lint.snapshot.json";
const audit = createAuditLog({ users: ["admin"] });
const server = useControlPlane({ controllers: false, apiServerArgs: audit.apiServerArgs });

const secret = (name, values) =>
  object("v1 Secret", `{name: ${name}, annotations: {copy: planted-note}, labels: {data-hash: planted-sum}}`, values);
const APP = joinDocuments(
  withContainer("env: [{name: TOKEN, value: planted-env}]").replace(
    "web}}\n    spec",
    "web}, annotations: {checksum/secret: planted-sum}}\n    spec",
  ),
  configMap("{mode: planted-mode}"),
  secret("encoded", `data: {key: ${btoa("planted-data")}}`),
  secret("plain", "stringData: {key: planted-text}"),
);

const run = (folder, ...args) => runCli(folder, [...args, "--kubeconfig", server.kubeconfig]);
const objectsIn = (folder) => Object.keys(JSON.parse(folder.read(FILE)).objects);

function exportOf(manifests, ...args) {
  const folder = createFolder({ "a.yaml": manifests });
  const { status, stderr } = run(folder, "snapshot", ...args);
  expect({ status, stderr }).toMatchObject({ status: 0 });
  return { folder, stderr, text: folder.read(FILE) };
}

async function kubeconfigOf(account) {
  const folder = createFolder({ config: fs.readFileSync(server.kubeconfig) });
  const script = `token=$(kubectl create token ${account}); export KUBECONFIG=config
    kubectl config set-credentials limited --token="$token"; kubectl config set-context --current --user=limited`;
  await shell(server, folder, script);
  return folder.path("config");
}

beforeAll(async () => {
  const docs = fs.readFileSync(path.join(PROJECT_ROOT, "docs/snapshots.md"), "utf8");
  const rbac = /^```yaml\n(apiVersion.*?)^```$/ms.exec(docs)[1];
  const script = `kubectl apply -f a.yaml -f rbac.yaml; kubectl apply --server-side --field-manager=ci -f shared.yaml
    kubectl apply --server-side --field-manager=helm --force-conflicts -f shared.yaml
    kubectl scale deploy/web --replicas=3; kubectl create namespace crowd; kubectl create serviceaccount named
    kubectl create role named --verb=get --resource=configmaps --resource-name=web
    kubectl create rolebinding named --role=named --serviceaccount=default:named`;
  const shared = joinDocuments(configMap("{mode: planted-mode}"), secret("applied", "stringData: {key: planted-text}"));
  await shell(server, createFolder({ "a.yaml": APP, "rbac.yaml": rbac, "shared.yaml": shared }), script);
  await Promise.all(
    Array.from({ length: 260 }, (_, index) =>
      server.api.request("POST", "/api/v1/namespaces/crowd/configmaps", {
        body: { metadata: { name: `c${index}` }, data: { a: "b" } },
      }),
    ),
  );
});

test("by default it records the declared objects that exist, and only the time differs between exports", () => {
  const manifests = joinDocuments(APP, configMap("{}", "{name: new}"));
  const [first, second] = [exportOf(manifests), exportOf(manifests)];
  expect(objectsIn(first.folder)).toEqual([
    "ConfigMap/default/web",
    "Deployment.apps/default/web",
    "Secret/default/encoded",
    "Secret/default/plain",
  ]);
  expect(first.stderr).toMatch(/Read 3 of 3 lists[^]*Recorded 4 objects/);
  const timeless = ({ text }) => text.replace(/^"takenAt".*\n/m, "");
  expect(timeless(second)).toBe(timeless(first));
});

test("--all pages through the namespaces given, with get and list alone", () => {
  const logged = audit.requests().length;
  const { folder } = exportOf("", "--all", "--namespace", "crowd");
  const requests = audit.requests().slice(logged);
  expect(new Set(requests.map(({ verb }) => verb))).toEqual(new Set(["get", "list"]));
  expect(requests.filter(({ requestURI }) => requestURI.includes("crowd/configmaps?"))).toHaveLength(2);
  expect(objectsIn(folder).filter((identity) => identity.startsWith("ConfigMap/"))).toHaveLength(260);
});

test("the file holds no value in clear, and nothing that depends on a Secret's", () => {
  const { text } = exportOf("", "--all", "--namespace", "default");
  const values = ["planted-data", "planted-text"].flatMap((value) => [value, btoa(value), JSON.stringify(btoa(value))]);
  const digests = values.flatMap((value) =>
    ["md5", "sha1", "sha256"].flatMap((algorithm) =>
      ["hex", "base64url"].map((encoding) => createHash(algorithm).update(value).digest(encoding).slice(0, 10)),
    ),
  );
  for (const trace of ["planted", btoa("planted").slice(0, 8), "last-applied", ...digests])
    expect(text).not.toContain(trace);
  const marks = Array.from(text.matchAll(/"f:(?:key|copy|data-hash|checksum\/secret)":("[^"]*")/g), ([, mark]) => mark);
  // `stringData` is owned, but never stored.
  expect(marks.sort()).toEqual(['"-"', ...Array(11).fill('"?"')]);
});

test("the documented role reads all but Secrets, which are listed and reported as not checked", async () => {
  const folder = createFolder({ "a.yaml": APP });
  const kubeconfig = await kubeconfigOf("ssa-lint-snapshot");
  const result = runCli(folder, ["snapshot", "--kubeconfig", kubeconfig]);
  expect(result).toMatchObject({ status: 0, stderr: expect.stringContaining("Not allowed to read Secret.") });
  expect(objectsIn(folder)).toEqual(["ConfigMap/default/web", "Deployment.apps/default/web"]);
  const report = await lintIn(folder, { snapshot: FILE });
  expect(report.snapshot).toMatchObject({ checked: 4, covered: 2, unreadable: ["Secret"] });
  expect(summariesOf(report)).toEqual(["notice not-checked"]);
  const rights = await shell(server, folder, `kubectl --kubeconfig ${kubeconfig} auth can-i --list --no-headers`);
  expect(rights.split("\n").filter((line) => !/^$|^selfsubject|\[get( list)?\]\s*$/.test(line))).toEqual([]);
});

test("get on named objects will do, and a failed export leaves the old file whole", async () => {
  const folder = createFolder({ "a.yaml": configMap("{}") });
  const args = ["snapshot", "--kubeconfig", await kubeconfigOf("named")];
  expect(runCli(folder, args).status).toBe(0);
  expect(objectsIn(folder)).toEqual(["ConfigMap/default/web"]);
  const old = folder.read(FILE);
  folder.write({ "a.yaml": withContainer() });
  expect(runCli(folder, args)).toMatchObject({ status: 2, stderr: expect.stringContaining("does not allow any") });
  expect(folder.read(FILE)).toBe(old);
  expect(fs.readdirSync(folder.root).sort()).toEqual(["a.yaml", FILE]);
});

test("owners shows the same from a cluster and from a snapshot, and no value", () => {
  const { folder } = exportOf(APP);
  const { stdout } = run(folder, "owners", "deploy/web");
  expect(stdout).toContain("kubectl (Update, through scale)\n  .spec.replicas\n");
  expect(stdout).not.toContain("planted");
  expect(runCli(folder, ["owners", "deployments.apps", "web", "--snapshot", FILE]).stdout).toBe(stdout);
  expect(runCli(folder, ["owners", "cm/web", "--snapshot", FILE]).stdout).toContain(
    "ci (Apply)\n  .data.mode  (shared with helm)\n",
  );
  const { managers } = JSON.parse(run(folder, "owners", "cm/web", "--format", "json").stdout);
  expect(managers[0]).toEqual({ name: "ci", operation: "Apply", fields: [".data.mode"] });
});

test.each([
  [["owners", "cm/c1"], "Name another with --namespace"],
  [["owners", "deploymnet/web"], 'Did you mean "deployment"?'],
  [["owners", "cm/web", "-n", "a/b"], '"a/b" is not the name of a namespace'],
  [["owners", "web"], "name one object"],
  [["snapshot"], "no Kubernetes object here"],
  [["snapshot", "--all", "-n", "a/b"], "not the name of a namespace"],
])("%j fails, and says why", (args, reason) => {
  expect(run(createFolder(), ...args)).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(reason) });
});
