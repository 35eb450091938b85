import { expect, test } from "@jest/globals";
import { headlines, runCli } from "../../support/cli.js";
import { chartIn, lintChange, lintFiles, SCALED, scaledAt } from "../../support/deployers.js";
import { createFolder } from "../../support/repo.js";
import { appliersIn, gapsOf } from "../../support/steps.js";

const FILES = { ...chartIn("chart"), "infra/on.yaml": "autoscaling: true", "infra/t.tftpl": "autoscaling: ${on}\n" };
const FOUND = [scaledAt("chart/templates/web.yaml")];
const release = (body) =>
  `resource "helm_release" "web" {\n  name = "web"\n  chart = "\${path.module}/../chart"\n  ${body}\n}\n`;

test.each([
  ["", []],
  ['values = [file("on.yaml")]', FOUND],
  ['values = ["${file("${path.module}/on.yaml")}"]', FOUND],
  ['values = [file("on.yaml"), yamlencode({ autoscaling = false })]', []],
  ["values = [<<-EOT\n    image: ${aws_ecr_repository.web.url}\n    autoscaling: ${1 == 1}\n  EOT\n  ]", FOUND],
  ['values = [templatefile("t.tftpl", { on = true })]', FOUND],
  ['set {\n name = "autoscaling"\n value = true\n }', FOUND],
  ['set = [{ name = "autoscaling", value = "true" }]', FOUND],
  [
    'dynamic "set" {\n for_each = { autoscaling = true }\n content {\n name = set.key\n value = set.value\n }\n }',
    FOUND,
  ],
])("helm_release with %j", async (body, findings) => {
  const report = await lintFiles({ ...FILES, "infra/main.tf": release(body) });
  expect([headlines(report), gapsOf(report)]).toEqual([findings, []]);
  expect(report.findings.map(({ applier }) => applier)).toEqual(findings.map(() => "helm3"));
});

test.each([
  ["a default", { "infra/variables.tf": 'variable "on" { default = true }' }],
  [
    "a variables file",
    { "infra/variables.tf": 'variable "on" { default = false }', "infra/envs/prod.tfvars": "on = true" },
  ],
  [
    "a module's caller",
    { "prod/main.tf": 'locals { on = true }\nmodule "web" {\n  source = "../infra"\n  on = local.on\n}' },
  ],
])("a variable is set by %s", async (_, files) => {
  const main = release("values = [yamlencode({ autoscaling = var.on ? true : false })]");
  const { findings } = await lintFiles({ ...FILES, "infra/main.tf": main, ...files });
  expect(findings).toMatchObject([{ applier: "helm3", applierReason: expect.stringContaining("infra/main.tf:1") }]);
});

test("a release whose count is 0 deploys nothing", async () => {
  expect(await appliersIn({ ...FILES, "infra/main.tf": release("count = 0") })).toEqual([]);
});

test("a value that only Terraform knows is a gap on its line", async () => {
  const main = release("values = [yamlencode({\n autoscaling = module.cluster.is_large\n })]");
  expect(gapsOf(await lintFiles({ ...FILES, "infra/main.tf": main }))).toEqual(["infra/main.tf:5 partial"]);
});

test("a change to a template of values selects the release", async () => {
  const base = { ...FILES, "infra/main.tf": release('values = [templatefile("t.tftpl", { on = false })]') };
  expect(headlines(await lintChange(base, { "infra/t.tftpl": "autoscaling: true\n" }))).toEqual(FOUND);
});

test.each([
  ["kubectl_manifest", 'yaml_body = file("k8s/web.yaml")', "kubectl-client"],
  [
    "kubectl_manifest",
    'for_each = fileset("k8s", "*.yaml")\n yaml_body = file("k8s/${each.value}")\n server_side_apply = true',
    "kubectl-ssa",
  ],
  [
    "kubectl_manifest",
    "for_each = data.kubectl_path_documents.all.manifests\n yaml_body = each.value",
    "kubectl-client",
  ],
  ["kubernetes_manifest", 'manifest = yamldecode(file("k8s/web.yaml"))', "kubectl-ssa"],
  [
    "kubernetes_manifest",
    'manifest = yamldecode(file("k8s/web.yaml"))\n field_manager {\n force_conflicts = true\n }',
    "kubectl-ssa-force",
  ],
])("%s with %j is %s", async (type, body, applier) => {
  const main = `data "kubectl_path_documents" "all" { pattern = "./k8s/*.yaml" }\nresource "${type}" "web" {\n ${body}\n}`;
  expect(await appliersIn({ "k8s/web.yaml": SCALED, "main.tf": main })).toEqual([`plain files: ${applier}`]);
});

test("a file that does not parse, or a value that refers to itself, stops nothing", async () => {
  const main = `locals { a = [local.a, local.a] }\n${release("values = local.a")}`;
  expect(
    (await lintFiles({ ...FILES, "infra/main.tf": main, "infra/broken.tf": 'resource "helm_release" {{{ "' })).summary
      .objects,
  ).toBeGreaterThan(0);
});

test("the bundled command finds its parser", () => {
  expect(runCli(createFolder({ ...FILES, "infra/main.tf": release('values = [file("on.yaml")]') })).stdout).toContain(
    "infra/main.tf:1",
  );
});
