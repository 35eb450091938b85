import { beforeAll, expect, test } from "@jest/globals";
import { APPLIER_NAMES } from "../../../../src/appliers/appliers.js";
import { createAuditLog, WRITES } from "../../../support/audit-log.js";
import { lintIn } from "../../../support/cli.js";
import { useControlPlane } from "../../../support/cluster.js";
import { answers, shell } from "../../../support/dry-run.js";
import { object, widget, widgets } from "../../../support/objects.js";
import { autoscaler, deployment, joinDocuments } from "../../../support/manifests.js";
import { createChange, createFolder } from "../../../support/repo.js";

const audit = createAuditLog({ verbs: WRITES });
const server = useControlPlane({ controllers: false, apiServerArgs: audit.apiServerArgs });

const secret = (password) => object("v1 Secret", "{name: login}", "stringData:", `  password: ${password}`);
const narrow = widgets({ properties: { size: { type: "integer" } } });

beforeAll(() =>
  shell(
    server,
    createFolder({ "all.yaml": joinDocuments(deployment({ replicas: 2 }), secret("first"), narrow) }),
    `kubectl apply --server-side -f all.yaml
     kubectl wait --for=condition=Established crd/widgets.example.com
     kubectl set image deployment/web main=web:hotfix
     kubectl patch secret login --field-manager=rotator -p '{"stringData": {"password": "hunter2"}}'`,
  ),
);

function dryRun(base, head, applier?) {
  const request = { base: "main", applier, dryRun: { target: "cluster", kubeconfig: server.kubeconfig } } as const;
  return lintIn(createChange({ "a.yaml": base }, { "a.yaml": head }), request);
}

test("a conflict names the live manager, and fails the gate although the base has it too", async () => {
  const { findings, summary } = await dryRun(deployment({ replicas: 2 }), deployment({ replicas: 3 }));
  const field = '.spec.template.spec.containers[name="main"].image';
  expect(findings).toMatchObject([{ rule: "field-conflict", line: 9, manager: "kubectl-set", field, isNew: false }]);
  expect(summary.passed).toBe(false);
});

test("an applier that forces is told the value that it would reset", async () => {
  const { findings, summary } = await dryRun("", deployment({ replicas: 2 }), "kubectl-ssa-force");
  const message = expect.stringContaining('from `"web:hotfix"` to `"web:1"`');
  expect(findings).toMatchObject([{ rule: "field-reset", manager: "kubectl-set", message }]);
  expect(summary.passed).toBe(true);
});

test("an overwritten key of a Secret is reported without either value", async () => {
  const { findings } = await dryRun(secret("first"), secret("hunter3"));
  expect(findings).toMatchObject([{ outcome: "reset", manager: "rotator", line: 5 }]);
  expect(JSON.stringify(findings)).not.toMatch(/hunter|aHVudGVy/);
});

test("what needs another object of the same change is a notice", async () => {
  const wide = widgets({ properties: { size: { type: "integer" }, colour: { type: "string" } } });
  const head = joinDocuments(
    wide,
    widget("colour: red"),
    object("v1 Namespace", "{name: fresh}"),
    deployment({ namespace: "fresh" }),
  );
  expect(answers(await dryRun(narrow, head))).toEqual(["a.yaml:7 notice", "a.yaml:17 notice"]);
});

test("the audit log shows nothing but dry runs, under every applier", async () => {
  const head = joinDocuments(
    deployment({ replicas: 3 }),
    autoscaler(),
    secret("second"),
    widget("size: 1"),
    object("v1 Namespace", "{name: fresh}"),
    object("v1 ConfigMap", "{generateName: a-}"),
    object("v1 ConfigMap", "{name: a, namespace: fresh}"),
  );
  const logged = audit.requests().length;
  for (const applier of APPLIER_NAMES) await dryRun(deployment({ replicas: 2 }), head, applier);

  const ours = audit.requests().filter(({ user }, index) => index >= logged && user.username === "admin");
  expect(new Set(ours.map(({ verb }) => verb))).toEqual(new Set(["create", "update", "patch"]));
  expect(ours.filter(({ requestURI }) => !/[?&]dryRun=All(&|$)/.test(requestURI))).toEqual([]);
});
