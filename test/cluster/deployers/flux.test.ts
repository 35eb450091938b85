// The Flux CLI and a real server judge the model of what a Kustomization sends.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import { parseAllDocuments, stringify } from "yaml";
import { diffWithFlux } from "../../../scripts/flux/diff.js";
import { probeOmittedFields } from "../../../scripts/flux/omitted-fields.js";
import { normalizeAsFlux } from "../../../src/deployers/flux/normalize.js";
import { builtInTraits, CRD, groupKindOf } from "../../../src/kubernetes/kinds.js";
import { asStored } from "../../../src/kubernetes/normalize.js";
import { Schema } from "../../../src/kubernetes/schema.js";
import { renderRepository } from "../../../src/lint.js";
import { childrenOf, isMapping, without } from "../../../src/manifest/value.js";
import { headlines, lintIn } from "../../support/cli.js";
import { configMap, fluxKustomization, kustomization } from "../../support/deployers.js";
import { shell, useThrowaway } from "../../support/dry-run.js";
import { deployment } from "../../support/manifests.js";
import { CLEAN_ENV, createChange, createFolder } from "../../support/repo.js";
import { ruleExamples } from "../../support/rule-examples.js";
import { toolPath } from "../../support/tools.js";

const throwaway = useThrowaway({ controllers: false });
const { server } = throwaway;
const diff = (objects) => diffWithFlux(toolPath("flux"), server.api, objects);

test("the table of omitted fields is what Flux omits (if not: npm run generate:kinds)", async () => {
  const table = readFileSync(new URL("../../../src/kubernetes/omitted-fields.generated.json", import.meta.url), "utf8");

  expect(JSON.parse(table)).toEqual(await probeOmittedFields(toolPath("flux"), server.api));
});

/** Flux adds its own labels, a port's default protocol, and the empty values of required fields and of structs. */
function isAddedByFlux(key, value) {
  if (key.startsWith("kustomize.toolkit.fluxcd.io/") || (key === "protocol" && value === "TCP")) return true;
  // The empty value of a quantity.
  if (key === "divisor" && value === "0") return true;
  return isMapping(value) ? Object.entries(value).every(([inner, child]) => isAddedByFlux(inner, child)) : !value;
}

/** The paths at which the model differs from what Flux sent. */
function differences(model, sent, path = "") {
  // The model keeps a null item of a list, so that the finding can say that it is null.
  if (model === null && /\.\d+$/.test(path) && isAddedByFlux("", sent)) return [];
  if (typeof model !== "object" || typeof sent !== "object" || !model || !sent) {
    // Go writes a quantity in its canonical form, such as "500m" for 0.5.
    const isQuantity = /\.(?:limits|requests|hard|capacity)\./.test(path) && model !== undefined && sent !== undefined;
    return model === sent || isQuantity ? [] : [`${path}: ${JSON.stringify(model)}, but ${JSON.stringify(sent)}`];
  }
  const keys = new Set([...childrenOf(model), ...childrenOf(sent)].map(([key]) => String(key)));
  return [...keys].flatMap((key) =>
    !(key in model) && isAddedByFlux(key, sent[key]) ? [] : differences(model[key], sent[key], `${path}.${key}`),
  );
}

const groupKindIn = ({ apiVersion = "", kind = "" }) => groupKindOf(apiVersion, kind);

/** Gives each object a name of its own, so that one run of Flux can take them all. */
function named(objects) {
  return objects.map((object, index) => {
    const namespace = builtInTraits(groupKindIn(object)).namespaced ? "default" : undefined;
    return JSON.parse(JSON.stringify({ ...object, metadata: { ...object.metadata, name: `n${index}`, namespace } }));
  });
}

async function expectModelToMatch(objects) {
  const sent = new Map((await diff(objects)).map(({ sent }) => [sent.metadata["name"], sent]));
  const found = objects.flatMap((object) => {
    const [model, real] = [normalizeAsFlux(object).body, sent.get(object.metadata.name)];
    return differences(without(asStored(model), ["stringData"]), real, `${object.kind} ${object.metadata.name}`);
  });
  expect(found).toEqual([]);
}

