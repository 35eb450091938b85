// Reads test/fixtures/cases/. The README there explains the format.
import fs from "node:fs";
import path from "node:path";
import { type CollectionTag, parseDocument } from "yaml";
import * as z from "zod";
import { APPLIER_NAMES } from "../../src/appliers/appliers.js";
import { aggregatedRole, autoscaler, crd, deployment, joinDocuments } from "./manifests.js";
import { PROJECT_ROOT } from "./paths.js";
import { createChange, createRepo, type Repo } from "./repo.js";

const FOLDER = path.join(PROJECT_ROOT, "test/fixtures/cases");

const customTags = Object.entries({ deployment, autoscaler, aggregatedRole, crd }).map(
  ([name, build]): CollectionTag => ({ tag: `!${name}`, collection: "map", resolve: (map) => build(map.toJSON()) }),
);

const documents = z.array(z.string()).transform((texts) => joinDocuments(...texts));
const files = z.record(z.string(), z.union([z.string(), documents, z.null(), z.strictObject({ linkTo: z.string() })]));

const finding = z.preprocess(
  (entry) => (typeof entry === "string" ? { is: entry } : entry),
  z.looseObject({ is: z.string(), message: z.string().optional(), help: z.string().optional() }),
);

const byApplier = z
  .record(z.string(), z.array(finding))
  .refine(
    (groups) => Object.keys(groups).join(" ").split(" ").sort().join() === APPLIER_NAMES.toSorted().join(),
    "name every applier once",
  );

const caseSchema = z
  .strictObject({
    name: z.string(),
    base: files.optional(),
    files: files.default({}),
    uncommitted: files.default({}),
    options: z.looseObject({}).default({}),
    findings: z.array(finding).optional(),
    byApplier: byApplier.optional(),
    summary: z.looseObject({}).default({}),
  })
  .refine(({ findings, byApplier }) => !findings !== !byApplier, "give either findings or byApplier");

export type Case = z.output<typeof caseSchema>;

export function caseFiles(): string[] {
  return fs.readdirSync(FOLDER).filter((name) => name.endsWith(".yaml"));
}

export function casesIn(file: string): Case[] {
  const document = parseDocument(fs.readFileSync(path.join(FOLDER, file), "utf8"), { customTags, merge: true });
  // A mistyped tag is only a warning to the parser.
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new Error(`${file}: ${fault.message}`);
  const result = z.array(caseSchema).safeParse(document.toJS());
  if (!result.success) throw new Error(`${file}: ${z.prettifyError(result.error)}`);
  return result.data;
}

export function layOutCase({ base, files, uncommitted }: Case): Repo {
  return (base ? createChange(base, files) : createRepo(files)).write(uncommitted);
}
