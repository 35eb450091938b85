import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { describe, expect, test } from "@jest/globals";
import { ApiClient, APPLY_PATCH } from "../../../src/cluster/api.js";
import { discoverResources, findResource, objectPath } from "../../../src/cluster/discovery.js";
import { SetupError } from "../../../src/errors.js";
import { eventually, useControlPlane } from "../../support/cluster.js";

const cluster = useControlPlane({ controllers: false });
const CONFIG_MAPS = "/api/v1/namespaces/default/configmaps";
const ENDLESS = { query: { watch: "true" } };

describe("the client", () => {
  test("returns a conflict as an answer", async () => {
    const apply = (fieldManager: string) =>
      cluster.api.request("PATCH", `${CONFIG_MAPS}/shared`, {
        contentType: APPLY_PATCH,
        query: { fieldManager, force: undefined },
        body: { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "shared" }, data: { owner: fieldManager } },
      });
    expect(await apply("first")).toMatchObject({ status: 201, ok: true, body: { data: { owner: "first" } } });
    expect(await apply("second")).toMatchObject({
      status: 409,
      ok: false,
      body: { details: { causes: [{ field: ".data.owner" }] } },
    });
  });

  test("sends the body of a delete", async () => {
    await cluster.api.request("POST", CONFIG_MAPS, { body: { metadata: { name: "kept" } } });
    expect((await cluster.api.request("DELETE", `${CONFIG_MAPS}/kept`, { body: { dryRun: ["All"] } })).ok).toBe(true);
    expect((await cluster.api.request("GET", `${CONFIG_MAPS}/kept`)).status).toBe(200);
  });

  test("queues requests beyond its concurrency, and gives up on one that never ends", async () => {
    const api = new ApiClient(cluster.connection, { concurrency: 1 });
    const endings: unknown[] = [];
    await Promise.all([
      api.request("GET", CONFIG_MAPS, { ...ENDLESS, timeoutMs: 200 }).catch((error) => endings.push(error)),
      api.request("GET", "/livez").then(({ body }) => endings.push(body)),
    ]);
    api.close();
    expect(endings).toEqual([expect.any(SetupError), "ok"]);
    expect(String(endings[0])).toContain("timed out after 200 ms");
  });

  test("rejects with the reason of a cancellation", async () => {
    const controller = new AbortController();
    const watching = cluster.api.request("GET", CONFIG_MAPS, { ...ENDLESS, signal: controller.signal });
    await cluster.api.request("GET", "/livez");
    controller.abort(new Error("cancelled"));
    await expect(watching).rejects.toBe(controller.signal.reason);
  });

  test("refuses a server that its authority did not sign", async () => {
    const api = new ApiClient({ ...cluster.connection, ca: "" });
    await expect(api.request("GET", "/livez")).rejects.toThrow(/certificate/);
  });

  test("reaches the server through kubectl proxy's socket", async () => {
    const socketPath = path.join(path.dirname(cluster.kubeconfig), "proxy.sock");
    const args = ["proxy", `--kubeconfig=${cluster.kubeconfig}`, `--unix-socket=${socketPath}`];
    const proxy = spawn("kubectl", args, { stdio: "ignore" });
    const closed = once(proxy, "close");
    const api = new ApiClient({ socketPath });
    try {
      expect(findResource(await eventually(() => discoverResources(api)), "v1", "Pod")?.plural).toBe("pods");
    } finally {
      api.close();
      proxy.kill();
      await closed;
    }
  });
});

describe("discovery", () => {
  const resource = async (apiVersion: string, kind: string) =>
    findResource(await discoverResources(cluster.api), apiVersion, kind)!;

  test("describes a resource and its paths", async () => {
    const deployments = await resource("apps/v1", "Deployment");
    expect(deployments).toEqual({
      group: "apps",
      version: "v1",
      kind: "Deployment",
      shortNames: ["deploy"],
      plural: "deployments",
      namespaced: true,
      verbs: expect.arrayContaining(["create", "patch"]),
      subresources: ["scale", "status"],
    });
    expect(objectPath(deployments, { name: "web" }, "scale")).toBe(
      "/apis/apps/v1/namespaces/default/deployments/web/scale",
    );
  });

  test("addresses a name that needs encoding", async () => {
    const name = "team: a?b#é";
    const roles = await resource("rbac.authorization.k8s.io/v1", "ClusterRole");
    const rolePath = objectPath(roles, { name, namespace: "ignored" });
    const response = await cluster.api.request("PUT", rolePath, { body: { metadata: { name } } });
    expect(response).toMatchObject({ status: 201, body: { metadata: { name } } });
  });

  test.each(["..", "web/proxy", "web%2Fproxy"])("gives no path for the name or namespace %s", async (name) => {
    const services = await resource("v1", "Service");
    expect(() => objectPath(services, { name })).toThrow(RangeError);
    expect(() => objectPath(services, { name: "web", namespace: name })).toThrow(RangeError);
  });
});
