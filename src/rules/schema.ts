// The format of a rule file. docs/writing-rules.md explains it by example.
import * as z from "zod";
import { choice, closedObject, mapOver } from "../config/validate.js";
import { APPLIER_NAMES } from "../kubernetes/appliers.js";
import { parsePattern } from "../manifest/field-pattern.js";
import { expressionsIn, faultIn } from "./expression.js";
import { SEVERITIES } from "./severity.js";

function withExpressions(extract: (text: string) => string[]): z.ZodString {
  return z.string().superRefine((text, context) => {
    for (const fault of extract(text).flatMap((part) => faultIn(part) ?? []))
      context.addIssue(`not valid CEL: ${fault}`);
  });
}

const expression = withExpressions((text) => [text]);
const template = withExpressions(expressionsIn);
const severity = choice("severity", SEVERITIES);
const field = z
  .string()
  .refine(parsePattern, 'expected a field such as .spec.replicas, .webhooks[*].rules or .data["tls.crt"].');
const kinds = z
  .array(z.string().regex(/^[A-Z]\w*(\.[a-z\d.-]+)?$/, "expected Kind.group, such as Deployment.apps."))
  .min(1);

const claim = closedObject({
  target: kinds.optional().describe("The kinds whose field is claimed. With a source, any kind by default."),
  source: closedObject({
    kinds,
    when: expression.optional(),
    refersTo: expression.describe(
      "The target, or a list of them: name, and optionally apiVersion, kind and namespace.",
    ),
    at: field.optional().describe("The line to show as the related location."),
  })
    .optional()
    .describe("Another object that makes the controller write to the target."),
  field,
  mentions: z
    .array(z.string())
    .optional()
    .describe("Words that mark the evidence in a chart's templates. The source's kinds by default."),
  variables: z.record(z.string(), expression).optional(),
  when: expression.optional().describe("The controller writes the field only if this holds."),
  default: z.json().optional().describe("What the server puts in place of an absent value."),
  unless: expression.optional().describe("The manifest's value is one that the controller will never change."),
  doubt: closedObject({ when: expression.default("true"), says: template })
    .optional()
    .describe("Lowers an error to a warning, and says why."),
  manager: z.string(),
  writes: expression
    .optional()
    .describe("What a stand-in writes in a rehearsal. By default, another value of the same type."),
  subresource: choice("subresource", ["scale", "status"]).optional(),
  kapp: choice("kapp behaviour", ["kept", "kept-if-omitted"])
    .optional()
    .describe("What kapp's default rebase rules do."),
  harm: template.optional().describe("What a reset costs, where that is not obvious."),
  says: template.optional().describe("The sentence that tells who owns the field."),
}).refine(({ target, source }) => target ?? source, "a claim needs a target or a source.");

const example = closedObject({
  about: z.string().optional(),
  applier: choice("applier", APPLIER_NAMES).optional(),
  dryRun: z.boolean().optional().describe("Only a server shows it."),
  path: z.string().optional().describe("Where the manifests lie."),
  with: z.record(z.string(), z.string()).optional().describe("Other files, by path."),
  before: z.string().optional().describe("The manifests at the base, for a rule about changes."),
  manifests: z.string(),
});

export const ruleSchema = closedObject({
  id: z.string().regex(/^[a-z][a-z\d]*(-[a-z\d]+)*$/, "expected lower-case words joined by dashes."),
  summary: z.string(),
  description: z.string().optional(),
  severity: severity.default("error"),
  severityOnReset: severity.optional().describe("Where the applier overwrites the field instead of failing."),
  evidence: z.array(z.url()).default([]),
  claims: z.array(claim).default([]),
  messages: z.record(z.string(), template).default({}).describe("For a rule that is checked by code."),
  snippets: z.record(z.string(), template).default({}).describe("Text that the advice uses more than once."),
  advice: template,
  adviceFor: mapOver("applier", APPLIER_NAMES, template).default({}),
  fix: closedObject({
    safeWhen: expression.default("true"),
    notFor: z
      .array(choice("applier", APPLIER_NAMES))
      .default([])
      .describe("Appliers under which no step makes deleting safe."),
    firstDo: z
      .string()
      .optional()
      .describe("The id of a rule whose advice must be followed before the field is deleted."),
  })
    .optional()
    .describe("Present if deleting the field is the fix."),
  examples: closedObject({ wrong: z.array(example), right: z.array(example) }).default({ wrong: [], right: [] }),
});

export type Rule = z.output<typeof ruleSchema>;
export type ClaimRule = Rule["claims"][number];
export type Example = Rule["examples"]["wrong"][number];
