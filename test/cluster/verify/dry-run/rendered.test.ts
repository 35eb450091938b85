import { expect, test } from "@jest/globals";
import { answers, useThrowaway } from "../../../support/dry-run.js";
import { aggregatedRole, autoscaler, deployment } from "../../../support/manifests.js";
import { chartYaml, workload } from "../../../support/render.js";

const throwaway = useThrowaway();

test("a server confirms an overlay's conflict on the base's line", async () => {
  const report = await throwaway.rehearse({
    "base/kustomization.yaml": "resources: [web.yaml]",
    "base/web.yaml": deployment({ replicas: 2 }),
    "prod/kustomization.yaml": "{namePrefix: prod-, namespace: shop, resources: [../base, hpa.yaml]}",
    "prod/hpa.yaml": autoscaler({ minReplicas: 4 }),
  });
  expect(answers(report)).toEqual(["base/web.yaml:5 error"]);
});

test("what only a server refuses lands on the template's line", async () => {
  const report = await throwaway.rehearse({
    "Chart.yaml": chartYaml(),
    "templates/web.yaml": workload({ count: "replicas: {{ sub 0 1 }}" }),
  });
  expect(answers(report)).toEqual(["templates/web.yaml:5 error"]);
});

test("for a feature that a values override turned on, a server confirms the rules and adds nothing", async () => {
  const report = await throwaway.rehearse({
    "Chart.yaml": chartYaml(),
    "templates/extras.yaml": [
      `{{- if .Values.extras }}\n${aggregatedRole({ rules: [] })}`,
      workload({ count: "replicas: -1" }),
      `${autoscaler({ minReplicas: 4 })}{{- end }}`,
    ].join("---\n"),
  });
  expect(answers(report)).toContain("templates/extras.yaml:6 warning");
  expect(report.summary.errors).toBe(0);
});
