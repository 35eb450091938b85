import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { askerFor, compare } from "../../../scripts/refusals/compare.js";
import { useControlPlane } from "../../support/cluster.js";
import { createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

const EDITS = parse(fs.readFileSync(new URL("../../fixtures/refused-edits.yaml", import.meta.url), "utf8"));

const labels = { app: "web" };
const podWith = (container = {}) => ({
  containers: [{ name: "main", image: "web:1", ...container }],
  volumes: [{ name: "data", emptyDir: {} }],
});
const workloadWith = (pod) => ({ selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } });
const job = { template: { spec: { ...podWith(), restartPolicy: "OnFailure" } } };
const versionsWith = (spec) => [
  { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object", properties: { spec } } } },
];

const KINDS = {
  Deployment: ["apps/v1", workloadWith(podWith())],
  DaemonSet: ["apps/v1", workloadWith(podWith())],
  Job: ["batch/v1", job],
  CronJob: ["batch/v1", { schedule: "@daily", jobTemplate: { spec: job } }],
  Service: ["v1", { selector: labels, ports: [{ port: 80 }] }],
  Ingress: ["networking.k8s.io/v1"],
  IngressClass: ["networking.k8s.io/v1"],
  HorizontalPodAutoscaler: [
    "autoscaling/v2",
    { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 3 },
  ],
  CustomResourceDefinition: [
    "apiextensions.k8s.io/v1",
    {
      group: "example.com",
      scope: "Cluster",
      names: { kind: "Widget", plural: "widgets" },
      versions: versionsWith({ type: "object" }),
    },
  ],
};

function objectOf(key, fields) {
  if (key === "container") return objectOf("pod", podWith(fields));
  if (key === "pod") return objectOf("Deployment", workloadWith({ ...podWith(), ...fields }));
  if (key === "property") return objectOf("CustomResourceDefinition", { versions: versionsWith(fields) });
  const [apiVersion, spec] = KINDS[key] ?? ["v1"];
  const name = spec?.group ? "widgets.example.com" : "web";
  return { apiVersion, kind: key, metadata: { name }, spec: { ...spec, ...fields } };
}

test.each([
  ["refused", ["error"]],
  ["accepted", []],
])("the server and the offline check agree on what is %s", async (verdict, severities) => {
  const mutants = EDITS[verdict].map((edit) => ({
    body: objectOf(...Object.entries(edit)[0]),
    edit: JSON.stringify(edit),
  }));
  const results = await compare(mutants, await askerFor(server.api), createFolder({}).root);
  expect(results.map((each) => [each.edit, each.verdict, each.findings.map(({ severity }) => severity)])).toEqual(
    mutants.map(({ edit }) => [edit, verdict, severities]),
  );
});
