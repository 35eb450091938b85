import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "@jest/globals";
import { runCli } from "../../support/cli.js";
import { aggregatedRole, autoscaler, deployment, lines } from "../../support/manifests.js";
import { createFolder } from "../../support/repo.js";

const ESCAPE = "\u001b";
const scaled = createFolder({
  "web.yaml": deployment({ namespace: "shop", replicas: 3 }),
  "hpa.yaml": autoscaler({ namespace: "shop" }),
});

test("JSON has the documented fields, and no others", () => {
  expect(JSON.parse(runCli(scaled, ["--format", "json"]).stdout)).toEqual({
    version: 1,
    coverage: [],
    units: [
      { unit: "plain files", applier: "kubectl-ssa", fieldManager: "kubectl", reason: "the default", objects: 2 },
    ],
    summary: {
      passed: false,
      verdict: "failed",
      errors: 1,
      warnings: 0,
      notices: 0,
      suppressed: 0,
      files: 2,
      objects: 2,
      notChecked: 0,
    },
    findings: [
      {
        rule: "autoscaled-replicas",
        severity: "error",
        isNew: true,
        file: "web.yaml",
        line: 5,
        column: 3,
        endLine: 5,
        object: { apiVersion: "apps/v1", kind: "Deployment", name: "web", namespace: "shop" },
        field: ".spec.replicas",
        manager: "kube-controller-manager",
        applierReason: "the default",
        applier: "kubectl-ssa",
        outcome: "conflict",
        evidence: "static",
        message: expect.any(String),
        help: expect.any(String),
        related: [{ file: "hpa.yaml", line: 5, message: expect.any(String) }],
        fix: "unsafe",
      },
    ],
  });
});

describe("text", () => {
  test("marks the key, and shows the related line", () => {
    const { stdout } = runCli(scaled);
    expect(stdout).toMatch(/^web\.yaml:5:3: error \[autoscaled-replicas\]\n/);
    expect(stdout).toContain(lines("     5 |   replicas: 3", "       |   ^^^^^^^^"));
    expect(stdout).toMatch(/^ {2}hpa\.yaml:5:3: .*\n +5 \| {3}scaleTargetRef/m);
  });

  test("gives the same advice once", () => {
    const role = aggregatedRole({ rules: [] });
    const { stdout } = runCli(createFolder({ "a.yaml": role, "b.yaml": role }));
    expect(stdout.match(/help: \w+ \w+/g)).toEqual(["help: Delete the", "help: As above"]);
  });

  test("has colour only when asked, on a pipe", () => {
    const plain = runCli(scaled).stdout;
    const coloured = runCli(scaled, [], { env: { FORCE_COLOR: "1" } }).stdout;
    expect(plain).not.toContain(ESCAPE);
    expect(coloured).toContain(`${ESCAPE}[31merror`);
    expect(stripVTControlCharacters(coloured)).toBe(plain);
    expect(runCli(scaled, [], { env: { FORCE_COLOR: "1", NO_COLOR: "1" } }).stdout).toBe(plain);
  });

  test("spells out control characters in names", () => {
    const folder = createFolder({ [`a${ESCAPE}[1m.yaml`]: aggregatedRole({ name: String.raw`"b\e[1m"`, rules: [] }) });
    const { stdout } = runCli(folder);
    expect(stdout).toContain(String.raw`a\u001b[1m.yaml:5:1`);
    expect(stdout).not.toContain(ESCAPE);
  });
});

describe("a Secret's value is in no output", () => {
  const VALUE = "swordfish";
  const secret = (data) => lines("apiVersion: v1", "kind: Secret", "metadata: {name: login}", `data: ${data}`);
  const secretJson = { apiVersion: "v1", kind: "Secret", metadata: { name: "login" }, data: { password: VALUE } };
  const roleJson = {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: "viewer" },
    aggregationRule: { clusterRoleSelectors: [{}] },
    rules: [],
  };

  describe.each([
    ["an open quote", secret(`{password: "${VALUE}}`)],
    ["a value that reads as an alias", secret(`{password: *${VALUE}}`)],
    ["a value that reads as a tag", secret(`{password: !${VALUE}!x y}`)],
    ["a value that reads as a tag with a bad escape", secret(`{password: !${VALUE}%zz y}`)],
    ["a template", secret(`{password: {{ default "${VALUE}" }}}`)],
    ["a List on one line", JSON.stringify({ apiVersion: "v1", kind: "List", items: [secretJson, roleJson] })],
    ["a JSON stream on one line", JSON.stringify(secretJson) + JSON.stringify(roleJson)],
  ])("for %s", (_, text) => {
    test.each(["text", "json"])("as %s", (format) => {
      const { stdout, stderr } = runCli(createFolder({ "secret.yaml": text }), ["--format", format]);
      expect(stdout).toContain("secret.yaml");
      expect(stdout + stderr).not.toContain(VALUE);
    });
  });
});
