// Each printed snippet is pasted where its advice says, and must clear the finding.
import { expect, test } from "@jest/globals";
import { parse, stringify } from "yaml";
import { headlines } from "../../support/cli.js";
import {
  application,
  applicationSet,
  fluxKustomization,
  lintChange,
  lintFiles,
  REPLICAS,
  SCALED,
} from "../../support/deployers.js";
import { aggregatedRole, deployment } from "../../support/manifests.js";

function joined(own, added) {
  if (Array.isArray(own)) return [...own, ...added];
  if (typeof own !== "object") return added;
  return { ...own, ...Object.fromEntries(Object.keys(added).map((key) => [key, joined(own[key], added[key])])) };
}

const source = { path: "web" };
const withoutAutoscaler = {
  patch: "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, $patch: delete}",
};
const scaled = { "web/web.yaml": SCALED };
/** Another deployer needs the line, as it leaves the autoscaler out. */
const shared = {
  "web/web.yaml": deployment({ replicas: 2 }),
  "web/hpa.yaml": SCALED.split("---\n")[1],
  "other.yaml": application({ source: { path: "web", directory: { exclude: "hpa.yaml" } } }, "other"),
};

test.each([
  [
    "Argo CD that only hides the drift",
    { ...scaled, "app.yaml": application({ source, ignoreDifferences: [REPLICAS] }) },
  ],
  [
    "Argo CD that replaces",
    { ...scaled, "app.yaml": application({ source, syncPolicy: { syncOptions: ["Replace=true"] } }) },
  ],
  [
    "Argo CD that replaces a role",
    {
      "web/role.yaml": aggregatedRole({ name: '"no"' }),
      "app.yaml": application({ source, syncPolicy: { syncOptions: ["Replace=true"] } }),
    },
  ],
  ["an ApplicationSet", { ...shared, "app.yaml": applicationSet([{ clusters: {} }], { source }) }],
  ["Flux", { ...shared, "app.yaml": fluxKustomization(source) }],
  [
    "Flux, where another Kustomization builds the same folder",
    {
      ...scaled,
      "web/kustomization.yaml": "resources: [web.yaml]",
      "app.yaml": fluxKustomization(source),
      "other.yaml": fluxKustomization({ ...source, patches: [withoutAutoscaler] }, "other"),
    },
  ],
  ["kapp", { ...scaled, "app.yaml": "{}" }, "kapp"],
])("%s", async (_, files, applier = undefined) => {
  const { findings } = await lintFiles(files, { applier });
  expect(findings).toHaveLength(1);
  const snippet = parse(/```yaml\n(.*?)```/s.exec(findings[0].help)[1], { version: "1.1" });
  const addition = findings[0].help.includes("the template of") ? { spec: { template: snippet } } : snippet;
  const change = { "app.yaml": stringify(joined(parse(files["app.yaml"]), addition), { version: "1.1" }) };
  expect(headlines(await lintFiles({ ...files, ...change }, { applier }))).toEqual([]);
  expect(headlines(await lintChange(files, change, { applier }))).toEqual([]);
});

test("kapp cannot keep one item of a list, so no rebase rule is offered for it", async () => {
  const web = parse(deployment());
  web.spec.template.spec.containers[0].env = [{ name: "STAKATER_WEB_CONFIGMAP", value: "5d8f" }];
  const { findings } = await lintFiles({ "web.yaml": stringify(web) }, { applier: "kapp" });
  expect(findings).toMatchObject([{ rule: "reloader-marker", help: expect.not.stringContaining("rebaseRules") }]);
});
