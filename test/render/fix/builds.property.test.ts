// Random overlays read and write a workload with faults. The real Kustomize and Helm show what the fixes did to them.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "@jest/globals";
import fc from "fast-check";
import { parse } from "yaml";
import { applyFixes } from "../../../src/cli/apply-fixes.js";
import { lintIn } from "../../support/cli.js";
import { lines } from "../../support/manifests.js";
import { CLEAN_ENV, createFolder } from "../../support/repo.js";

const REVISION = "deployment.kubernetes.io/revision";
const MARKER = "STAKATER_WEB_CONFIGMAP";
const ENV = "/spec/template/spec/containers/0/env";

/** By a word of the fault's line, how to take the field out of a rendered Deployment. */
const FAULTS = {
  uid: (web) => delete web.metadata.uid,
  revision: (web) => delete web.metadata.annotations?.[REVISION],
  replicas: (web) => delete web.spec.replicas,
  [MARKER]: ({ spec }) => {
    const [container] = spec.template.spec.containers;
    container.env = container.env.filter(({ name }) => name !== MARKER);
  },
};

const workload = fc
  .record({
    env: fc.shuffledSubarray(["A", "B", MARKER], { minLength: 3 }),
    hasTeam: fc.boolean(),
    hasAlias: fc.boolean(),
  })
  .map(({ env, hasTeam, hasAlias }) =>
    lines(
      "apiVersion: apps/v1",
      "kind: Deployment",
      "metadata:",
      "  name: web",
      "  uid: 5d8f",
      "  annotations:",
      ...(hasTeam ? ["    team: shop"] : []),
      `    ${REVISION}: r3`,
      "spec:",
      `  replicas: ${hasAlias ? "&count " : ""}3`,
      `  minReadySeconds: ${hasAlias ? "*count" : 3}`,
      "  selector: {matchLabels: {app: web}}",
      "  template:",
      "    metadata: {labels: {app: web}}",
      "    spec:",
      "      containers:",
      "        - name: main",
      "          image: web:1",
      "          env:",
      ...env.map((name) => `            - {name: ${name}, value: v${name.length}${name[0]}}`),
    ),
  );

const AUTOSCALER = JSON.stringify({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name: "web" },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "web" }, maxReplicas: 9 },
});

const index = fc.nat(2);
const textField = fc.oneof(
  fc.constantFrom("/metadata/uid", `/metadata/annotations/${REVISION.replace("/", "~1")}`, "/metadata/name"),
  index.map((at) => `${ENV}/${at}/value`),
);
const operation = fc.oneof(
  fc.constantFrom(
    { op: "test", path: "/spec/replicas", value: 3 },
    { op: "test", path: "/metadata/uid", value: "5d8f" },
    { op: "add", path: "/metadata/annotations/owner", value: "me" },
    { op: "add", path: `${ENV}/-`, value: { name: "LAST" } },
    { op: "copy", from: "/metadata/annotations", path: "/spec/template/metadata/annotations" },
    { op: "copy", from: "/spec/replicas", path: "/spec/progressDeadlineSeconds" },
    { op: "replace", path: "/spec/minReadySeconds", value: 5 },
  ),
  textField.map((from) => ({ op: "copy", from, path: "/spec/template/spec/hostname" })),
  index.map((at) => ({ op: "replace", path: `${ENV}/${at}/value`, value: "patched" })),
  index.map((at) => ({ op: "remove", path: `${ENV}/${at}` })),
  index.map((at) => ({ op: "move", from: `${ENV}/${at}`, path: `${ENV}/0` })),
);
const dottedField = fc.oneof(
  fc.constantFrom("metadata.uid", `metadata.annotations.[${REVISION}]`, "metadata.name"),
  fc
    .constantFrom("0", "1", "2", "[name=A]", `[name=${MARKER}]`)
    .map((at) => `spec.template.spec.containers.0.env.${at}.value`),
);
const overlay = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.array(operation, { minLength: 1, maxLength: 2 }).map((operations) => ({
      patches: [{ target: { kind: "Deployment" }, patch: JSON.stringify(operations) }],
    })),
  },
  fc
    .tuple(
      dottedField,
      dottedField.filter((field) => field !== "metadata.name"),
    )
    .map(([fieldPath, target]) => ({
      replacements: [
        {
          source: { kind: "Deployment", fieldPath },
          targets: [{ select: { kind: "Deployment" }, fieldPaths: [target] }],
        },
      ],
    })),
);

