// Advice that the table cannot follow, because it is for Flux's own controllers or for a value that no stand-in writes.
import { rootCertificates } from "node:tls";
import { expect, test } from "@jest/globals";
import { plainLines } from "../../../src/report/prose.js";
import {
  application,
  fluxKustomization,
  fluxSource,
  helmRelease,
  lintFiles,
  REPOSITORY,
  SCALED,
} from "../../support/deployers.js";
import { chart, helmRelease as releaseIn } from "../../support/handover.js";
import { CHART, object } from "../../support/objects.js";

async function findingInRelease(template, settings = {}) {
  const source = { spec: { chart: "chart", sourceRef: { kind: "GitRepository", name: "shop" } } };
  const { findings } = await lintFiles({
    "chart/Chart.yaml": CHART,
    "chart/templates/all.yaml": template,
    "source.yaml": fluxSource("GitRepository", "shop", { url: REPOSITORY }),
    "release.yaml": helmRelease({ chart: source, ...settings }),
  });
  expect(findings).toMatchObject([{ applier: "flux" }]);
  return findings[0];
}

test("a HelmRelease is never told to patch away a field that the object needs", async () => {
  const { help } = await findingInRelease(
    [
      object("v1 Service", "{name: web}", "spec: {selector: {app: web}, ports: [{port: 80}]}"),
      object("argoproj.io/v1alpha1 Rollout", "{name: web}", "spec: {strategy: {blueGreen: {activeService: web}}}"),
    ].join("---\n"),
  );
  expect(help).toContain("driftDetection");
  expect(help).not.toContain("op: remove");
});

test("a HelmRelease goes server-side before a certificate's key is deleted, unless it has done so", async () => {
  const secret = object("v1 Secret", "{name: web}", "data:", "  note: aGk=", '  tls.crt: ""');
  expect(await findingInRelease(secret)).toMatchObject({
    help: expect.stringContaining("serverSideApply: enabled"),
    fix: { isSafe: false },
  });
  expect(await findingInRelease(secret, { upgrade: { serverSideApply: "enabled" } })).toMatchObject({
    help: expect.not.stringContaining("serverSideApply"),
    fix: { isSafe: true },
  });
});

test.each([
  ["cert-manager-ca-bundle", '{name: checks, annotations: {cert-manager.io/inject-apiserver-ca: "true"}}'],
  ["istio-ca-bundle", "{name: checks, labels: {istio.io/rev: default}}"],
  ["openshift-ca-bundle", '{name: checks, annotations: {service.beta.openshift.io/inject-cabundle: "true"}}'],
  ["operator-ca-bundle", "{name: metallb-webhook-configuration}"],
  ["knative-webhook-fields", "{name: webhook.serving.knative.dev}"],
])("%s calls it safe to delete a placeholder, but not a real certificate", async (rule, metadata) => {
  const findingsFor = async (caBundle) => {
    const type = "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration";
    const webhook = `  - {name: webhook.serving.knative.dev, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://a", caBundle: ${caBundle}}}`;
    const text = object(type, metadata, "webhooks:", webhook);
    return (await lintFiles({ "a.yaml": text })).findings;
  };
  expect(await findingsFor("Cg==")).toMatchObject([{ rule, fix: { isSafe: true } }]);
  expect(await findingsFor(Buffer.from(rootCertificates[0]).toString("base64"))).toMatchObject([
    { rule, fix: { isSafe: false }, help: expect.stringContaining("assumes") },
  ]);
});

const SCALED_APP = { "web/all.yaml": SCALED };
const inNamespace = (text, namespace) => text.replace(/^metadata:\n/m, `$&  namespace: ${namespace}\n`);
const helpFor = async (files, request = {}) =>
  (await lintFiles(files, request)).findings.find(({ rule }) => rule === "autoscaled-replicas").help;

test("the step names what to pause", async () => {
  const flux = await helpFor({
    ...SCALED_APP,
    "ks.yaml": inNamespace(fluxKustomization({ path: "web" }, "apps"), "cd"),
  });
  expect(flux).toMatch(/`flux suspend kustomization apps -n cd`[^]*`flux resume kustomization apps -n cd`/);
  expect(await helpFor(SCALED_APP, { applier: "flux" })).toContain("`flux suspend kustomization NAME -n NAMESPACE`");
  const app = inNamespace(application({ source: { path: "web" } }, "shop"), "argocd");
  expect(await helpFor({ ...SCALED_APP, "app.yaml": app })).toContain(
    "pause automatic sync in Application `shop` (namespace `argocd`)",
  );
});

test("twelve releases share one list of steps, and the last two are named right after the commands", async () => {
  const releases = Array.from({ length: 12 }, (_, index) => [`r${index + 10}.yaml`, releaseIn(`team-${index + 10}`)]);
  const help = await helpFor({ ...chart("replicas: 5"), ...Object.fromEntries(releases) });
  expect(help.match(/Before you merge/g)).toHaveLength(1);
  expect(help.match(/`flux suspend helmrelease demo -n team-1\d`/g)).toHaveLength(10);
  expect(help.match(/`flux resume helmrelease demo -n team-1\d`/g)).toHaveLength(10);
  expect(help).toMatch(/```\nThe same goes for 2 more objects: [^]*team-21[^]*Then merge/);
});

test("the terminal puts a blank line before each deployment's steps", async () => {
  const releases = { "a.yaml": releaseIn("one"), "b.yaml": releaseIn("two", { version: "v2beta2" }) };
  const lines = plainLines(await helpFor({ ...chart("replicas: 5"), ...releases }), 100);
  expect(lines.flatMap((line, index) => (line.startsWith("For ") ? lines[index - 1] : []))).toEqual(["", ""]);
});
