// The format of a rule file, which docs/writing-rules.md explains by example. Released versions must stay readable.
import * as z from "zod";
import { APPLIER_NAMES } from "../appliers/appliers.js";
import { FORMAT_NAMES } from "../kubernetes/formats.js";
import { PLATFORMS } from "../kubernetes/platforms.js";
import { Schema } from "../kubernetes/schema.js";
import { parsePattern } from "../manifest/field-pattern.js";
import { choice, closedObject, mapOver } from "../manifest/validate.js";
import { errorInExpression, expressionsIn } from "./expression.js";
import { SEVERITIES } from "./severity.js";

function withExpressions(findFaults: (text: string) => (string | undefined)[]): z.ZodString {
  return z.string().superRefine((text, context) => {
    for (const fault of findFaults(text)) if (fault) context.addIssue(`not valid CEL: ${fault}`);
  });
}

/** Accepts a single string in place of a list of one. */
function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((value) => (typeof value === "string" ? [value] : value), z.array(item).min(1));
}

const expression = withExpressions((text) => [errorInExpression(text, "condition")]);
const template = withExpressions((text) => expressionsIn(text).map((part) => errorInExpression(part, "text")));
const severity = choice("severity", SEVERITIES);
const applier = choice("applier", APPLIER_NAMES);
const field = z
  .string()
  .refine(parsePattern, 'expected a field such as .spec.replicas, .webhooks[*].rules or .data["tls.crt"].');
const kinds = listOf(z.string().regex(/^[A-Z]\w*(\.[a-z\d.-]+)?$/, "expected Kind.group, such as Deployment.apps."));
const mentions = listOf(z.string());

const shared = {
  field: listOf(field),
  variables: z.record(z.string(), expression).optional().describe("Evaluated in order, and read as variables.NAME."),
  doubt: closedObject({ when: expression.default("true"), says: template })
    .optional()
    .describe("Lowers an error to a warning, and says why."),
};

const fix = closedObject({
  when: expression.default("true"),
  safeWhen: expression.default("true"),
  notFor: z.array(applier).default([]).describe("The appliers under which deleting the field is never safe."),
  firstDo: z
    .string()
    .optional()
    .describe("The id of a rule whose advice must be followed before the field is deleted."),
});

const claim = closedObject({
  target: kinds.optional().describe("The kinds whose field is claimed. Any kind by default."),
  source: closedObject({
    kinds,
    when: expression.optional(),
    refersTo: expression
      .optional()
      .describe(
        'The target, or a list of them: name, and optionally apiVersion, kind and namespace. A name or namespace may be "*".',
      ),
    runsKubectl: z
      .literal(true)
      .optional()
      .describe("In place of refersTo and field: the source's kubectl commands name both."),
    at: field.optional().describe("The line to show as the related location."),
  })
    .refine(({ refersTo, runsKubectl }) => !refersTo !== !runsKubectl, "a source needs either refersTo or runsKubectl.")
    .optional()
    .describe("Another object that makes the controller write to the target."),
  ...shared,
  field: shared.field.default([]),
  indirect: z.boolean().optional().describe("The evidence is indirect, so any other claim on the field comes first."),
  leavesNoOwner: expression
    .optional()
    .describe("The write leaves the field without an owner, so an apply resets it instead of conflicting."),
  expectsReset: expression
    .optional()
    .describe("The writer counts on the deploy to overwrite the field, so only a conflict is reported."),
  keys: expression.optional().describe("The keys below the field that are claimed, where they depend on the objects."),
  mentions: mentions
    .optional()
    .describe(
      "Words, at least one of which the source (or else the target) must contain. They speed up the search, and help to find the chart values that turn the feature on.",
    ),
  platform: choice("platform", PLATFORMS)
    .optional()
    .describe("The claim holds only where the user has named this platform."),
  inferPlatform: z
    .boolean()
    .optional()
    .describe("It also holds, as a warning, where the repository's objects show the platform."),
  when: expression.optional().describe("The controller writes the field only if this holds."),
  except: closedObject({ kinds, mentions: mentions.optional(), when: expression })
    .optional()
    .describe("An object in the unit, read as source, that switches the controller's write off."),
  default: z.json().optional().describe("The value that the server sets if the field is absent."),
  unless: expression.optional().describe("Holds if the manifest's value is one that the controller will never change."),
  onlyIfSet: z.boolean().optional().describe("Erasing the field is harmless, so a replace that leaves it out is fine."),
  patchMerges: expression
    .optional()
    .describe("The controller only adds keys to an atomic map, which a client-side patch keeps."),
  parts: listOf(field)
    .optional()
    .describe("What the controller changes inside an atomic field. It is enough for Argo CD to ignore these."),
  manager: template.optional().describe("The controller's field manager, if it is known."),
  otherManagers: listOf(template)
    .optional()
    .describe("Other field managers that write the field for the controller. Argo CD must be told to ignore them all."),
  writes: expression
    .optional()
    .describe("What a stand-in writes in a rehearsal. By default, another value of the same type."),
  subresource: choice("subresource", ["scale", "status"])
    .optional()
    .describe("The subresource that the controller writes to. With scale, the field is the kind's replica count."),
  kapp: choice("kapp behaviour", ["kept", "kept-if-omitted"])
    .optional()
    .describe("What kapp's default rebase rules do."),
  says: template.optional().describe("The sentence in a finding that says who owns the field."),
  refusal: template
    .optional()
    .describe("Explains why the server rejects the manifest's value once the controller has written the field."),
  harm: template.optional().describe("What breaks when the field is reset, if that is not obvious."),
  advice: template.optional().describe("Replaces the rule's advice and fix for this claim."),
  fix: fix.optional().describe("Replaces the rule's fix for this claim."),
})
  .refine(
    ({ target, source, mentions }) => target ?? source ?? mentions,
    "a claim needs a target, a source or mentions.",
  )
  .refine(({ field, source }) => field.length > 0 || source?.runsKubectl, "a claim needs a field.");

