// One change creates and updates an object for each value in the fixture. The server and the offline check both judge it.
import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { parse } from "yaml";
import { APPLY_PATCH } from "../../../src/cluster/api.js";
import { lintIn } from "../../support/cli.js";
import { eventually, useControlPlane } from "../../support/cluster.js";
import { widgets } from "../../support/objects.js";
import { createChange } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

const entries = parse(fs.readFileSync(new URL("../../fixtures/crd-validation.yaml", import.meta.url), "utf8"));

const writes = entries.flatMap(({ values = [], skipped = [], updates = [] }, entry) =>
  [...[...values, ...skipped].map((value) => [undefined, value]), ...updates].map((pair, index) => {
    const name = `w${entry}-${index}`;
    const [before, after] = pair.map((value) =>
      value === undefined
        ? undefined
        : { apiVersion: "example.com/v1", kind: "Widget", metadata: { name }, spec: { [`f${entry}`]: value } },
    );
    return { name, title: `${name} ${JSON.stringify(pair)}`, before, after, isSkipped: skipped.includes(pair[1]) };
  }),
);

const crdWith = (schemaOf) =>
  widgets({ properties: Object.fromEntries(entries.map((entry, index) => [`f${index}`, schemaOf(entry)])) });
const [lenient, strict] = [crdWith(({ schema }) => schema), crdWith(({ schema, stricter }) => stricter ?? schema)];

const apply = (body, query = {}) =>
  server.api.request("PATCH", `/apis/example.com/v1/namespaces/default/widgets/${body.metadata.name}`, {
    body,
    contentType: APPLY_PATCH,
    query: { fieldManager: "test", ...query },
  });

async function install(crd) {
  expect(await server.kubectl(["apply", "--server-side", "-f", "-"], crd)).toMatchObject({ stderr: "" });
  await server.kubectl(["wait", "--for=condition=Established", "crd", "--all"]);
}

test("the offline check calls an error just what the server refuses", async () => {
  await install(lenient);
  for (const { before } of writes) if (before) expect(await apply(before)).toMatchObject({ ok: true });
  await install(strict);
  const probe = writes.findLast(({ before }) => before).before;
  await eventually(async () =>
    expect(await apply({ ...probe, metadata: { name: "probe" } }, { dryRun: "All" })).toMatchObject({ status: 422 }),
  );
  const answers = await Promise.all(writes.map(({ after }) => apply(after)));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200, 201, 422]));

  const filesOf = (end) =>
    Object.fromEntries(
      writes.flatMap((write) => (write[end] ? [[`${write.name}.json`, JSON.stringify(write[end])]] : [])),
    );
  const repo = createChange({ "crd.yaml": lenient, ...filesOf("before") }, { "crd.yaml": strict, ...filesOf("after") });
  const { findings, coverage } = await lintIn(repo, { base: "main" });
  const titlesOf = (files) => writes.filter(({ name }) => files.includes(`${name}.json`)).map(({ title }) => title);
  expect(titlesOf(findings.filter(({ severity }) => severity === "error").map(({ file }) => file))).toEqual(
    writes.filter(({ isSkipped }, index) => !isSkipped && !answers[index].ok).map(({ title }) => title),
  );
  expect(titlesOf(coverage.filter(({ status }) => status === "partial").map(({ file }) => file))).toEqual(
    writes.filter(({ isSkipped }) => isSkipped).map(({ title }) => title),
  );
});
