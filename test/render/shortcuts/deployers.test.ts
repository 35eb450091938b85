// Without the shortcut, every deployer is rendered in the search for those that a change affects.
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { autoscaler, deployment, joinDocuments } from "../../support/manifests.js";
import { layOut } from "../../support/shortcuts/repositories.js";
import { contentOf, resultsOf, samplesOf, spyOnExports, withReplaced } from "../../support/shortcuts/spies.js";

const { candidateDeployers } = await spyOnExports("scope/candidate-deployers", "candidateDeployers");
const { application, applicationSet, fluxKustomization, kustomization } = await import("../../support/deployers.js");
const { headlines, lintIn } = await import("../../support/cli.js");

const TEAMS = Array.from({ length: 22 }, (_, index) => `team${index}`);
const SSA = { syncPolicy: { syncOptions: ["ServerSideApply=true"] } };

const DEPLOYERS = [
  (name, path) => application({ source: { path } }, name),
  (name, path) => application({ source: { path }, ...SSA }, name),
  (name, path) => fluxKustomization({ path: `./${path}` }, name),
  (name, path) =>
    applicationSet([{ list: { elements: [{ path }] } }], { source: { path: "{{path}}" } }).replace(
      "name: set",
      `name: ${name}`,
    ),
];

/** Each team has an overlay, and a deployer that one root lists. */
function repositoryOf(teams) {
  const files = teams.flatMap(({ deployer, deploys, workload, usesShared }, index) => {
    const [name, folder] = [TEAMS[index], `services/${TEAMS[index]}`];
    const resources = ["web.yaml", ...(usesShared ? ["../../shared/scaling"] : [])];
    return [
      [`apps/${name}.yaml`, deployer(name, `services/${deploys ?? name}`)],
      [`${folder}/kustomization.yaml`, kustomization({ resources })],
      [`${folder}/web.yaml`, deployment({ name: workload ?? name, replicas: 2 })],
    ];
  });
  return {
    ...Object.fromEntries(files),
    "apps/kustomization.yaml": kustomization({ resources: TEAMS.map((name) => `${name}.yaml`) }),
    "shared/scaling/kustomization.yaml": kustomization({ resources: ["hpa.yaml"] }),
    "shared/scaling/hpa.yaml": autoscaler({ name: "other" }),
  };
}

const rarely = (arbitrary) => fc.oneof({ weight: 6, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });

const team = fc.record({
  deployer: fc.constantFrom(...DEPLOYERS),
  deploys: rarely(fc.constantFrom("team0", "team1")),
  workload: rarely(fc.constant("web")),
  usesShared: rarely(fc.constant(true)),
});

const CHANGES = [
  { "services/team0/web.yaml": joinDocuments(deployment({ replicas: 3 }), autoscaler()) },
  {
    "services/team1/web.yaml": joinDocuments(deployment({ name: "team1", replicas: 2 }), autoscaler({ name: "team1" })),
  },
  { "shared/scaling/hpa.yaml": autoscaler() },
  { "services/team0/kustomization.yaml": null },
  { "services/team1/kustomization.yaml": kustomization({ resources: ["../team2"], namePrefix: "a-" }) },
];

async function compare(change) {
  const repo = layOut(change);
  const lint = async () => contentOf(await lintIn(repo, { base: "HEAD" }));
  const report = await lint();
  expect(report).toEqual(await withReplaced([[candidateDeployers, () => undefined]], lint));
  return report;
}

test("a change gives the same report when the deployers that point elsewhere are left out", async () => {
  const repositories = samplesOf(fc.array(team, { minLength: TEAMS.length, maxLength: TEAMS.length }), 15);
  for (const [index, teams] of repositories.entries())
    await compare({ base: repositoryOf(teams), head: CHANGES[index % CHANGES.length] });
  expect(resultsOf(candidateDeployers).filter((few) => few?.files.length < TEAMS.length / 2).length).toBeGreaterThan(9);
});

test("a deployer that points elsewhere still counts if it declares the same object", async () => {
  const base = repositoryOf(TEAMS.map(() => ({ deployer: DEPLOYERS[0] })));
  const report = await compare({
    base,
    head: { "services/team0/web.yaml": deployment({ name: "team5", replicas: 3 }) },
  });
  expect(headlines(report)).toEqual([expect.stringContaining("object-declared-twice")]);
});

