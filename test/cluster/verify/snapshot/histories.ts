// Random objects and random things to do to them. Values come from small pools, so that managers often agree and conflict.
import fc from "fast-check";

const some = <T>(fields: { [Key in keyof T]: fc.Arbitrary<T[Key]> }, requiredKeys: (keyof T)[] = []) =>
  fc.record(fields, { requiredKeys, noNullPrototype: true });
const oneOf = fc.constantFrom;
const keyed = <T>(item: fc.Arbitrary<T>, selector: (item: T) => unknown, minLength = 0) =>
  fc.uniqueArray(item, { selector, minLength, maxLength: 2 });
const orNull = <T>(value: fc.Arbitrary<T>) => fc.option(value, { freq: 12 });

const word = oneOf("a", "b");
const labels = some({ tier: word, "example.com/team": oneOf("x", "y", "") });
const metadata = some({
  labels: orNull(labels),
  annotations: some({ note: word }),
  finalizers: fc.subarray(["example.com/one", "example.com/two"]),
});
const protocol = oneOf("TCP", "UDP");

const container = some(
  {
    name: oneOf("main", "side"),
    image: oneOf("web:1", "web:2"),
    args: orNull(oneOf([], ["-v"], ["-v", "-x"])),
    env: keyed(some({ name: oneOf("A", "B"), value: oneOf("1", "2", "") }, ["name"]), ({ name }) => name),
    ports: keyed(
      some({ containerPort: oneOf(53, 80), protocol, hostIP: oneOf("127.0.0.1", "127.0.0.2") }, ["containerPort"]),
      (port) => `${port.containerPort}${port.protocol ?? "TCP"}`,
    ),
    resources: orNull(some({ limits: some({ cpu: oneOf("500m", "0.5", "1") }) })),
    stdin: fc.boolean(),
  },
  ["name", "image"],
);

const deployment = some(
  {
    metadata,
    spec: some(
      {
        replicas: orNull(oneOf(1, 2, 3)),
        minReadySeconds: oneOf(0, 5),
        selector: fc.constant({ matchLabels: { app: "web" } }),
        template: some(
          {
            metadata: fc.constant({ labels: { app: "web" } }),
            spec: some(
              {
                containers: keyed(container, ({ name }) => name, 1),
                nodeSelector: some({ pool: word, zone: word }),
                imagePullSecrets: keyed(some({ name: word }, ["name"]), ({ name }) => name),
                tolerations: oneOf([{ key: "a", operator: "Exists" }], [{ key: "b", operator: "Exists" }]),
              },
              ["containers"],
            ),
          },
          ["metadata", "spec"],
        ),
      },
      ["selector", "template"],
    ),
  },
  ["spec"],
);

const servicePort = some({ port: oneOf(53, 80), protocol, targetPort: oneOf<number | string>(8080, "http") }, [
  "port",
]).map((port) => ({
  ...port,
  name: `${port.protocol ?? "TCP"}-${port.port}`.toLowerCase(),
}));
const service = some(
  {
    metadata,
    spec: some({ ports: keyed(servicePort, ({ name }) => name, 1), selector: some({ app: word, track: word }) }, [
      "ports",
    ]),
  },
  ["spec"],
);
const configMap = some({ metadata, data: orNull(some({ mode: word, "a.b": word, empty: oneOf("", "x") })) });
const role = some({
  metadata,
  rules: orNull(fc.subarray(["get", "list"].map((verb) => ({ apiGroups: [""], resources: ["pods"], verbs: [verb] })))),
});

const widget = some({
  metadata,
  spec: some({
    replicas: oneOf(1, 2, 3),
    size: word,
    ratio: oneOf(0.5, 1),
    tags: fc.subarray(["x", "y", "z"]),
    steps: fc.subarray(["first", "second"]),
    match: some({ p: word, q: word }),
    options: some({ p: word, q: word }),
    listeners: keyed(
      some({ port: oneOf(53, 80), protocol, host: word }, ["port"]),
      (item) => `${item.port}${item.protocol ?? "TCP"}`,
    ),
    extra: some({ deep: some({ on: fc.boolean() }), list: oneOf([1], [1, 2]) }),
  }),
});

const text = { type: "string" };
export const WIDGETS = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        subresources: { scale: { specReplicasPath: ".spec.replicas", statusReplicasPath: ".status.replicas" } },
        schema: {
          openAPIV3Schema: {
            type: "object",
            properties: {
              spec: {
                type: "object",
                properties: {
                  replicas: { type: "integer" },
                  size: { ...text, default: "a" },
                  ratio: { type: "number" },
                  tags: { type: "array", items: text, "x-kubernetes-list-type": "set" },
                  steps: { type: "array", items: text },
                  match: { type: "object", additionalProperties: text, "x-kubernetes-map-type": "atomic" },
                  options: { type: "object", additionalProperties: text },
                  listeners: {
                    type: "array",
                    "x-kubernetes-list-type": "map",
                    "x-kubernetes-list-map-keys": ["port", "protocol"],
                    items: {
                      type: "object",
                      required: ["port"],
                      properties: { port: { type: "integer" }, protocol: { ...text, default: "TCP" }, host: text },
                    },
                  },
                  extra: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
                },
              },
            },
          },
        },
      },
    ],
  },
};

const manager = oneOf("kubectl", "helm", "operator");
const operation = oneOf("apply", "forced-apply", "forced-apply", "update", "patch", "scale", "client-side");

function historyOf(apiVersion: string, kind: string, collection: string, content: fc.Arbitrary<object>) {
  return fc.record({
    type: fc.constant({ apiVersion, kind, collection }),
    steps: fc.array(fc.record({ operation, manager, content, replicas: oneOf(1, 2, 3) }), {
      minLength: 1,
      maxLength: 5,
      size: "max",
    }),
    manager,
    content,
    // Deploying what was once deployed is the usual case, and the one in which equal values are shared.
    repeats: fc.option(fc.nat(4), { freq: 2 }),
  });
}

export const history = fc.oneof(
  {
    weight: 3,
    arbitrary: historyOf("apps/v1", "Deployment", "/apis/apps/v1/namespaces/NAMESPACE/deployments", deployment),
  },
  {
    weight: 3,
    arbitrary: historyOf("example.com/v1", "Widget", "/apis/example.com/v1/namespaces/NAMESPACE/widgets", widget),
  },
  historyOf("v1", "Service", "/api/v1/namespaces/NAMESPACE/services", service),
  historyOf("v1", "ConfigMap", "/api/v1/namespaces/NAMESPACE/configmaps", configMap),
  historyOf(
    "rbac.authorization.k8s.io/v1",
    "Role",
    "/apis/rbac.authorization.k8s.io/v1/namespaces/NAMESPACE/roles",
    role,
  ),
);
