// Histories that real kubectl makes. Each is checked from kubectl's output and from an export, which must agree.
import { describe, expect, test } from "@jest/globals";
import { exportSnapshot } from "../../../../src/verify/snapshot/export.js";
import { runCli } from "../../../support/cli.js";
import { useControlPlane } from "../../../support/cluster.js";
import { codeIn, shell } from "../../../support/dry-run.js";
import { commandsIn } from "../../../support/handover.js";
import { object, withContainer } from "../../../support/objects.js";
import { autoscaler, deployment, joinDocuments } from "../../../support/manifests.js";
import { createFolder } from "../../../support/repo.js";
import { checkAgainst, configMap, summariesOf } from "../../../support/snapshot.js";

const server = useControlPlane({ controllers: false });
const APPLY = "kubectl apply --server-side -f a.yaml";
const IMAGE = '.spec.template.spec.containers[name="main"].image';

const run = (manifests, script) => shell(server, createFolder({ "a.yaml": manifests }), script);
const scaleAs = (manager, replicas) =>
  `kubectl patch deploy/web --subresource=scale --field-manager=${manager} --type=merge -p '{"spec":{"replicas":${replicas}}}'`;

async function after(manifests, ...commands) {
  const start = "kubectl delete --ignore-not-found -f a.yaml";
  const script = `{ ${[start, ...commands].join("; ")}; } >&2; kubectl get -f a.yaml -o yaml --show-managed-fields`;
  const dump = await run(manifests, script);
  const declared = ["v1 ConfigMap", "v1 Secret", "apps/v1 Deployment.apps"].map((type) => {
    const [apiVersion, groupKind] = type.split(" ");
    return { apiVersion, groupKind, namespace: "default", name: "web" };
  });
  const request = { declared, namespaces: [], progress: () => {} };
  const { text } = await exportSnapshot({ api: server.api, version: "v1.34" }, request);
  const reportFor = async (head, options) => {
    const [report, fromExport] = [await checkAgainst(dump, head, options), await checkAgainst(text, head, options)];
    expect(summariesOf(fromExport)).toEqual(summariesOf(report));
    return report;
  };
  return {
    dump,
    exported: text,
    reportFor,
    says: async (head, options) => summariesOf(await reportFor(head, options)),
  };
}

describe("a person's write", () => {
  const [web, next] = [deployment({ replicas: 2 }), deployment({ replicas: 2, image: "web:2" })];

  test.each([
    ["kubectl scale deploy/web --replicas=5", ".spec.replicas kubectl", "`kubectl` (through the `scale` subresource)"],
    ["kubectl set image deploy/web main=hotfix", `${IMAGE} kubectl-set`, "`kubectl-set` owns"],
  ])("%s conflicts, and the advice takes the field back", async (command, conflict, words) => {
    const report = await (await after(web, APPLY, command)).reportFor(web);
    expect(summariesOf(report)).toEqual([`error field-conflict ${conflict}`]);
    expect(report.findings[0]).toMatchObject({ evidence: "snapshot", message: expect.stringContaining(words) });
    await expect(run(web, APPLY)).rejects.toThrow("conflict");
    await run(web, `${codeIn(report.findings[0].help, "sh")}\n${APPLY}`);
  });

  test("is checked as each applier would apply it", async () => {
    const { says } = await after(web, APPLY, "kubectl set image deploy/web main=hotfix");
    const reset = `field-reset ${IMAGE} kubectl-set`;
    expect(await says(web, { applier: "kubectl-ssa-force" })).toEqual([`warning ${reset}`]);
    expect(await says(web, { applier: "kubectl-client" })).toEqual([`warning ${reset}`]);
    expect(await says(web, { applier: "create" })).toEqual([]);
    expect(await says(web, { applier: "flux" })).toEqual([`notice ${reset}`]);
    const merged = web.replace("{name: web}", "{name: web, labels: {kustomize.toolkit.fluxcd.io/ssa: Merge}}");
    expect(await says(merged, { applier: "flux" })).toEqual([`warning ${reset}`]);
    expect(await says(next, { before: web })).toEqual([`error field-conflict ${IMAGE} kubectl-set (old)`]);
  });

  test("through the scale subresource is not Flux's to take over, and is lost to a replace", async () => {
    const { says } = await after(web, APPLY, "kubectl scale deploy/web --replicas=5");
    const reset = ["warning field-reset .spec.replicas kubectl"];
    expect(await says(web, { applier: "flux" })).toEqual(reset);
    expect(await says(deployment(), { applier: "replace" })).toEqual(reset);
    expect(await run(deployment(), "kubectl replace -f a.yaml -o jsonpath={.spec.replicas}")).toBe("1");
  });
});

