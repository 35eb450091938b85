import fs from "node:fs";
import path from "node:path";
import { afterEach, beforeAll, beforeEach, describe, expect, test } from "@jest/globals";
import { APPLY_PATCH } from "../../../src/cluster/api.js";
import { freePorts } from "../../../src/cluster/ports.js";
import { SetupError } from "../../../src/errors.js";
import { createAuditLog } from "../../support/audit-log.js";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { deployment } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";
import { execPlugin, kubeconfigFor, Machine } from "./support/machine.js";

const CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";
const audit = createAuditLog({ users: ["admin"] });
const server = useControlPlane({ controllers: false, apiServerArgs: audit.apiServerArgs });

let machine: Machine;
beforeEach(() => void (machine = new Machine(["kubectl"])));
afterEach(() => expect(machine.leftovers()).toEqual([]));

const token = () => (server.connection as { token: string }).token;

function kubeconfig(user: object = { token: token() }, url = (server.connection as { url: string }).url) {
  const authority = Buffer.from((server.connection as { ca: string }).ca).toString("base64");
  return createFolder({ config: kubeconfigFor({ server: url, "certificate-authority-data": authority }, user) }).path(
    "config",
  );
}

async function apply(object: object | string) {
  const input = typeof object === "string" ? object : JSON.stringify(object);
  const args = ["apply", "--server-side", "--field-manager=operator", "-f", "-"];
  expect(await server.kubectl(args, input)).toMatchObject({ status: 0 });
}

describe("connecting", () => {
  test("a credential plugin logs in, with the user's environment", async () => {
    const status = "{ token: process.env.CLOUD_LOGIN }";
    machine.withScript(
      "login",
      `console.log(JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status: ${status} }))`,
    );
    Object.assign(machine.env, {
      CLOUD_LOGIN: token(),
      KUBECONFIG: path.relative(process.cwd(), kubeconfig(execPlugin("login"))),
    });

    const cluster = await machine.open({ target: "cluster", context: "staging" });
    const modes = fs.readdirSync(machine.temp).map((name) => fs.statSync(path.join(machine.temp, name)).mode & 0o777);
    await cluster.stop();

    expect(cluster).toMatchObject({ isThrowaway: false, version: expect.stringMatching(/^v1\.34\./) });
    expect(modes).toEqual([0o700]);
    expect(machine.progress).toEqual(["Connecting to the context staging, where nothing will be written"]);
  });

  const failures: [string, () => Promise<object> | object, RegExp][] = [
    ["an unknown context", () => ({ kubeconfig: kubeconfig(), context: "stagin" }), /cannot locate context stagin/],
    ["a missing kubeconfig", () => ({ kubeconfig: machine.home.path("absent") }), /no kubeconfig at .*absent/],
    ["no kubeconfig", () => ({}), /no kubeconfig has a current context/],
    ["a context with no server", () => ({ kubeconfig: kubeconfig({}, "") }), /names no server/],
    ["a wrong token", () => ({ kubeconfig: kubeconfig({ token: "wrong" }) }), /does not accept.*401 Unauthorized/],
    ["a missing plugin", () => ({ kubeconfig: kubeconfig(execPlugin("absent")) }), /executable absent not found/],
    ["missing kubectl", () => ({ env: {} }), /Cannot find kubectl/],
    [
      "a plugin that fails",
      () => {
        machine.withScript("login", 'console.error("Your session has expired."); process.exit(1)');
        return { kubeconfig: kubeconfig(execPlugin("login")) };
      },
      /Your session has expired/,
    ],
    [
      "a server that is down",
      async () => ({ kubeconfig: kubeconfig(undefined, `https://127.0.0.1:${(await freePorts()).apiServer}`) }),
      /Cannot reach the cluster.*connection refused/,
    ],
  ];

  test.each(failures)("%s is an error that names the cause", async (_, options, message) => {
    const opening = machine.open({ target: "cluster", ...(await options()) });
    await expect(opening).rejects.toThrow(SetupError);
    await expect(opening).rejects.toThrow(message);
  });
});

