// The inputs: generated monorepos, or the manifests of a real one. Each is a map from path to content.
import { posix } from "node:path";
import { dump } from "js-yaml";
import { Schema } from "../../src/kubernetes/schema.js";
import { documentsOf } from "../../src/manifest/document.js";
import { parseValue } from "../../src/manifest/parse.js";
import type { Mapping, Value } from "../../src/manifest/value.js";
import { SourceFile } from "../../src/source/file.js";
import { walk } from "../../src/source/working-tree.js";
import { encodeRecord, encodeSnapshot } from "../../src/verify/snapshot/format.js";
import { recordOf } from "../../src/verify/snapshot/record.js";

export type Tree = Map<string, string | Buffer>;

export function deployment(name: string, replicas = ""): string {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  labels:
    app: ${name}
spec:${replicas && `\n  replicas: ${replicas}`}
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: main
          image: example.com/${name}:1.0
          ports:
            - containerPort: 8080
          env:${Array.from({ length: 12 }, (_, index) => `\n            - name: SETTING_${index}\n              value: "${name}-${index}"`).join("")}
`;
}

function service(name: string): string {
  return dump({
    apiVersion: "v1",
    kind: "Service",
    metadata: { name },
    spec: { selector: { app: name }, ports: [{ port: 80 }] },
  });
}

function autoscaler(name: string): string {
  const spec = { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name }, minReplicas: 2, maxReplicas: 9 };
  return dump({ apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler", metadata: { name }, spec });
}

function definition(name: string): string {
  const schemaOf = (depth: number, path: string): Value => ({
    description: `What ${path} of a ${name} is for, and how to set it.\nIt is optional, and has no effect unless its parent is enabled.`,
    ...(depth === 0
      ? { type: "string" }
      : {
          type: "object",
          properties: Object.fromEntries(
            Array.from({ length: 6 }, (_, index) => [`field${index}`, schemaOf(depth - 1, `${path}.${index}`)]),
          ),
        }),
  });
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: schemaOf(4, "spec") } }];
  const spec = {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: name.toUpperCase(), plural: name },
    versions,
  };
  return dump({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${name}.example.com` },
    spec,
  });
}

/** One in `scaledEvery` has an autoscaler, and one in ten of those a fault. */
export function applications(count: number, scaledEvery = 5): Tree {
  const tree: Tree = new Map();
  for (let index = 0; index < count; index++) {
    const [name, folder] = [`app${index}`, `teams/${index % 20}/app${index}`];
    tree.set(`${folder}/deployment.yaml`, deployment(name, index % (10 * scaledEvery) === 0 ? "3" : ""));
    tree.set(`${folder}/service.yaml`, service(name));
    if (index % scaledEvery === 0) tree.set(`${folder}/autoscaler.yaml`, autoscaler(name));
  }
  return tree;
}

export function withDefinitions(tree: Tree, count: number): Tree {
  return new Map([
    ...tree,
    ...Array.from({ length: count }, (_, index) => [`crds/kind${index}.yaml`, definition(`kind${index}`)] as const),
  ]);
}

/** Three overlays for each base. */
export function overlays(bases: number): Tree {
  const tree: Tree = new Map();
  for (let index = 0; index < bases; index++) {
    const name = `app${index}`;
    tree.set(`${name}/base/all.yaml`, [deployment(name), service(name), autoscaler(name)].join("---\n"));
    tree.set(`${name}/base/kustomization.yaml`, "resources: [all.yaml]\n");
    for (const stage of ["dev", "staging", "prod"])
      tree.set(`${name}/${stage}/kustomization.yaml`, `namespace: ${stage}\nresources: [../base]\n`);
  }
  return tree;
}

export function allFilesIn(folder: string): Tree {
  return new Map(
    [...walk(folder, ".")].flatMap(([path, file]) =>
      file instanceof SourceFile ? [[path, file.readBytes()] as const] : [],
    ),
  );
}

/** What the peer can read too: no kustomizations, no templates, and nothing that fails to parse. */
export function plainManifestsIn(folder: string): Tree {
  const all = allFilesIn(folder);
  const isTemplate = (path: string): boolean =>
    path.includes("templates/") && all.has(posix.join(path.slice(0, path.lastIndexOf("templates/")), "Chart.yaml"));
  const isPlain = ([path, content]: [string, string | Buffer]): boolean => {
    const documents =
      /\.ya?ml$/.test(path) && !isTemplate(path) ? documentsOf(new SourceFile(path, () => Buffer.from(content))) : [];
    return documents.every(({ error }) => !error) && documents.some((document) => document.objects().length > 0);
  };
  return new Map([...all].filter(isPlain));
}

/** Deployments as `applications` has them, each wholly owned by one manager. */
export function snapshotOf(count: number): string {
  const records = Array.from({ length: count }, (_, index) => {
    const identity = `Deployment.apps/default/app${index}`;
    const record = recordOf(parseValue(deployment(`app${index}`)) as Mapping, {
      identity,
      schema: Schema.ofBuiltIn("apps/v1", "Deployment"),
    });
    return [
      identity,
      encodeRecord({
        ...record,
        owners: record.owners.map((owner) => ({ ...owner, name: "helm", operation: "Apply" })),
      }),
    ] as const;
  });
  return encodeSnapshot(
    { takenAt: new Date().toISOString(), kubernetesVersion: "v1.34", unreadable: [], schemas: {} },
    new Map(records),
  );
}