const repository = fc
  .record({
    web: workload,
    overlays: fc.array(overlay, { minLength: 1, maxLength: 2 }),
    layout: fc.constantFrom("base", "component", "chart"),
  })
  .map(({ web, overlays, layout }) => {
    const isChart = layout === "chart";
    const file = isChart ? "web/templates/web.yaml" : "web/web.yaml";
    const files = {
      [file]: `${web}---\n${AUTOSCALER}\n`,
      ...(isChart
        ? { "web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "web/values.yaml": "{}" }
        : { "web/kustomization.yaml": "resources: [web.yaml]" }),
    };
    const start = isChart
      ? { helmGlobals: { chartHome: ".." }, helmCharts: [{ name: "web" }] }
      : { resources: ["../web"] };
    overlays.forEach((settings, number) => {
      if (layout === "component")
        files[`part${number}/kustomization.yaml`] = JSON.stringify({ kind: "Component", ...settings });
      const own = layout === "component" ? { components: [`../part${number}`] } : settings;
      files[`overlay${number}/kustomization.yaml`] = JSON.stringify({ ...start, ...own });
    });
    const kustomize = (folder) => [
      "kustomize",
      "build",
      "--enable-helm",
      "--load-restrictor=LoadRestrictionsNone",
      folder,
    ];
    const commands = [
      isChart ? ["helm", "template", "web"] : kustomize("web"),
      ...overlays.map((_, number) => kustomize(`overlay${number}`)),
    ];
    return { file, files, commands };
  });

/** Each unit's objects, or nothing for one that does not build. */
function buildAll(folder, commands) {
  return Promise.all(
    commands.map(([program, ...args]) =>
      promisify(execFile)(program, args, { cwd: folder.root, env: CLEAN_ENV }).then(
        ({ stdout }) => stdout.split(/^---$/m).flatMap((text) => parse(text) ?? []),
        () => undefined,
      ),
    ),
  );
}

/** The output of the units that built before, without the faults' fields. */
function comparable(units, before, faults) {
  return structuredClone(units).map((objects, unit) => {
    if (!before[unit]) return undefined;
    for (const web of objects?.filter(({ kind }) => kind === "Deployment") ?? []) {
      for (const fault of faults) FAULTS[fault](web);
      if (Object.keys(web.metadata.annotations ?? {}).length === 0) delete web.metadata.annotations;
    }
    return objects;
  });
}

test("after the fixes, each unit still builds and differs only in the reported fields", async () => {
  const seen = { fixed: 0, withheld: 0, fixedInCharts: 0 };
  for (const { file, files, commands } of fc.sample(repository, { seed: 1, numRuns: 14 })) {
    const folder = createFolder(files);
    const [before, { findings, root }] = await Promise.all([buildAll(folder, commands), lintIn(folder)]);
    const faultOf = ({ line }) => Object.keys(FAULTS).find((word) => files[file].split("\n")[line - 1].includes(word));
    const fixed = applyFixes(findings, root, true).fixed.map(faultOf);
    const after = await buildAll(folder, commands);
    expect(before[0]).toBeDefined();
    // The files are part of the comparison so that a failure shows them.
    expect({ files, units: comparable(after, before, fixed) }).toEqual({
      files,
      units: comparable(before, before, fixed),
    });
    seen.fixed += fixed.length;
    if (file.includes("templates")) seen.fixedInCharts += fixed.length;

    // A fix that a trial build refused does harm when it is made by hand.
    const text = folder.read(file);
    for (const finding of findings.filter(({ help }) => /would no longer|would change too/.test(help))) {
      const line = `${files[file].split("\n")[finding.line - 1]}\n`;
      folder.write({ [file]: text.replace(line, "").replace("  annotations:\nspec", "spec") });
      const faults = [...fixed, faultOf(finding)];
      const forced = await buildAll(folder, commands);
      expect({ files, line, units: comparable(forced, before, faults) }).not.toEqual({
        files,
        line,
        units: comparable(before, before, faults),
      });
      seen.withheld++;
    }
  }
  for (const amount of Object.values(seen)) expect(amount).toBeGreaterThan(2);
});
