import { expect, test } from "@jest/globals";
import { formatJson } from "../../src/report/json.js";
import { formatText } from "../../src/report/text.js";
import { object, shell, useThrowaway, widget, widgets, withContainer } from "../rehearsal/support.js";
import { lintIn } from "../support/cli.js";
import { joinDocuments } from "../support/manifests.js";
import { createFolder } from "../support/repo.js";
import { MARKER, tracesIn } from "./broken.js";

const throwaway = useThrowaway({ controllers: false });

const secret = (name: string, ...body: string[]) => object("v1 Secret", `{name: ${name}}`, ...body);

test("the server's refusals are shown without the values that they quote", async () => {
  const refused = {
    "base64.yaml": secret("a", `data: {word: ${MARKER}}`),
    "number.yaml": secret("b", "stringData: {word: 8675309}"),
    "map.yaml": secret("c", `stringData: {word: {a: ${MARKER}}}`),
    "text.yaml": secret("d", `stringData: word:${MARKER}`),
    "key.yaml": secret("e", `stringData: {"word=${MARKER}": ""}`),
    "no-space.yaml": secret("f", `stringData: {word:${MARKER}: x}`),
    "docker.yaml": secret("g", "type: kubernetes.io/dockerconfigjson", `stringData: {.dockerconfigjson: ${MARKER}}`),
    "misplaced.yaml": secret("h", `word: ${MARKER}`),
    "label.yaml": object("v1 Secret", `{name: i, labels: {a: "${MARKER}!"}}`, `stringData: {word: "${MARKER}!"}`),
    "config.yaml": object("v1 ConfigMap", "{name: a}", `data: {password: [${MARKER}]}`),
    "variable.yaml": withContainer("env: [{name: DB_PASSWORD, value: 8675309}]"),
    "widget.yaml": widget(`password: ${MARKER}`, "values:", `  token: ${MARKER}`),
  };
  const lowercase = { type: "string", pattern: "^[a-z]+$" };
  const values = { type: "object", additionalProperties: lowercase };
  const crd = widgets({ type: "object", properties: { password: lowercase, values } });
  const report = await throwaway.rehearse({ ...refused, "crd.yaml": crd });
  expect(tracesIn(formatText(report, { hasColour: false, width: Infinity }) + formatJson(report))).toEqual([]);
  const answered = report.findings.filter(({ evidence }) => evidence === "server");
  expect(new Set(answered.map(({ file }) => file))).toEqual(new Set(Object.keys(refused)));
  expect(answered.find(({ file }) => file === "widget.yaml")?.message).toMatch(/spec\.password.*should match/);
});

test("an admission policy on the user's cluster is named, without the value that it quotes", async () => {
  const rule = "{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [secrets, configmaps]}";
  const policy = joinDocuments(
    object(
      "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy",
      "{name: strong}",
      "spec:",
      `  matchConstraints: {resourceRules: [${rule}], objectSelector: {matchLabels: {checked: "yes"}}}`,
      `  validations: [{expression: "false", messageExpression: "'too weak: ' + string(object.data.word)"}]`,
    ),
    object(
      "admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding",
      "{name: strong}",
      "spec: {policyName: strong, validationActions: [Deny]}",
    ),
  );
  const metadata = '{name: db, labels: {checked: "yes"}}';
  const files = {
    "config.yaml": object("v1 ConfigMap", metadata, `data: {word: ${MARKER}}`),
    "secret.yaml": object("v1 Secret", metadata, `stringData: {word: ${MARKER}}`),
  };
  const { server } = throwaway;
  await shell(
    server,
    createFolder({ ...files, "policy.yaml": policy }),
    `kubectl apply -f policy.yaml
     while kubectl create --dry-run=server -f secret.yaml; do sleep 0.2; done`,
  );
  const report = await lintIn(createFolder(files), { dryRun: { target: "cluster", kubeconfig: server.kubeconfig } });
  expect(tracesIn(formatText(report, { hasColour: false, width: Infinity }) + formatJson(report))).toEqual([]);
  expect(report.findings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/ValidatingAdmissionPolicy 'strong'.*too weak: …/),
    expect.stringContaining("ValidatingAdmissionPolicy 'strong'"),
  ]);
});