describe("an earlier tool", () => {
  const [fast, safe] = [configMap("{mode: fast}"), configMap("{mode: safe}")];

  test("client-side apply yields to the manager kubectl alone", async () => {
    const { says } = await after(fast, "kubectl apply -f a.yaml");
    expect(await says(safe, { fieldManager: "ci" })).toEqual([
      "error field-conflict .data.mode kubectl-client-side-apply",
    ]);
    await expect(run(safe, `${APPLY} --field-manager=ci`)).rejects.toThrow("kubectl-client-side-apply");
    expect(await says(safe)).toEqual([]);
    await run(safe, APPLY);
  });

  test("an edit since the client-side apply does not yield", async () => {
    const { says } = await after(fast, "kubectl apply -f a.yaml", `kubectl patch cm/web -p '{"data":{"mode":"x"}}'`);
    expect(await says(safe)).toEqual(["error field-conflict .data.mode kubectl-patch"]);
    await expect(run(safe, APPLY)).rejects.toThrow("kubectl-patch");
  });

  test("an Update is another manager than an Apply of its name, unless it is a client-side release", async () => {
    const { reportFor, says } = await after(fast, "kubectl create --field-manager=helm -f a.yaml");
    const report = await reportFor(safe, { fieldManager: "helm" });
    expect(summariesOf(report)).toEqual(["error field-conflict .data.mode helm"]);
    expect(report.findings[0].message).toContain("as an Update");
    expect(await says(safe, { applier: "helm4" })).toEqual([]);
    expect(await says(safe, { applier: "helm3" })).toEqual([]);
    expect(await says(safe, { applier: "argocd", before: fast })).toEqual(["notice field-reset .data.mode helm"]);
    await run(fast, `${APPLY} --field-manager=helm`);
    const live = await run(fast, "kubectl get -f a.yaml -o yaml --show-managed-fields");
    expect(summariesOf(await checkAgainst(live, safe, { applier: "helm4" }))).toEqual([
      "error field-conflict .data.mode helm",
    ]);
  });

  test("another spelling conflicts, but resets nothing", async () => {
    const [half, milli] = ['"0.5"', "500m"].map((cpu) => withContainer(`resources: {limits: {cpu: ${cpu}}}`));
    const { says } = await after(milli, `${APPLY} --field-manager=operator`);
    expect(await says(half)).toEqual([expect.stringMatching(/^error field-conflict .*cpu operator$/)]);
    expect(await says(half, { applier: "flux" })).toEqual([]);
  });
});

test("a controller is left its field, and following that advice is no fault", async () => {
  const web = configMap("{mode: fast, size: big}");
  const write = `kubectl patch cm/web --field-manager=operator -p '{"data":{"mode":"x"}}'`;
  const { reportFor, says } = await after(web, APPLY, write);
  expect((await reportFor(web)).findings.map(({ help }) => help)).toEqual([
    expect.stringContaining("leave the field to it"),
  ]);
  expect(await says(configMap("{size: big}"), { before: web })).toEqual([
    "notice field-left-behind .data.mode operator",
  ]);
});

test("a Secret's value is compared in a dump. In an export it is withheld, and a change is a warning", async () => {
  const secret = (value, more = "") => object("v1 Secret", "{name: web}", `data: {key: ${btoa(value)}}`, more);
  const { dump, exported } = await after(secret("one"), `${APPLY} --field-manager=vault`);
  const says = async (...args) => summariesOf(await checkAgainst(...args));
  expect(await says(dump, secret("one"))).toEqual([]);
  expect(await says(dump, secret("two"))).toEqual(["error field-conflict .data.key vault"]);
  expect(await says(exported, secret("two"), { before: secret("one") })).toEqual([
    "warning field-conflict .data.key vault",
  ]);
  expect(await says(exported, secret("one", "type: Opaque"), { before: secret("one") })).toEqual([]);
  const overwriting = object("v1 Secret", "{name: web}", "stringData: {key: two}");
  expect(await says(dump, overwriting)).toEqual(["warning field-reset .data.key vault"]);
});

test("two managers' stringData conflict, even with equal values", async () => {
  const secret = object("v1 Secret", "{name: web}", "stringData: {key: one}");
  const { says } = await after(secret, `${APPLY} --field-manager=vault`);
  expect(await says(secret)).toEqual(["error field-conflict .stringData.key vault"]);
  await expect(run(secret, APPLY)).rejects.toThrow(".stringData.key");
});