test("the model sends what Flux sends for the built-in objects of the rules' examples", async () => {
  const texts = [...ruleExamples("wrong"), ...ruleExamples("right")].map(({ example }) => example.manifests);
  // Templates do not parse, and an example with aliases may be one that is too large to expand.
  const objects = [...new Set(texts)]
    .filter((text) => !text.includes("{{") && !/\*\w/.test(text))
    .flatMap((text) => parseAllDocuments(text, { version: "1.1" }))
    .flatMap((document) => (document.errors.length > 0 ? [] : [document.toJS()]))
    // The CLI masks the values that SOPS has encrypted, so it does not show what is sent for them.
    .filter((object) => !object?.sops)
    // The CLI, unlike the controller, has a Go type for CRDs.
    .filter((object) => object && Schema.ofBuiltIn(object.apiVersion, object.kind) && groupKindIn(object) !== CRD);

  expect(objects.length).toBeGreaterThan(100);
  await expectModelToMatch(named(objects));
});

/** Values of a type, with many empty, null and unknown fields. */
function arbitraryOf(schema: Schema, depth: number) {
  if (schema.type === "array") return fc.array(arbitraryOf(schema.child(0), depth), { maxLength: 2 });
  if (schema.type === "boolean") return fc.boolean();
  if (schema.type === "integer") return fc.constantFrom(0, 1);
  if (schema.type === "quantity") return fc.constantFrom("0", "1Gi");
  if (schema.type === "int-or-string") return fc.constantFrom(0, "web");
  if (schema.type === "string")
    return schema.definition ? fc.constant("2020-01-01T00:00:00Z") : fc.constantFrom("", "d2Vi");
  if (schema.isOpen)
    return schema.child("a")
      ? fc.record({ a: arbitraryOf(schema.child("a"), 0) }, { requiredKeys: [] })
      : fc.constant({});
  if (depth === 0) return fc.constant({});
  const fields = schema.fieldNames.filter((name) => name !== "protocol");
  return fc.subarray([...fields, "misspelt"], { maxLength: Math.min(6, fields.length) }).chain((chosen) => {
    const valueOf = (name) => (name === "misspelt" ? fc.constant(1) : arbitraryOf(schema.child(name), depth - 1));
    return fc.record(Object.fromEntries(chosen.map((name) => [name, fc.option(valueOf(name), { freq: 10 })])));
  });
}

test("the model sends what Flux sends for random objects", async () => {
  const kinds = [
    ...["Pod", "Service", "PersistentVolumeClaim", "PersistentVolume", "ConfigMap", "Secret"].map((kind) => [
      "v1",
      kind,
    ]),
    ["apps/v1", "Deployment"],
    ["apps/v1", "StatefulSet"],
    ["batch/v1", "CronJob"],
    ["autoscaling/v2", "HorizontalPodAutoscaler"],
    ["networking.k8s.io/v1", "NetworkPolicy"],
    ["rbac.authorization.k8s.io/v1", "ClusterRole"],
    ["admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"],
    ["apiregistration.k8s.io/v1", "APIService"],
  ];
  const objects = kinds.flatMap(([apiVersion, kind]) =>
    fc
      .sample(arbitraryOf(Schema.ofBuiltIn(apiVersion, kind), 6), { seed: 1, numRuns: 20 })
      .map((content: object) => ({ ...content, apiVersion, kind, metadata: {} })),
  );

  await expectModelToMatch(named(objects));
});

const pod = (container, rest = {}) => ({
  apiVersion: "v1",
  kind: "PodTemplate",
  template: { spec: { containers: [{ name: "main", image: "example.com/web:1", ...container }], ...rest } },
});
const rbac = (kind, rest) => ({ apiVersion: "rbac.authorization.k8s.io/v1", kind, ...rest });
const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "Role", name: "web" };
const inKustomization = (objects) => ({
  "flux.yaml": fluxKustomization({ path: "web" }),
  ...Object.fromEntries(objects.map((object) => [`web/${object.metadata.name}.yaml`, stringify(object)])),
});

