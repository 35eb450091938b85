// The format of .ssa-lint.yaml. Released versions must stay readable, so add keys but never change one.
import * as z from "zod";
import { APPLIER_NAMES } from "../appliers/appliers.js";
import { PLATFORMS } from "../kubernetes/platforms.js";
import { choice, closedObject, mapOver, readValidated } from "../manifest/validate.js";
import { readCustomRules } from "../rules/custom.js";
import type { Rule } from "../rules/schema.js";
import { SEVERITIES } from "../rules/severity.js";
import type { SourceFile } from "../source/file.js";
import type { Revision } from "../source/revision.js";

const FLAG_ONLY = ["dry-run", "dryRun", "allow-remote", "allowRemote", "fail-on", "failOn", "kubeconfig"];

const globs = z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(z.string().min(1)));
const applier = choice("applier", APPLIER_NAMES);

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the type is derived from the schema
export function configSchema(ruleIds: readonly string[]) {
  return closedObject({
    ...Object.fromEntries(
      FLAG_ONLY.map((key) => [
        key,
        z.never("this is set only by a flag or an input, so that a pull request cannot alter it.").optional(),
      ]),
    ),
    version: z.literal([1, "1"], "this release reads version 1. A later one needs a newer ssa-lint.").default(1),
    include: globs.default([]).describe("Report only in these files."),
    exclude: globs.default([]).describe("Do not read these files."),
    applier: applier.optional().describe("The applier for paths that no entry under appliers matches."),
    fieldManager: z.string().optional(),
    appliers: z
      .array(closedObject({ paths: globs, applier, fieldManager: z.string().optional() }))
      .default([])
      .describe("The last entry that matches wins."),
    platform: choice("platform", PLATFORMS)
      .optional()
      .describe("Turns on the rules for this platform's own controllers."),
    customRules: globs.default([]).describe("Folders of rule files."),
    charts: z
      .array(
        closedObject({
          path: z.string().describe("The chart's folder, or a glob."),
          releaseName: z.string().optional(),
          namespace: z.string().optional(),
          valueSets: z
            .array(
              closedObject({
                name: z.string().optional(),
                files: globs.default([]),
                values: z.record(z.string(), z.json()).optional(),
              }),
            )
            .default([]),
        }),
      )
      .default([]),
    rules: mapOver("rule", ruleIds, choice("severity", [...SEVERITIES, "off"])).default({}),
    ignore: z
      .array(
        closedObject({
          rule: choice("rule", ruleIds).optional(),
          kind: z.string().optional(),
          name: z.string().optional(),
          namespace: z.string().optional(),
          paths: globs.optional(),
          reason: z.string().optional(),
        }).refine((entry) => Object.keys(entry).some((key) => key !== "reason"), "this entry would ignore everything."),
      )
      .default([]),
  });
}

export type Config = z.output<ReturnType<typeof configSchema>>;

/** Loads the custom rules first, because the rest of the configuration may refer to their ids. */
export function parseConfig(
  file: SourceFile,
  revision: Revision,
  builtIn: readonly Rule[],
): { config: Config; rules: Rule[] } {
  const { customRules } = readValidated(file, z.looseObject({ customRules: globs.default([]) }));
  const rules = [...builtIn, ...readCustomRules(revision, customRules, builtIn)];
  return { rules, config: readValidated(file, configSchema(rules.map(({ id }) => id))) };
}