describe("an autoscaled count", () => {
  const [pinned, free] = [deployment({ replicas: 2 }), deployment()].map((web) => joinDocuments(web, autoscaler()));
  const fixed = (snapshot) => {
    const folder = createFolder({ "a.yaml": pinned, "live.yaml": snapshot });
    runCli(folder, ["--snapshot", "live.yaml", "--fix"]);
    return folder.read("a.yaml");
  };
  const countAfter = (manifests) => run(manifests, `${APPLY} >&2; kubectl get deploy/web -o jsonpath={.spec.replicas}`);

  test("is safe to drop once the autoscaler owns it", async () => {
    const { exported, reportFor, says } = await after(pinned, APPLY, scaleAs("kube-controller-manager", 4));
    expect((await reportFor(pinned)).findings).toMatchObject([{ rule: "autoscaled-replicas", evidence: "snapshot" }]);
    expect(await says(free, { before: pinned })).toEqual([]);
    expect(await says(free, { before: pinned, applier: "flux" })).toEqual([]);
    expect(await says(free, { before: pinned, applier: "kubectl-client" })).toEqual([
      "warning replicas-handover .spec.replicas",
    ]);
    expect(fixed(exported)).toBe(free);
    expect(await countAfter(free)).toBe("4");
  });

  test.each([APPLY, "kubectl apply -f a.yaml"])("is not while only %s has set it", async (command) => {
    const { exported, reportFor } = await after(pinned, command);
    const { findings } = await reportFor(free, { before: pinned });
    expect(findings).toMatchObject([{ rule: "replicas-handover", severity: "warning", evidence: "snapshot" }]);
    expect(fixed(exported)).toBe(pinned);
    expect(await countAfter(free)).toBe("1");
  });

  test.each([
    ["kubectl-client-side-apply", 2],
    ["argocd-controller", 2],
    ["kubectl-client-side-apply", 1],
  ])("is not after a client-side apply by %s of %d, until the printed step is taken", async (manager, replicas) => {
    const before = joinDocuments(deployment({ replicas }), autoscaler());
    const deploy = `kubectl apply --field-manager=${manager} -f a.yaml`;
    const { exported, reportFor } = await after(before, deploy, scaleAs("kube-controller-manager", 7));
    expect(fixed(exported)).toBe(pinned);
    expect((await reportFor(before)).findings).toMatchObject([
      { help: expect.stringContaining("set-last-applied"), fix: { isSafe: false } },
    ]);
    const { findings } = await reportFor(free, { before });
    expect(findings).toMatchObject([{ rule: "replicas-handover", severity: "warning", evidence: "snapshot" }]);
    const script = `{ ${commandsIn(findings[0].help)}${deploy}; } >&2; kubectl get deploy/web -o jsonpath={.spec.replicas}`;
    expect(await run(free, script)).toBe("7");
  });

  test.each([
    ["Argo CD is the count's only owner", [`${APPLY} --field-manager=argocd-controller`]],
    ["Flux would take it back", [`${APPLY} --field-manager=kustomize-controller`, scaleAs("kubectl", 5)]],
    ["nothing shows how it is deployed", ["kubectl create -f a.yaml", scaleAs("kube-controller-manager", 4)]],
    [
      "kapp has deployed it too",
      [APPLY, "kubectl label deploy/web a=b --field-manager=kapp", scaleAs("kube-controller-manager", 4)],
    ],
  ])("is not under an assumed applier where %s", async (_, commands) => {
    const { exported, says } = await after(pinned, ...commands);
    expect(await says(free, { before: pinned })).toContain("warning replicas-handover .spec.replicas");
    expect(fixed(exported)).toBe(pinned);
  });

  test("is not under Flux, which takes back a count that a person set", async () => {
    const { says } = await after(pinned, APPLY, "kubectl scale deploy/web --replicas=5");
    expect(await says(free, { before: pinned, applier: "flux" })).toEqual(["warning replicas-handover .spec.replicas"]);
  });
});

test("deleting an issued certificate's placeholder is safe only if the snapshot shows no client-side apply", async () => {
  const secret = (...keys) => object("v1 Secret", "{name: web}", "data:", "  note: aGk=", ...keys);
  const issue = `kubectl patch secret/web --field-manager=issuer -p '{"data":{"tls.crt":"Y2VydA=="}}'`;
  const withPlaceholder = secret('  tls.crt: ""');
  const findingAfter = async (deploy) =>
    (await checkAgainst((await after(withPlaceholder, deploy, issue)).exported, withPlaceholder)).findings.find(
      ({ fix }) => fix,
    );
  expect(await findingAfter(APPLY)).toMatchObject({ fix: { isSafe: true } });
  const { fix, help } = await findingAfter("kubectl apply -f a.yaml");
  expect(fix.isSafe).toBe(false);
  const script = `{ ${commandsIn(help)}kubectl apply -f a.yaml; } >&2; kubectl get secret/web -o jsonpath={.data}`;
  expect(JSON.parse(await run(secret(), script))).toEqual({ note: "aGk=", "tls.crt": "Y2VydA==" });
});