test("the check and the dry run report an error exactly where Flux's apply is refused", async () => {
  const rows = [
    [pod({ imagePullPolcy: "Always" }), "warning"],
    [{ ...pod({}), metadata: { lables: { a: "b" } } }, "warning"],
    [rbac("RoleBinding", { roleRef, subject: [] }), "warning"],
    [{ ...pod({}), metadata: { managedFields: [] } }, undefined],
    [pod({}, { imagePullSecrets: [null] }), undefined],
    [rbac("Role", { rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"], resourceName: ["a"] }] }), "error"],
    [pod({ imagePullPolcy: "Always", tty: "yes please" }), "error"],
    [pod({ env: [{ name: "A" }, { name: "A" }] }), "error"],
    [pod({ env: [null] }), "error"],
  ] as const;
  const objects = named(rows.map(([object]) => object));
  const folder = createFolder(inKustomization(objects));
  const worstIn = ({ findings }) =>
    objects.map(({ metadata }) =>
      ["error", "warning", "notice"].find((severity) =>
        findings.some((finding) => finding.object?.name === metadata.name && finding.severity === severity),
      ),
    );
  const applies = await diff(objects);

  const expected = rows.map(([, severity]) => severity);
  expect(
    objects.map(({ metadata }) => applies.find(({ sent }) => sent.metadata["name"] === metadata.name).isAccepted),
  ).toEqual(expected.map((severity) => severity !== "error"));
  expect(worstIn(await lintIn(folder))).toEqual(expected);
  expect(worstIn(await throwaway.lint(folder))).toEqual(expected);
});

test("a key that leaves stringData is deleted, because Flux sends it as data", async () => {
  const secret = (stringData) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "login", namespace: "default" },
    stringData,
  });
  const [before, after] = [secret({ user: "demo", old: "demo" }), secret({ user: "demo" })];

  expect(headlines(await throwaway.rehearseChange(inKustomization([before]), inKustomization([after])))).toEqual([]);
});

describe("against a bundle that a controller has injected", () => {
  const injected = { "cert-manager.io/inject-ca-from": "default/web" };
  const webhook = (name, caBundle) => ({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name, annotations: injected },
    webhooks: [
      {
        name: "web.example.com",
        admissionReviewVersions: ["v1"],
        sideEffects: "None",
        clientConfig: { service: { name: "web", namespace: "default" }, caBundle },
      },
    ],
  });

  test.each([
    ["empty", "", false],
    ["null", null, false],
    ["newline", "Cg==", true],
  ])("Flux, the check, the dry run and the snapshot agree on a bundle that is %s", async (name, bundle, resets) => {
    const url = `/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations`;
    const query = { fieldManager: "cert-manager-cainjector" };
    const live = await server.api.request("POST", url, { body: webhook(name, "d2Vi"), query });
    const object = webhook(name, bundle);
    const change = createChange(inKustomization([webhook(name, undefined)]), inKustomization([object]));
    const snapshot = createFolder({ "live.json": JSON.stringify(live.body) }).path("live.json");
    const cluster = { api: server.api, isThrowaway: false, version: "v1.34.0", stop: () => Promise.resolve() };
    const isReset = async (request) =>
      (await lintIn(change, { base: "main", ...request })).findings.some(({ outcome }) => outcome === "reset");

    const [{ answer }] = await diff([object]);
    expect({
      flux: answer["webhooks"][0].clientConfig.caBundle !== "d2Vi",
      check: await isReset({}),
      dryRun: await isReset({ dryRun: { target: "live" }, cluster }),
      snapshot: await isReset({ snapshot }),
    }).toEqual({ flux: resets, check: resets, dryRun: resets, snapshot: resets });
  });
});

test.each([
  ["Cg==", false],
  ["", true],
])("a CRD's conversion bundle %j is sent: %s", async (caBundle, isSent) => {
  const clientConfig = { service: { name: "web", namespace: "default" }, caBundle };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: { conversion: { strategy: "Webhook", webhook: { clientConfig } } },
  };
  const hasBundle = (object) => "caBundle" in object.spec.conversion.webhook.clientConfig;

  expect(hasBundle(normalizeAsFlux(crd).body)).toBe(isSent);
  // The CLI, unlike the controller, has a Go type for CRDs, which omits an empty bundle too.
  if (caBundle) expect(hasBundle((await diff([crd]))[0].sent)).toBe(isSent);
});

