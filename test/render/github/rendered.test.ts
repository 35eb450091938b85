import { describe, expect, test } from "@jest/globals";
import { autoscaler, deployment, faultyRole } from "../../support/github/manifests.js";
import { applySuggestion, openPullRequest } from "../../support/github/scenario.js";

const overlay = (prefix: string, ...more: string[]) =>
  `namePrefix: ${prefix}-\nresources:\n${["../base", ...more].map((path) => `- ${path}\n`).join("")}`;

describe("Kustomize", () => {
  const base = {
    "base/kustomization.yaml": "resources: [web.yaml]\n",
    "base/web.yaml": deployment(),
    "scaling/kustomization.yaml": "resources: [hpa.yaml]\n",
    "scaling/hpa.yaml": autoscaler(),
    "dev/kustomization.yaml": overlay("dev"),
    "prod/kustomization.yaml": overlay("prod"),
  };

  test("the comment goes on the line that brings the autoscaler in, and closes when that goes", async () => {
    const change = { "prod/kustomization.yaml": `namespace: shop\n${overlay("prod", "../scaling")}` };
    const { github, run, push, threads } = await openPullRequest(base, change);
    expect((await run()).findings).toEqual(["base/web.yaml:6 error autoscaled-replicas"]);
    expect(threads()).toEqual(["prod/kustomization.yaml:5 open"]);
    expect(github.comments[0].body).toContain("at [`base/web.yaml:6`]");
    await push({ "prod/kustomization.yaml": overlay("prod") });
    expect(threads()).toEqual(["prod/kustomization.yaml:5 fixed"]);
  });

  test("the comment goes where a patch that removed the field was", async () => {
    const scaled = overlay("prod", "../scaling");
    const patch = "patches:\n- target: {kind: Deployment}\n  patch: |\n    - {op: remove, path: /spec/replicas}\n";
    const { run, threads } = await openPullRequest(
      { ...base, "prod/kustomization.yaml": scaled + patch },
      { "prod/kustomization.yaml": scaled },
    );
    expect((await run()).findings).toEqual(["base/web.yaml:6 error autoscaled-replicas"]);
    expect(threads()).toEqual(["prod/kustomization.yaml:4 open"]);
  });

  test("a line keeps its one comment as overlays that rename its object come and go", async () => {
    const { github, run, push, threads } = await openPullRequest(base, {
      "base/kustomization.yaml": "resources: [web.yaml, role.yaml]\n",
      "base/role.yaml": faultyRole(),
    });
    await run();
    await push({ "canary/kustomization.yaml": overlay("canary") });
    expect(threads()).toEqual(["base/role.yaml:8 open"]);
    expect(github.comments[0].body).toMatch(/`canary`[^]*```suggestion/);
    await push({ "base/role.yaml": applySuggestion(faultyRole(), github.comments[0]) });
    expect(threads()).toEqual(["base/role.yaml:8 fixed"]);
  });
});

describe("Helm", () => {
  const values = (isOn: boolean) => `ingress:\n  enabled: ${isOn}\nautoscaling:\n  enabled: ${isOn}\n`;
  const chart = {
    "chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}\n",
    "chart/values.yaml": values(false),
    "chart/templates/web.yaml": deployment(),
    "chart/templates/hpa.yaml": `{{- if .Values.autoscaling.enabled }}\n${autoscaler()}{{- end }}\n`,
  };

  test("the comment goes on the value that turns the autoscaler on, and closes with a guard", async () => {
    const { run, push, threads } = await openPullRequest(chart, { "chart/values.yaml": values(true) });
    expect((await run()).findings).toEqual(["chart/templates/web.yaml:6 error autoscaled-replicas"]);
    await run();
    expect(threads()).toEqual(["chart/values.yaml:4 open"]);
    const guarded = deployment().replace(/.*replicas.*\n/, "{{- if not .Values.autoscaling.enabled }}\n$&{{- end }}\n");
    expect((await push({ "chart/templates/web.yaml": guarded })).status).toBe(0);
    expect(threads()[0]).toBe("chart/values.yaml:4 fixed");
  });

  test("a suggestion in a template applies, and the comment is then fixed", async () => {
    const template = `{{- if true }}\n${faultyRole("{{ .Release.Name }}")}{{- end }}\n`;
    const { github, run, push, threads } = await openPullRequest(chart, { "chart/templates/role.yaml": template });
    await run();
    const fixed = applySuggestion(template, github.comments[0]);
    expect(fixed).toBe(template.replace("rules: []\n", ""));
    expect((await push({ "chart/templates/role.yaml": fixed })).status).toBe(0);
    expect(threads()).toEqual(["chart/templates/role.yaml:9 fixed"]);
  });

  test("a fix is seen although another chart could not be checked", async () => {
    const { run, push, threads } = await openPullRequest(chart, {
      "chart/templates/role.yaml": faultyRole(),
      "other/Chart.yaml": "{apiVersion: v2, name: other, version: 1.0.0}\n",
      "other/templates/a.yaml": '{{ fail "choose a value" }}\n',
    });
    await run();
    const step = await push({ "chart/templates/role.yaml": null });
    expect(step.summary).toMatch(/Incomplete[^]*Not checked[^]*other\/templates\/a\.yaml/);
    expect(threads()).toEqual(["chart/templates/role.yaml:8 fixed", "other/templates/a.yaml:1 open"]);
  });

  test("a chart that no longer renders is not called fixed", async () => {
    const { run, push, threads } = await openPullRequest(chart, { "chart/templates/role.yaml": faultyRole() });
    await run();
    await push({ "chart/templates/broken.yaml": '{{ fail "choose a value" }}\n' });
    expect(threads()[0]).toBe("chart/templates/role.yaml:8 open");
  });
});
