// Without the shortcut, ssa-lint examines every object of which another object claims a field.
import { expect, jest, test } from "@jest/globals";
import { Claims } from "../../../src/rules/claims.js";
import { headlines, lintIn } from "../../support/cli.js";
import { autoscaler, deployment, lines } from "../../support/manifests.js";
import { changeOf, EXAMPLES, layOut } from "../../support/shortcuts/repositories.js";
import { contentOf, samplesOf, withReplaced } from "../../support/shortcuts/spies.js";

const followReferences = Claims.prototype.referredTo;
const referredTo = jest.spyOn(Claims.prototype, "referredTo");

const ALL = { has: () => true };

function followAllReferences(unit) {
  return followReferences.call(this, unit, { kinds: ALL, names: ALL, words: ALL });
}

async function compare(change) {
  const repo = layOut(change);
  const lint = async () => {
    referredTo.mockClear();
    const report = contentOf(await lintIn(repo, { base: "HEAD" }));
    return { report, examined: referredTo.mock.results.flatMap(({ value }) => value).length };
  };
  const short = await lint();
  const plain = await withReplaced([[referredTo, followAllReferences]], lint);
  expect(short.report).toEqual(plain.report);
  return { report: short.report, isSpared: short.examined < plain.examined };
}

test("a change gives the same report when only the kinds and names that it touches are followed", async () => {
  const related = EXAMPLES.filter((objects) => objects.length > 1);
  const runs = [];
  for (const change of samplesOf(changeOf(related, 2), 100)) {
    const { report, isSpared } = await compare(change);
    runs.push({ isSpared, reachesOut: report.findings.some(({ file }) => !(file in change.head)) });
  }
  expect(runs.filter(({ isSpared }) => isSpared).length).toBeGreaterThan(5);
  expect(runs.filter(({ reachesOut }) => reachesOut).length).toBeGreaterThan(3);
});

const scalable = (path) =>
  lines(
    "apiVersion: apiextensions.k8s.io/v1",
    "kind: CustomResourceDefinition",
    "metadata: {name: widgets.example.com}",
    "spec:",
    "  group: example.com",
    "  names: {kind: Widget, plural: widgets}",
    `  versions: [{name: v1, subresources: {scale: {specReplicasPath: ${path}, statusReplicasPath: .status.size}}}]`,
  );

/** Unlike an autoscaler's, its claim names the kind of its target. */
const RULE = lines(
  "id: widget-size",
  "summary: A Sizer scales the Widget of its name",
  "claims:",
  "  - source:",
  "      kinds: Sizer.example.com",
  `      refersTo: '{"name": source.metadata.name}'`,
  "    target: Widget.example.com",
  "    field: .spec.replicas",
  "    subresource: scale",
  "    except: {kinds: Pause.example.com, when: source.metadata.name == object.metadata.name}",
  "    manager: sizer",
  "advice: Delete it.",
);

const custom = (kind) =>
  lines("apiVersion: example.com/v1", `kind: ${kind}`, "metadata: {name: web}", "spec: {size: 2}");

const SIZED = {
  ".ssa-lint.yaml": "customRules: [rules]",
  "rules/size.yaml": RULE,
  "apps/widget.yaml": custom("Widget"),
  "apps/sizer.yaml": custom("Sizer"),
  "far/crd.yaml": scalable(".spec.size"),
};

/** `files` lie in `apps/gone`, and keep the claim off the size until that folder is deleted. */
async function expectFindingWithout(files) {
  const { report } = await compare({ base: { ...SIZED, ...files }, head: { "apps/gone": null } });
  expect(headlines(report)).toEqual(["apps/widget.yaml:4 error widget-size"]);
}

const NEARER_CRD = { "apps/gone/crd.yaml": scalable(".spec.count") };

test("deleting an exception brings its claim back", () =>
  expectFindingWithout({ "apps/gone/pause.yaml": custom("Pause") }));

test("deleting the nearer CRD gives its objects another scale path", () => expectFindingWithout(NEARER_CRD));

test("so does deleting it from another unit", () =>
  expectFindingWithout({ ...NEARER_CRD, "apps/gone/kustomization.yaml": "resources: [crd.yaml]" }));

test("a file that no kustomization lists any more joins the plain files, though it is untouched", async () => {
  const base = {
    "apps/web.yaml": deployment({ replicas: 2 }),
    "apps/scaling/hpa.yaml": autoscaler(),
    "apps/scaling/kustomization.yaml": "resources: [hpa.yaml]",
  };
  const { report } = await compare({ base, head: { "apps/scaling/kustomization.yaml": null } });
  expect(headlines(report)).toEqual(["apps/web.yaml:5 error autoscaled-replicas"]);
});

test("deleting an exception of another name brings a claim on a plain field back", () =>
  expectFindingWithout({
    "rules/size.yaml": RULE.replace(/replicas\n.*scale/, "size").replace(" == object", " != object"),
    "apps/gone/pause.yaml": custom("Pause").replace("web", "all"),
  }));

test("deleting the nearer copy of a workload turns its autoscaler to the other", async () => {
  const base = {
    "apps/hpa.yaml": autoscaler().replace("name: web", "name: scaler"),
    "apps/gone/web.yaml": deployment(),
    "far/web.yaml": deployment({ replicas: 2 }),
  };
  const { report } = await compare({ base, head: { "apps/gone": null } });
  expect(headlines(report)).toEqual(["far/web.yaml:5 error autoscaled-replicas"]);
});

test("deleting an autoscaler shows the claim that its own had hidden", async () => {
  const base = {
    "web.yaml": deployment({ replicas: 2 }),
    "hpa.yaml": autoscaler({ name: "scaler", target: { name: "web" } }),
    "keda.yaml": lines(
      "apiVersion: keda.sh/v1alpha1",
      "kind: ScaledObject",
      "metadata: {name: queue}",
      "spec: {scaleTargetRef: {name: web}}",
    ),
  };
  const { report } = await compare({ base, head: { "hpa.yaml": null } });
  expect(headlines(report)).toEqual(["web.yaml:5 error keda-replicas"]);
});