test.each([
  ["names", { targetNamespace: "shop", namePrefix: "eu-", nameSuffix: "-1", commonMetadata: { labels: { a: "b" } } }],
  ["images", { images: [{ name: "example.com/web", newTag: "2" }] }],
  ["components", { components: ["../extra", "../gone"], ignoreMissingComponents: true }],
  ["patches", { patches: [{ target: { kind: "Deploy.*" }, patch: "- {op: add, path: /spec/replicas, value: 3}" }] }],
  ["variables", { postBuild: { substitute: { zone: "eu-west", size: "two" } } }],
])("a Kustomization's %s give the same objects as flux build", async (_, options) => {
  const folder = createFolder({
    "flux.yaml": fluxKustomization({ path: "web", ...options }),
    "web/web.yaml": deployment(),
    "web/inner/kustomization.yaml": kustomization({ resources: ["map.yaml"], nameSuffix: "-inner" }),
    "web/inner/map.yaml": configMap("map", { a: "${zone%-west}", b: "${other:=none}", c: "$${size}", d: "${size^^}" }),
    "web/inner/unlisted.yaml": configMap("unlisted", {}),
    "web/.sourceignore": "drafts/\n*.draft.yaml\n!kept.draft.yaml\n",
    "web/drafts/a.yaml": configMap("a", { a: "b" }),
    "web/b.draft.yaml": configMap("b", { a: "b" }),
    "web/kept.draft.yaml": configMap("kept", { a: "b" }),
    "extra/kustomization.yaml": kustomization({ kind: "Component", commonAnnotations: { extra: "added" } }),
  });
  const { units } = await renderRepository({ cwd: folder.root, env: CLEAN_ENV, paths: ["."] });
  const ours = units.filter(({ deployedFrom }) => deployedFrom === "web").flatMap((unit) => unit.objectsInScope());
  // The CLI reads `.sourceignore` only if it is given a pattern too.
  const command =
    "flux build kustomization web --dry-run --path=web --kustomization-file=flux.yaml --ignore-paths=none";
  const theirs = parseAllDocuments(await shell(server, folder, command)).flatMap((document) => document.toJS() ?? []);
  const byName = (objects) => Object.fromEntries(objects.map((object) => [object.metadata.name, object]));

  expect(theirs).toHaveLength(3);
  expect(ours).toHaveLength(3);
  expect(differences(byName(ours.map(({ body }) => body)), byName(theirs))).toEqual([]);
});

test("Flux refuses exactly the objects that flux-missing-namespace reports", async () => {
  const objects = [
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "nowhere" } },
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "placed", namespace: "default" } },
    { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "global" } },
  ];
  const files = Object.fromEntries(objects.map((object) => [`app/${object.metadata.name}.yaml`, stringify(object)]));
  const { findings } = await lintIn(createFolder({ ...files, "sync.yaml": fluxKustomization({ path: "app" }) }));
  const refused = (await diff(objects))
    .filter(({ isAccepted }) => !isAccepted)
    .map(({ sent }) => sent.metadata["name"]);

  expect(refused).toEqual(["nowhere"]);
  expect(findings.map(({ rule, object }) => [rule, object.name])).toEqual([["flux-missing-namespace", "nowhere"]]);
});

test("Flux empties exactly the variables that flux-unset-variable reports", async () => {
  const forms = [
    "${own}",
    "${1}",
    "${own%.tar}",
    "${own^^}",
    "${none:-${own}}",
    "${ZONE}",
    "$own",
    "$${own}",
    "${own:=a}",
    "${own:-a}",
  ];
  const data = Object.fromEntries(forms.map((form, index) => [`k${index}`, `[${form}]`]));
  const spec = { path: "app", targetNamespace: "default", postBuild: { substitute: { ZONE: "east" } } };
  const folder = createFolder({ "sync.yaml": fluxKustomization(spec), "app/a.yaml": configMap("script", data) });
  const { findings } = await lintIn(folder);
  const build = "flux build kustomization web --dry-run --path app --kustomization-file sync.yaml";
  const [built] = parseAllDocuments(await shell(server, folder, build)).map((document) => document.toJS());
  const emptied = Object.keys(data).filter((key) => built.data[key] === "[]");

  expect(emptied).toHaveLength(5);
  expect(findings.map(({ rule, field }) => `${rule} ${field}`)).toEqual(
    emptied.map((key) => `flux-unset-variable .data.${key}`),
  );
});
