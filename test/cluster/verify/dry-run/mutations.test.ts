// Valid objects are damaged in every way at every place, and the server says whether the static check is right.
import { beforeAll, expect, test } from "@jest/globals";
import { parse } from "yaml";
import { APPLY_PATCH } from "../../../../src/cluster/api.js";
import { childrenOf, isMapping, valueAt, without, withValue } from "../../../../src/manifest/value.js";
import { messageIn } from "../../../../src/verify/dry-run/status-causes.js";
import { lintIn } from "../../../support/cli.js";
import { useControlPlane } from "../../../support/cluster.js";
import { widgets } from "../../../support/objects.js";
import { createFolder } from "../../../support/repo.js";

const server = useControlPlane({ controllers: false });

const CRD = widgets(
  parse(`
    properties:
      size: {type: integer}
      ratio: {type: number}
      shade: {type: string, default: dark}
      note: {type: string, nullable: true}
      port: {x-kubernetes-int-or-string: true}
      free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: object, properties: {flag: {type: boolean}}}}}
      empty: {type: object}
      limits: {type: object, additionalProperties: {type: string}}
      tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
      steps: {type: array, items: {type: string}}
      routes:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [host, scheme]
        items: {type: object, required: [host], properties: {host: {type: string}, scheme: {type: string, default: http}}}`),
);

const VALID = parse(`
  /apis/apps/v1/namespaces/default/deployments:
    apiVersion: apps/v1
    kind: Deployment
    metadata: {labels: {team: a}, finalizers: [example.com/a]}
    spec:
      paused: true
      strategy: {rollingUpdate: {maxSurge: 1}}
      selector: {matchLabels: {app: a}}
      template:
        metadata: {labels: {app: a}}
        spec:
          imagePullSecrets: [{name: a}]
          hostAliases: [{ip: 10.0.0.1, hostnames: [a]}]
          tolerations: [{key: a}]
          volumes: [{name: a, emptyDir: {}}]
          containers:
            - name: a
              image: a
              args: [a]
              env: [{name: A, value: a}]
              ports: [{containerPort: 80}]
              volumeMounts: [{name: a, mountPath: /a}]
              resources: {limits: {cpu: 1}}
  /api/v1/namespaces/default/services:
    {apiVersion: v1, kind: Service, metadata: {}, spec: {ports: [{port: 80, targetPort: http}]}, status: {loadBalancer: {}}}
  /api/v1/namespaces/default/secrets:
    {apiVersion: v1, kind: Secret, metadata: {}, data: {first: YQ==}, stringData: {second: a}}
  /api/v1/namespaces/default/serviceaccounts:
    {apiVersion: v1, kind: ServiceAccount, metadata: {}, secrets: [{name: a}], imagePullSecrets: [{name: a}]}
  /apis/example.com/v1/namespaces/default/widgets:
    apiVersion: example.com/v1
    kind: Widget
    metadata: {labels: {team: a}}
    spec:
      {size: 1, ratio: 0.5, shade: a, note: a, port: 1, free: {other: a, known: {flag: true}}, empty: {}, limits: {cpu: a},
       tags: [a], steps: [a], routes: [{host: a, scheme: http}]}`);

const pathsIn = (value, path = []) =>
  childrenOf(value).flatMap(([step, child]) => [[...path, step], ...pathsIn(child, [...path, step])]);

function damage(body, path) {
  const [value, key] = [valueAt(body, path), path.at(-1)];
  const others = [null, true, 7, 1.5, "8080", ["a"], { extra: "a" }].map((other) => [
    other,
    withValue(body, path, other),
  ]);
  if (Array.isArray(value)) others.push(["a repeat", withValue(body, path, [...value, ...value])]);
  if (isMapping(value)) others.push(["a null stranger", withValue(body, [...path, "stranger"], null)]);
  if (typeof key === "string")
    others.push(["a slip", withValue(without(body, path), [...path.slice(0, -1), `${key}x`], value)]);
  return others.map(([how, mutant]) => ({ title: `${body.kind} ${path.join(".")}: ${JSON.stringify(how)}`, mutant }));
}

const MUTANTS = Object.entries(VALID)
  .flatMap(([collection, body]) =>
    pathsIn(body)
      .filter((path) => path.length > 1 || !["apiVersion", "kind", "metadata"].includes(String(path[0])))
      .flatMap((path) => damage(body, path).map((each) => ({ ...each, collection }))),
  )
  .map(({ mutant, ...rest }, index) => {
    const name = `m${index}`;
    return { ...rest, name, body: withValue(mutant, ["metadata", "name"], name) };
  });

const layOut = () =>
  createFolder({
    "crd.yaml": CRD,
    ...Object.fromEntries(MUTANTS.map(({ name, body }) => [`all/${name}.json`, JSON.stringify(body)])),
  });

async function severitiesIn(folder, applier) {
  const { findings } = await lintIn(folder, { applier });
  return (name) => findings.filter(({ file }) => file === `all/${name}.json`).map(({ severity }) => severity);
}

beforeAll(async () => {
  await server.kubectl(["apply", "-f", "-"], CRD);
  await server.kubectl(["wait", "--for=condition=Established", "crd/widgets.example.com"]);
});

const ABOUT_SCHEMA = /failed to create typed|must be of type|cannot unmarshal|unknown field/;

test("server-side apply refuses what is called an error, and each schema error is reported", async () => {
  const severitiesOf = await severitiesIn(layOut(), "kubectl-ssa");
  const disagreements = [];
  for (const { title, name, collection, body } of MUTANTS) {
    const query = { fieldManager: "test", dryRun: "All", fieldValidation: "Strict" };
    const response = await server.api.request("PATCH", `${collection}/${name}`, {
      body,
      query,
      contentType: APPLY_PATCH,
    });
    const isReported = severitiesOf(name).some((severity) => severity !== "notice");
    if (response.ok && isReported) disagreements.push(`${title} is accepted`);
    if (!response.ok && !isReported && ABOUT_SCHEMA.test(messageIn(response)))
      disagreements.push(`${title} is missed: ${messageIn(response)}`);
  }
  expect(disagreements).toEqual([]);
});

test("client-side apply refuses what is called an error", async () => {
  const folder = layOut();
  const severitiesOf = await severitiesIn(folder, "kubectl-client");
  const blamed = MUTANTS.filter(({ name }) => severitiesOf(name).includes("error"));
  const files = blamed.map(({ name }) => `--filename=${folder.path(`all/${name}.json`)}`);
  const { stdout } = await server.kubectl(["apply", "--dry-run=server", "--output=name", ...files]);
  expect(blamed).not.toHaveLength(0);
  expect(blamed.filter(({ name }) => stdout.includes(`/${name}\n`)).map(({ title }) => title)).toEqual([]);
});
