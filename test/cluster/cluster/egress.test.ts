import { expect, test } from "@jest/globals";
import { describeResponse } from "../../../src/cluster/api.js";
import { eventually, useControlPlane } from "../../support/cluster.js";
import { useListener } from "../../support/listener.js";

const cluster = useControlPlane({ controllers: false });
const BLOCKED = "egress-is-blocked";

const { calls, port, clientConfig } = useListener();

async function create(collection: string, body: object) {
  expect(await cluster.api.request("POST", collection, { body })).toMatchObject({ status: 201 });
}

test.each(["mutating", "validating"])("a %s webhook is not called, and blocks nothing", async (type) => {
  const webhook = {
    name: "listener.example.com",
    clientConfig: clientConfig(),
    rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["configmaps"] }],
    failurePolicy: "Fail",
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  await create(`/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations`, {
    metadata: { name: "listener" },
    webhooks: [webhook],
  });

  expect(await cluster.kubectl(["create", "configmap", type])).toMatchObject({ status: 0 });
  expect(calls()).toBe(0);
});

test("a conversion webhook is not reached", async () => {
  const schema = { openAPIV3Schema: { type: "object" } };
  await create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Cluster",
      names: { kind: "Widget", plural: "widgets" },
      versions: ["v1", "v2"].map((name) => ({ name, served: true, storage: name === "v1", schema })),
      conversion: { strategy: "Webhook", webhook: { clientConfig: clientConfig(), conversionReviewVersions: ["v1"] } },
    },
  });

  await eventually(async () => {
    const body = { apiVersion: "example.com/v2", kind: "Widget", metadata: { name: "converted" } };
    const response = await cluster.api.request("POST", "/apis/example.com/v2/widgets", { body });
    expect(describeResponse(response)).toContain(BLOCKED);
  });
  expect(calls()).toBe(0);
});

test("an APIService is not reached", async () => {
  const apiServices = "/apis/apiregistration.k8s.io/v1/apiservices";
  await create("/api/v1/namespaces/default/services", {
    metadata: { name: "listener" },
    spec: { type: "ExternalName", externalName: "localhost" },
  });
  await create(apiServices, {
    metadata: { name: "v1.listener.example.com" },
    spec: {
      group: "listener.example.com",
      version: "v1",
      groupPriorityMinimum: 100,
      versionPriority: 100,
      service: { namespace: "default", name: "listener", port: port() },
    },
  });

  await eventually(async () => {
    const { body } = await cluster.api.request("GET", `${apiServices}/v1.listener.example.com`);
    expect(body).toMatchObject({ status: { conditions: [{ message: expect.stringContaining(BLOCKED) }] } });
  });
  expect(calls()).toBe(0);
});
