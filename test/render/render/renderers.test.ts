import { expect, test } from "@jest/globals";
import { headlines, lintIn } from "../../support/cli.js";
import { aggregatedRole, autoscaler } from "../../support/manifests.js";
import { chartYaml, under, withOnly, workload } from "../../support/render.js";
import { createFolder } from "../../support/repo.js";

const app = {
  "kustomization.yaml": "{namePrefix: a-, resources: [role.yaml]}",
  "role.yaml": aggregatedRole({ rules: [] }),
};
const chart = {
  "Chart.yaml": chartYaml(),
  "templates/web.yaml": workload(),
  "templates/hpa.yaml": `{{- if .Values.scale }}\n${autoscaler()}{{- end }}`,
};

test.each(["helm", "helm3"])("%s renders, overrides values, traces and explains a failure", async (helm) => {
  const folder = createFolder({
    ...under("web", chart),
    ...under("broken", {
      "Chart.yaml": chartYaml("broken"),
      "templates/_name.tpl": '{{ define "name" }}\n{{ .Values.a.b }}{{ end }}',
      "templates/config.yaml": '# {{ include "name" . }}',
    }),
  });
  const report = await lintIn(folder, { env: withOnly({ helm }) });
  expect(headlines(report)).toEqual([
    "broken/templates/_name.tpl:2 warning render-failed",
    "web/templates/web.yaml:5 warning autoscaled-replicas",
  ]);
  expect(report.findings[0].message).toMatch(/`broken\/templates\/_name\.tpl:2:\d+:? at <\.Values\.a\.b>: nil pointer/);
  expect(report.findings[1].message).not.toContain("guess");
});

test("kubectl stands in for kustomize", async () => {
  const report = await lintIn(createFolder(app), { env: withOnly({ kubectl: "kubectl" }) });
  expect(report.findings).toMatchObject([{ file: "role.yaml", line: 5, object: { name: "a-viewer" } }]);
});

test("missing renderers are said once, and resources are checked as they stand", async () => {
  const folder = createFolder({ ...under("a", chart), ...under("b", chart), ...under("c", app) });
  const report = await lintIn(folder, { env: withOnly({}) });
  expect(report.findings.map(({ rule, severity }) => `${severity} ${rule}`).sort()).toEqual([
    "warning aggregated-clusterrole-rules",
    "warning render-failed",
  ]);
  expect(report.findings.map(({ message }) => message).join()).toMatch(/`kustomize` and `helm`/);
});
