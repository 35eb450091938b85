import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { afterAll, afterEach, describe, expect, test } from "@jest/globals";
import { type ControlPlaneOptions, startControlPlane } from "../../../src/cluster/control-plane.js";
import { SetupError } from "../../../src/errors.js";
import { controlPlaneBinaries, eventually, useControlPlane } from "../../support/cluster.js";

describe("a running control plane", () => {
  const cluster = useControlPlane();
  const apply = (object: object) => cluster.kubectl(["apply", "--server-side", "-f", "-"], JSON.stringify(object));

  test("lets an autoscaler take the replicas, so that the second apply conflicts", async () => {
    const labels = { app: "web" };
    const target = { apiVersion: "apps/v1", kind: "Deployment" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "web", image: "web" }] } };
    const spec = { replicas: 1, selector: { matchLabels: labels }, template };
    const deployment = { ...target, metadata: { name: "web" }, spec };
    expect(await apply(deployment)).toMatchObject({ status: 0 });
    await apply({
      apiVersion: "autoscaling/v2",
      kind: "HorizontalPodAutoscaler",
      metadata: { name: "web" },
      spec: { minReplicas: 3, maxReplicas: 5, scaleTargetRef: { ...target, name: "web" } },
    });

    await eventually(async () => {
      const { body } = await cluster.api.request("GET", "/apis/apps/v1/namespaces/default/deployments/web");
      expect(body).toMatchObject({ spec: { replicas: 3 } });
    });

    expect(await apply(deployment)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('conflict with "kube-controller-manager" with subresource "scale"'),
    });
    expect((await cluster.api.request("GET", "/api/v1/pods")).body).toMatchObject({ items: [] });
  });

  test("finishes deleting a namespace", async () => {
    await cluster.kubectl(["create", "namespace", "short-lived"]);
    expect(await cluster.kubectl(["delete", "namespace", "short-lived"])).toMatchObject({ status: 0 });
  });
});

describe("nothing is left behind", () => {
  const parentFolder = mkdtempSync(path.join(tmpdir(), "control-plane-"));
  const binaries = controlPlaneBinaries();
  const start = (options: Partial<ControlPlaneOptions> = {}) =>
    startControlPlane({ binaries, parentFolder, ...options });
  const processes = () =>
    execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" })
      .split("\n")
      .filter((command) => command.includes(parentFolder));

  afterEach(() => {
    expect(processes()).toEqual([]);
    expect(readdirSync(parentFolder)).toEqual([]);
  });
  afterAll(() => rmSync(parentFolder, { recursive: true }));

  test("by stop(), called twice", async () => {
    const controlPlane = await start();
    const running = processes();
    await controlPlane.stop();
    await controlPlane.stop();
    expect(running).toHaveLength(3);
  });

  test("by a process that dies at the start, whose log is shown", async () => {
    const starting = start({ apiServerArgs: ["--no-such-flag"] });
    await expect(starting).rejects.toThrow(SetupError);
    await expect(starting).rejects.toThrow(/^kube-apiserver exited with status 1\..*unknown flag: --no-such-flag/s);
  });

  test("by a binary that is not there", async () => {
    const starting = start({ binaries: { ...binaries, apiServer: path.join(parentFolder, "absent") } });
    await expect(starting).rejects.toThrow(/^kube-apiserver could not be run .*ENOENT/);
  });

  test("by a start that runs out of time", async () => {
    await expect(start({ readyTimeoutMs: 0 })).rejects.toThrow("was not ready after 0 s");
  });

  test("by a start that is cancelled", async () => {
    const controller = new AbortController();
    const starting = start({ signal: controller.signal });
    await eventually(() => expect(processes()).not.toEqual([]));
    controller.abort(new Error("cancelled"));
    await expect(starting).rejects.toBe(controller.signal.reason);
  });
});
