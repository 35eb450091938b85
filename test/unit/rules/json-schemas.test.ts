import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "@jest/globals";
import { Ajv } from "ajv";
import { parse } from "yaml";
import { BUILT_IN_RULES } from "../../../src/rules/built-in.js";
import { PROJECT_ROOT } from "../../support/paths.js";
import { createFolder } from "../../support/repo.js";

const read = (name) => fs.readFileSync(path.join(PROJECT_ROOT, name), "utf8");

const ajv = new Ajv({ validateFormats: false, allowUnionTypes: true });
for (const name of ["rule", "config"]) ajv.addSchema(JSON.parse(read(`schemas/${name}.schema.json`)), name);

const errorsIn = (schema, text) => (ajv.validate(schema, parse(text, { merge: true })) ? [] : ajv.errors);

test("npm run generate:docs has been run for schemas/", () => {
  const folder = createFolder();
  const args = ["--import", "tsx", "scripts/generate-json-schemas.ts", folder.root];
  execFileSync(process.execPath, args, { cwd: PROJECT_ROOT });
  for (const name of ["rule.schema.json", "config.schema.json"])
    expect(read(`schemas/${name}`)).toBe(folder.read(name));
});

test.each([...BUILT_IN_RULES.map(({ id }) => `rules/${id}.yaml`), "test/fixtures/rules-v1/queue-workers.yaml"])(
  "%s fits the rule schema",
  (name) => expect(errorsIn("rule", read(name))).toEqual([]),
);

test.each([read("test/fixtures/config-v1.yaml"), "{rules: {our-own: off}, ignore: [{rule: our-own}], exclude: }"])(
  "configuration %# fits its schema",
  (text) => expect(errorsIn("config", text)).toEqual([]),
);

test.each([
  ["rule", "{id: a, summary: b}"],
  ["rule", "{id: a, summary: b, advice: c, claims: [{target: Secret, field: .data, manger: d}]}"],
  ["config", "{applier: fluxcd}"],
  ["config", "{rules: {our-own: warn}}"],
  ["config", "{failOn: never}"],
])("the %s schema refuses %s", (schema, text) => {
  expect(errorsIn(schema, text)).not.toHaveLength(0);
});