test("a root that also lists a file beside the change is still built without the far deployers", async () => {
  const base = repositoryOf(TEAMS.map(() => ({ deployer: DEPLOYERS[2] })));
  base["services/team0/policy.yaml"] = autoscaler({ name: "none" });
  base["apps/kustomization.yaml"] += "  - ../services/team0/policy.yaml\n";
  candidateDeployers.mockClear();
  expect(headlines(await compare({ base, head: CHANGES[0] }))).toContainEqual(
    expect.stringMatching(/autoscaled-replicas/),
  );
  expect(resultsOf(candidateDeployers)[0].files).toEqual(["apps/team0.yaml"]);
});

test.each(["./services/team0", "./services"])("so does one that a patch points at %s", async (value) => {
  const patch = JSON.stringify([{ op: "replace", path: "/spec/path", value }]);
  const base = repositoryOf(TEAMS.map((name) => ({ deployer: DEPLOYERS[name === "team5" ? 2 : 0] })));
  base["apps/kustomization.yaml"] += kustomization({ patches: [{ target: { name: "team5" }, patch }] });
  expect((await compare({ base, head: CHANGES[0] })).units).toContainEqual(
    expect.objectContaining({ applier: "flux" }),
  );
});

test.each([
  ["./services/team0/eu", 2],
  ["./services/team0/us", 1],
])("with a patch that points at %s, a change to the first has %i deployers", async (value, deployers) => {
  const patch = JSON.stringify([{ op: "replace", path: "/spec/path", value }]);
  const base = repositoryOf(TEAMS.map((name) => ({ deployer: DEPLOYERS[name === "team5" ? 2 : 0] })));
  base["apps/kustomization.yaml"] += kustomization({ patches: [{ target: { name: "team5" }, patch }] });
  base["apps/team0.yaml"] = DEPLOYERS[0]("team0", "services/team0/eu");
  for (const region of ["eu", "us"]) {
    base[`services/team0/${region}/web.yaml`] = deployment({ name: region });
    base[`services/team0/${region}/kustomization.yaml`] = kustomization({ resources: ["web.yaml"] });
  }
  candidateDeployers.mockClear();
  const { units } = await compare({ base, head: { "services/team0/eu/web.yaml": deployment({ name: "other" }) } });
  expect(units).toHaveLength(deployers);
  expect(resultsOf(candidateDeployers).some(Boolean)).toBe(deployers === 1);
});

test("a redirected deployer counts for a component that it takes from beside its path", async () => {
  const patch = JSON.stringify([{ op: "replace", path: "/spec/path", value: "./services/team0/us" }]);
  const base = repositoryOf(TEAMS.map(() => ({ deployer: DEPLOYERS[0] })));
  base["apps/kustomization.yaml"] += kustomization({ patches: [{ target: { name: "team5" }, patch }] });
  base["apps/team0.yaml"] = fluxKustomization(
    { path: "./services/team0/eu", components: ["../scale"], targetNamespace: "shop" },
    "team0",
  );
  base["apps/team5.yaml"] = fluxKustomization(
    { path: "./services/team5", components: ["../scale"], targetNamespace: "shop" },
    "team5",
  );
  for (const region of ["eu", "us"]) {
    base[`services/team0/${region}/web.yaml`] = deployment({ name: region, replicas: 2 });
    base[`services/team0/${region}/kustomization.yaml`] = kustomization({ resources: ["web.yaml"] });
  }
  base["services/team0/scale/kustomization.yaml"] = kustomization({ kind: "Component", resources: ["hpa.yaml"] });
  base["services/team0/scale/hpa.yaml"] = autoscaler({ name: "none" });
  const report = await compare({ base, head: { "services/team0/scale/hpa.yaml": autoscaler({ name: "us" }) } });
  expect(headlines(report)).toEqual([expect.stringMatching(/us\/web.yaml.*autoscaled-replicas/)]);
});

test("an Application that lies unlisted beside a kustomization that was left out deploys nothing", async () => {
  const files = TEAMS.flatMap((name) => [
    [`argo/${name}/kustomization.yaml`, kustomization({ resources: ["app.yaml"] })],
    [`argo/${name}/app.yaml`, application({ source: { path: `services/${name}` }, ...SSA }, name)],
    [`services/${name}/kustomization.yaml`, kustomization({ resources: ["web.yaml"] })],
    [`services/${name}/web.yaml`, deployment({ name })],
  ]);
  const replace = { syncPolicy: { syncOptions: ["Replace=true"] } };
  const retired = application({ source: { path: "services/team0" }, ...replace }, "retired");
  const report = await compare({
    base: { ...Object.fromEntries(files), "argo/team1/retired.yaml": retired },
    head: { "services/team0/web.yaml": joinDocuments(deployment({ name: "team0" }), autoscaler({ name: "team0" })) },
  });
  expect(report.findings).toEqual([]);
});
