// A short run of `npm run check:refusals`, on objects that use most of the validated fields.
import fs from "node:fs";
import { expect, test } from "@jest/globals";
import { parseAllDocuments } from "yaml";
import { askerFor, compare, hasError } from "../../../scripts/refusals/compare.js";
import { mutantsOf, pickerFor } from "../../../scripts/refusals/mutations.js";
import { useControlPlane } from "../../support/cluster.js";
import { createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

const FOLDER = new URL("../../fixtures/valid-objects/", import.meta.url);
const OBJECTS = fs
  .readdirSync(FOLDER)
  .flatMap((name) => parseAllDocuments(fs.readFileSync(new URL(name, FOLDER), "utf8")))
  .map((document) => document.toJS());

const describeEdit = ({ body, edit, message, findings }) => `${body.kind}, ${edit}: ${message || findings[0]?.message}`;

test("the server and the offline check both accept the objects as they are", async () => {
  const unedited = OBJECTS.map((body) => ({ body, edit: "no edit" }));
  const results = await compare(unedited, await askerFor(server.api), createFolder({}).root);
  const disputed = results.filter(({ verdict, findings }) => verdict !== "accepted" || findings.length > 0);
  expect(disputed.map(describeEdit)).toEqual([]);
});

test("nine in ten of the server's refusals are found, and nothing that it accepts is an error", async () => {
  const mutants = mutantsOf(OBJECTS, 500, pickerFor(1));
  const results = await compare(mutants, await askerFor(server.api), createFolder({}).root);
  const accepted = results.filter(({ verdict }) => verdict === "accepted");
  const refused = results.filter(({ verdict }) => verdict === "refused");
  expect(accepted.length).toBeGreaterThan(100);
  expect(accepted.filter(hasError).map(describeEdit)).toEqual([]);
  expect(refused.filter(({ findings }) => findings.length > 0).length).toBeGreaterThan(0.9 * refused.length);
});
