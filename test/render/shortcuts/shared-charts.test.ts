// One chart makes the Applications of another. Without the shortcuts, Helm runs whenever a stage asks for a render, and
// all Applications are rendered.
import { expect, jest, test } from "@jest/globals";
import fc from "fast-check";
import { differenceOf } from "../../../scripts/history/difference.js";
import { createRepo } from "../../support/repo.js";
import { contentOf, samplesOf, spyOnExports, withReplaced } from "../../support/shortcuts/spies.js";

const { helmFor } = await spyOnExports("render/helm/cached-helm", "helmFor");
const { Sandbox } = await import("../../../src/run/sandbox.js");
const { application, chartIn } = await import("../../support/deployers.js");
const { lintIn } = await import("../../support/cli.js");
const run = jest.spyOn(Sandbox.prototype, "run");

const realHelmFor = helmFor.getMockImplementation();
function runningEachTime(...args) {
  const helm = realHelmFor(...args);
  return { ...helm, runOnce: helm.run };
}

const APPLICATION = application({ source: { path: "web", helm: { values: "VALUES" } } }, "NAME")
  .replace("NAME", "{{ $name }}")
  .replace("VALUES", "{{ toJson $values | quote }}")
  .replace("namespace: shop", "namespace: {{ $name }}");

const FILES = {
  ...chartIn("web"),
  "apps/Chart.yaml": "apiVersion: v2\nname: apps\nversion: 1.0.0\n",
  "apps/templates/apps.yaml": `{{- range $name, $values := .Values.apps }}\n---\n${APPLICATION}{{- end }}\n`,
};

const valuesWith = (apps) => ({ "apps/values.yaml": JSON.stringify({ apps }) });
const values = fc.record({ autoscaling: fc.boolean(), replicaCount: fc.integer({ min: 2, max: 9 }) });

test.each(samplesOf(fc.tuple(values, values, values), 3))(
  "change %# removes one Application and scales another, and leaves the third alone",
  async (removed, scaled, kept) => {
    const repo = createRepo({ ...FILES, ...valuesWith({ removed, scaled: { ...scaled, autoscaling: false }, kept }) });
    const wholeBase = (await lintIn(repo)).findings;
    repo.commit(valuesWith({ scaled: { ...scaled, autoscaling: true }, kept }));
    const wholeHead = (await lintIn(repo)).findings;

    const lint = () => lintIn(repo, { base: "HEAD^" });
    run.mockClear();
    const report = await lint();
    const runs = run.mock.calls.length;
    expect(report.findings).toContainEqual(expect.objectContaining({ rule: "autoscaled-replicas", isNew: true }));
    expect(differenceOf({ wholeBase, wholeHead, change: report.findings }).missed).toEqual([]);
    expect(JSON.stringify(report.units())).toContain("`scaled`");
    expect(JSON.stringify(report.units())).not.toContain("`kept`");

    run.mockClear();
    expect(contentOf(report)).toEqual(contentOf(await withReplaced([[helmFor, runningEachTime]], lint)));
    expect(run.mock.calls.length).toBeGreaterThan(runs);
  },
);
