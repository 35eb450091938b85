import fs from "node:fs";
import { describe, expect, test } from "@jest/globals";
import { applySettingsFrom } from "../../../src/config/policy.js";
import { configSchema } from "../../../src/config/schema.js";
import { SetupError } from "../../../src/errors.js";
import { readValidated } from "../../../src/manifest/validate.js";
import { BUILT_IN_RULES } from "../../../src/rules/built-in.js";
import { SourceFile } from "../../../src/source/file.js";
import { headlines, lintIn } from "../../support/cli.js";
import { aggregatedRole, autoscaler, deployment, joinDocuments } from "../../support/manifests.js";
import { createFolder, createRepo } from "../../support/repo.js";

const VERSION_1 = fs.readFileSync(new URL("../../fixtures/config-v1.yaml", import.meta.url), "utf8");
const RULE = fs.readFileSync(new URL("../../fixtures/rules-v1/queue-workers.yaml", import.meta.url), "utf8");
const ROLE = aggregatedRole({ rules: [] });

describe("a version 1 file with every key", () => {
  test("keeps its meaning", async () => {
    const scaled = (name) =>
      joinDocuments(deployment({ name, namespace: "shop", replicas: 3 }), autoscaler({ name, namespace: "shop" }));
    const repo = createRepo({
      ".ssa-lint.yaml": VERSION_1,
      "rules-v1/queue-workers.yaml": RULE,
      "apps/account.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: a}, imagePullSecrets: [{name: b}]}",
      "apps/web.yaml": scaled("web"),
      "apps/legacy.yaml": scaled("legacy-cart"),
      "apps/drafts/role.yaml": ROLE,
      "apps/template.yaml": deployment({ name: "{{ name }}" }),
      "docs/role.yaml": ROLE,
      "platform/role.yaml": ROLE,
      "platform/bootstrap/role.yaml": ROLE,
    });
    const report = await lintIn(repo);
    expect(headlines(report)).toEqual([
      "apps/account.yaml:1 warning openshift-pull-secrets",
      "apps/web.yaml:5 warning autoscaled-replicas",
      "platform/bootstrap/role.yaml:5 error aggregated-clusterrole-rules",
      "platform/role.yaml:5 warning aggregated-clusterrole-rules",
    ]);
    expect(report.findings.map(({ applier }) => applier)).toEqual([
      "kubectl-client",
      "kubectl-client",
      "kubectl-ssa",
      "flux",
    ]);
    expect(report.summary.suppressed).toBe(1);
  });

  test.each([
    ["apps/web.yaml", {}, "pipeline"],
    ["platform/role.yaml", {}, "kustomize-controller"],
    ["platform/bootstrap/role.yaml", {}, "installer"],
    ["platform/bootstrap/role.yaml", { fieldManager: "mine" }, "mine"],
  ])("gives %s, with the flags %j, the field manager %s", (path, flags, fieldManager) => {
    const config = readValidated(
      SourceFile.fromText(".ssa-lint.yaml", VERSION_1),
      configSchema(BUILT_IN_RULES.map(({ id }) => id)),
    );
    expect(applySettingsFrom(flags, config)(path)).toMatchObject({ fieldManager });
  });
});

test.each([
  ["version: 1\nexlude: []", 2, 'unknown key "exlude". Did you mean "exclude"?'],
  ["\napplier: fluxcd", 2, 'unknown applier "fluxcd". Did you mean "flux"?'],
  ["applier: 3", 1, "expected one of kubectl-ssa, helm4"],
  ["appliers:\n  - paths: a\n    applier: argo-cd", 3, 'Did you mean "argocd"?'],
  ["appliers:\n  - applier: flux\n    path: a", 3, 'unknown key "path". Did you mean "paths"?'],
  ["appliers:\n  - applier: flux", 2, "paths: this key is required."],
  ["rules:\n  not-checked: off\n  autoscaled-replica: off", 3, 'Did you mean "autoscaled-replicas"?'],
  ["rules:\n  not-checked: warn", 2, 'unknown severity "warn". Did you mean "warning"?'],
  ["ignore:\n  - name: a\n  - rule: helm-crds-upgrade", 3, 'Did you mean "helm-crd-upgrade"?'],
  ["ignore:\n  - kind: Role\n    nmae: a", 3, 'Did you mean "name"?'],
  ["ignore:\n  - reason: noisy", 2, "would ignore everything"],
  ["ignore:\n  - reason: noisy\n    rule:", 2, "would ignore everything"],
  ["# from the future\nversion: 2", 2, "needs a newer ssa-lint"],
  ["version: 2\nnewKey: true", 1, "needs a newer ssa-lint"],
  ["version: 1\nexclude: {a: b}", 2, "expected array"],
  ["version: 1\nexclude:\n  - **/drafts", 3, "needs quotes"],
  ["include: a\ninclude: b", 2, "unique"],
  ["version: 1\n  include: a", 1, "Nested mappings"],
  ["- version: 1", 1, "expected object"],
  // A pull request must not loosen its own gate, or choose what the tool contacts.
  ["failOn: never", 1, "only by a flag or an input"],
  ["dryRun: cluster", 1, "only by a flag or an input"],
  ["allowRemote: ['*']", 1, "only by a flag or an input"],
])("refuses %j on line %i", async (text, line, reason) => {
  const error = await lintIn(createFolder({ ".ssa-lint.yaml": text })).catch((error) => error);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).toContain(reason);
  expect(error.message).toContain(`.ssa-lint.yaml:${line}: `);
});

test.each([
  ["a named file that is missing", { config: "missing.yaml" }, '"missing.yaml" does not exist'],
  ["a folder in place of a file", { config: "apps" }, "apps"],
  ["the base's configuration with no base", { configFrom: "base" }, "there is no base"],
])("refuses %s", async (_, request, reason) => {
  const error = await lintIn(createRepo({ "apps/role.yaml": ROLE }), request).catch((error) => error);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).toContain(reason);
});

test("the file at the root counts in a subfolder, with its paths from the root", async () => {
  const repo = createRepo({ ".ssa-lint.yaml": "exclude: apps/a.yaml", "apps/a.yaml": ROLE, "apps/b.yaml": ROLE });
  expect(headlines(await lintIn(repo.path("apps")))).toEqual(["apps/b.yaml:5 error aggregated-clusterrole-rules"]);
});

test("a named file may lie outside the repository", async () => {
  const config = createFolder({ "lint.yaml": "applier: flux" }).path("lint.yaml");
  const { findings } = await lintIn(createRepo({ "role.yaml": ROLE }), { config });
  expect(findings).toMatchObject([{ applier: "flux" }]);
});