test("the client sends reads and dry runs, and nothing else", async () => {
  const cluster = await machine.open({ target: "cluster", kubeconfig: kubeconfig() });
  const logged = audit.requests().length;
  const body = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "draft" } };
  const query = { dryRun: "All", fieldManager: "test" };
  const draft = `${CONFIG_MAPS}/draft`;
  const refusals = await Promise.allSettled([
    ...(["POST", "PUT", "PATCH", "DELETE"] as const).map((method) => cluster.api.request(method, draft, { body })),
    cluster.api.request("POST", CONFIG_MAPS, { body, query: { dryRun: "" } }),
    cluster.api.request("POST", `${CONFIG_MAPS}?x=`, { body, query }),
    cluster.api.request("DELETE", draft, { body: {}, query }),
    cluster.api.request("POST", "/api/v1/namespaces/default/pods/web/exec", { query }),
    cluster.api.request("GET", "/api/v1/namespaces/default/services/web/proxy"),
  ]);
  const dryRun = await cluster.api.request("PATCH", draft, { body, query, contentType: APPLY_PATCH });
  const read = await cluster.api.request("GET", draft);
  await cluster.stop();

  for (const refusal of refusals)
    expect(refusal).toMatchObject({ reason: { message: expect.stringContaining("not a dry run") } });
  expect([dryRun.status, read.status]).toEqual([201, 404]);
  const received = audit.requests().slice(logged);
  expect(received.filter(({ verb }) => verb !== "get").map(({ requestURI }) => requestURI)).toEqual([
    `${draft}?dryRun=All&fieldManager=test`,
  ]);
});

describe("the least RBAC, as docs/clusters.md gives it", () => {
  const GROUP = "rbac.authorization.k8s.io";
  let users = 0;

  /** A new user each time, since a change to a role takes a moment to count. */
  async function userWith(apiGroup: string, resource: string, verbs: string[]) {
    const name = `user-${++users}`;
    const head = { apiVersion: `${GROUP}/v1`, metadata: { name } };
    await apply({ ...head, kind: "ClusterRole", rules: [{ apiGroups: [apiGroup], resources: [resource], verbs }] });
    await apply({
      ...head,
      kind: "ClusterRoleBinding",
      roleRef: { apiGroup: GROUP, kind: "ClusterRole", name },
      subjects: [{ kind: "User", name }],
    });
    return name;
  }

  async function dryRun(manifests: string, as: string, applier = "kubectl-ssa") {
    const request = {
      target: "cluster",
      kubeconfig: kubeconfig({ token: token(), as }),
      parentFolder: machine.temp,
    } as const;
    return lintIn(createFolder({ "all.yaml": manifests }), {
      env: machine.env,
      applier: applier as "flux",
      dryRun: request,
    });
  }

  async function expectLeast(verbs: string[], attempt: (verbs: string[]) => Promise<unknown>) {
    await expect(attempt(verbs)).resolves.toMatchObject({ summary: { errors: 0, notChecked: 0 } });
    for (const verb of verbs) {
      await expect(attempt(verbs.filter((other) => other !== verb))).rejects.toThrow("does not allow a dry run");
    }
  }

  beforeAll(() => apply(deployment({ name: "existing" })));

  test.each([
    ["kubectl-ssa", "existing", ["patch"]],
    ["kubectl-ssa", "new", ["patch", "create"]],
    ["flux", "existing", ["get", "patch"]],
    ["flux", "new", ["get", "patch", "create"]],
    ["kubectl-client", "existing", ["get", "update"]],
    ["kubectl-client", "new", ["get", "create"]],
    ["replace", "existing", ["get", "update"]],
    ["create", "new", ["create"]],
  ])("%s, of an object that is %s, needs %j", (applier, name, verbs) =>
    expectLeast(verbs, async (given) =>
      dryRun(deployment({ name }), await userWith("apps", "deployments", ["watch", ...given]), applier),
    ),
  );

  test.each([
    ["escalate", { kind: "ClusterRole", rules: [{ apiGroups: [""], resources: ["secrets"], verbs: ["get"] }] }],
    ["bind", { kind: "ClusterRoleBinding", roleRef: { apiGroup: GROUP, kind: "ClusterRole", name: "cluster-admin" } }],
  ])("granting rights that the user lacks needs %s", (verb, object) => {
    const manifest = JSON.stringify({ apiVersion: `${GROUP}/v1`, metadata: { name: "grant" }, ...object });
    return expectLeast([verb], async (given) =>
      dryRun(manifest, await userWith(GROUP, "*", ["patch", "create", ...given])),
    );
  });
});