const fault = closedObject({
  target: kinds.optional().describe("Any kind by default."),
  ...shared,
  changed: z
    .boolean()
    .optional()
    .describe(
      "It is a fault only if the change alters the field's meaning. The variables before and previous then hold the base version.",
    ),
  default: z.json().optional().describe("What an absent value means."),
  when: expression.optional(),
  under: listOf(applier).optional().describe("Every applier but create by default."),
  outcome: choice("outcome", ["rejected", "conflict", "left-behind"]).default("rejected"),
  manager: z.string().optional().describe("The field manager that the apply conflicts with."),
  says: template,
});

const format = choice("format", FORMAT_NAMES);
const builtInType = z
  .string()
  .refine((name) => Schema.ofType(name), "expected a built-in type, such as core.v1.Container.");

const validation = closedObject({
  in: listOf(builtInType).optional().describe("The types that have the field. By default, the root of every object."),
  field: listOf(field).optional().describe("A path from the type. By default, the value of that type itself."),
  required: z.boolean().optional().describe("The field must be set, and not to an empty string, an empty list or 0."),
  enum: z
    .union([z.literal("openapi"), z.array(z.string())])
    .optional()
    .describe("The allowed strings. With openapi, those that Kubernetes publishes for the field."),
  format: format.optional().describe("The form of a string."),
  keys: format.optional().describe("The form of a map's keys."),
  maxLength: z.number().optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  anyOf: z.array(z.string()).optional().describe("At least one of these keys must be set."),
  exclusive: z.array(z.string()).optional().describe("At most one of these keys may be set."),
  unique: z.string().optional().describe("A key whose value must differ between the items of a list."),
  when: expression.optional().describe("It applies only if this holds. With no other constraint, this is the fault."),
  says: template.optional().describe("What is wrong, as the rest of a sentence that starts with the field."),
}).refine(
  ({ when, says, ...rest }) => Object.keys(rest).some((key) => key !== "in" && key !== "field") || (when && says),
  "a validation needs a constraint, or both when and says.",
);

const example = closedObject({
  about: z.string().optional(),
  applier: applier.optional(),
  platform: choice("platform", PLATFORMS).optional(),
  dryRun: z.boolean().optional().describe("The finding appears only in a dry run."),
  snapshot: z.string().optional().describe("The live objects, as kubectl prints them with their managed fields."),
  path: z.string().optional().describe("The path of the file that holds the manifests."),
  with: z.record(z.string(), z.string()).optional().describe("Other files, by path."),
  before: z.string().optional().describe("The manifests at the base, for a rule about changes."),
  manifests: z.string(),
});

export const ruleSchema = closedObject({
  version: z.literal([1, "1"], "this release reads version 1. A later one needs a newer ssa-lint.").optional(),
  id: z.string().regex(/^[a-z][a-z\d]*(-[a-z\d]+)*$/, "expected lower-case words joined by dashes."),
  summary: z.string(),
  description: z.string().optional(),
  severity: severity.default("error"),
  severityOnReset: severity.optional().describe("The severity if the applier overwrites the field instead of failing."),
  evidence: listOf(z.url()).default([]),
  claims: z.array(claim).default([]).describe("Fields that a controller writes."),
  faults: z.array(fault).default([]).describe("Fields that are wrong in themselves, or that must not change."),
  validations: z.array(validation).default([]).describe("What the API server demands of a type, wherever it occurs."),
  messages: z.record(z.string(), template).default({}).describe("The messages of a rule that is checked by code."),
  snippets: z.record(z.string(), template).default({}).describe("Text that the advice uses more than once."),
  advice: template,
  adviceFor: mapOver("applier", [...APPLIER_NAMES, "helm-release"], template)
    .default({})
    .describe("Advice for one applier. For the objects of a Flux HelmRelease, helm-release comes first."),
  fix: fix.optional().describe("Present if deleting the field is the fix."),
  examples: closedObject({ wrong: z.array(example).default([]), right: z.array(example).default([]) }).default({
    wrong: [],
    right: [],
  }),
});

export type Rule = z.output<typeof ruleSchema>;
export type ClaimRule = Rule["claims"][number];
export type FaultRule = Rule["faults"][number];
export type Validation = Rule["validations"][number];
export type Example = Rule["examples"]["wrong"][number];
