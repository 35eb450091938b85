// What the rules about a change predict and advise, tried with the real kubectl.
import { describe, expect, test } from "@jest/globals";
import { annotationBytesOf } from "../../../src/kubernetes/last-applied.js";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { codeIn, shell } from "../../support/dry-run.js";
import { createChange, createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

const FLAGS = { "kubectl-ssa": ["--server-side"], "kubectl-client": [] };
const apply = (body, ...flags) => server.kubectl(["apply", ...flags, "-f", "-"], JSON.stringify(body));

async function lintChange(before, after, applier) {
  const repo = createChange({ "a.json": JSON.stringify(before) }, { "a.json": JSON.stringify(after) });
  return (await lintIn(repo, { base: "main", applier })).findings;
}

let made = 0;

/** Versions of one new workload. */
function versionsOf(kind) {
  const name = `web-${made++}`;
  return (spec = {}, pod = {}, container = {}) => ({
    apiVersion: "apps/v1",
    kind,
    metadata: { name },
    spec: {
      ...spec,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { ...pod, containers: [{ name: "main", image: "web", ...container }] },
      },
    },
  });
}

describe.each([
  { kind: "Deployment", key: "strategy", type: "Recreate", tuned: { maxSurge: 1 } },
  { kind: "StatefulSet", key: "updateStrategy", type: "OnDelete", tuned: { partition: 1 } },
])("a $kind that switches to $type", ({ kind, key, type, tuned }) => {
  const histories = [
    [undefined, { type }],
    [undefined, { type, rollingUpdate: null }],
    [{}, { type }],
    [{ type: "RollingUpdate" }, { type }],
    [{ type: "RollingUpdate", rollingUpdate: null }, { type }],
    [{ rollingUpdate: tuned }, { type }],
  ];
  test.each(Object.keys(FLAGS).flatMap((applier) => histories.map(([from, to]) => [applier, from, to])))(
    "is reported just when it is refused: %s, from %j to %j",
    async (applier: string, from, to) => {
      const version = versionsOf(kind);
      const [before, after] = [version({ [key]: from }), version({ [key]: to })];
      expect(await apply(before, ...FLAGS[applier])).toMatchObject({ status: 0 });
      const { status } = await apply(after, ...FLAGS[applier]);
      const rules = (await lintChange(before, after, applier)).map(({ rule }) => rule);
      expect(rules).toEqual(status === 0 ? [] : ["strategy-switch"]);
    },
  );

  test.each(Object.keys(FLAGS))("passes once an empty block has been deployed, under %s", async (applier) => {
    const version = versionsOf(kind);
    for (const strategy of [undefined, { rollingUpdate: {} }, { type }])
      expect(await apply(version({ [key]: strategy }), ...FLAGS[applier])).toMatchObject({ status: 0 });
  });

  test("passes after the advised patch", async () => {
    const version = versionsOf(kind);
    const [before, after] = [version(), version({ [key]: { type } })];
    await apply(before, "--server-side");
    const [{ help }] = await lintChange(before, after, "kubectl-ssa");
    await shell(server, createFolder({}), codeIn(help, "sh"));
    expect(await apply(after, "--server-side")).toMatchObject({ status: 0 });
  });
});

describe.each([
  [
    "a volume's source",
    [{ volumes: [{ name: "data", configMap: { name: "a" } }] }],
    [{ volumes: [{ name: "data", secret: { secretName: "a" } }] }],
  ],
  [
    "a probe's handler",
    [{}, { livenessProbe: { httpGet: { port: 80 } } }],
    [{}, { livenessProbe: { tcpSocket: { port: 80 } } }],
  ],
])("%s that is swapped", (_, from, to) => {
  test.each([
    ["is refused where Helm 3 made the object", true],
    ["passes where nobody else owns it", false],
  ])("%s, and so is a warning", async (__, isCoOwned) => {
    const version = versionsOf("Deployment");
    const [before, after] = [version({}, ...from), version({}, ...to)];
    if (isCoOwned) await server.kubectl(["create", "--field-manager=helm", "-f", "-"], JSON.stringify(before));
    expect(await apply(before, "--server-side")).toMatchObject({ status: 0 });
    const { stderr } = await apply(after, "--server-side", "--force-conflicts");
    expect(stderr).toMatch(isCoOwned ? /may not specify more than 1/ : /^$/);
    expect(await lintChange(before, after, "flux")).toMatchObject([{ rule: "swapped-source", severity: "warning" }]);
  });
});

describe.each([
  ["no annotations", { name: "large" }],
  ["annotations that JSON escapes", { name: "large", namespace: "default", annotations: { note: '"<é>"\n' } }],
])("client-side apply of an object with %s", (_, metadata) => {
  test.each([
    [0, []],
    [1, ["last-applied-too-large"]],
  ])("%i bytes over the limit", async (excess, rules) => {
    const filled = (length) => ({
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata,
      data: { a: `&${"x".repeat(length)}` },
    });
    const body = filled(256 * 1024 + excess - annotationBytesOf(filled(0)));
    const { findings } = await lintIn(createFolder({ "a.json": JSON.stringify(body) }), { applier: "kubectl-client" });
    expect(findings.map(({ rule }) => rule)).toEqual(rules);
    expect((await apply(body, "--dry-run=server")).stderr).toMatch(excess ? /Too long/ : /^$/);
  });
});
