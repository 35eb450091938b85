import { posix } from "node:path";
import { SetupError } from "../errors.js";
import { readValidated } from "../manifest/validate.js";
import type { SourceFile } from "../source/file.js";
import type { Revision } from "../source/revision.js";
import { unknownChoice } from "../words.js";
import { type Rule, ruleSchema } from "./schema.js";

type Step = string | number;

function ruleFilesIn(revision: Revision, folder: string): SourceFile[] {
  const files = [...revision.filesIn(posix.join(folder, ".").replace(/\/$/, ""))];
  return files.flatMap(([name, file]) => (/\.ya?ml$/i.test(name) ? file : []));
}

/** Reads a team's own rules. They may refer to built-in rules, but may not reuse their ids. */
export function readCustomRules(revision: Revision, folders: readonly string[], builtIn: readonly Rule[]): Rule[] {
  const ids = builtIn.map(({ id }) => id);
  const schema = ruleSchema.superRefine(({ id, claims, faults, validations, fix }, context) => {
    const refuse = (path: Step[], message: string): void => context.addIssue({ code: "custom", path, message });
    if (ids.includes(id)) refuse(["id"], `there is already a rule "${id}".`);
    if (claims.length + faults.length + validations.length === 0)
      refuse([], "a rule needs claims, faults or validations.");
    const checkFirstStep = (firstDo: string | undefined, ...path: Step[]): void => {
      if (firstDo !== undefined && !ids.includes(firstDo))
        refuse([...path, "fix", "firstDo"], unknownChoice("rule", firstDo, ids));
    };
    checkFirstStep(fix?.firstDo);
    claims.forEach((claim, index) => checkFirstStep(claim.fix?.firstDo, "claims", index));
    ids.push(id);
  });
  return folders.flatMap((folder) => {
    const files = ruleFilesIn(revision, folder);
    if (files.length === 0)
      throw new SetupError(`the configuration names "${folder}" for custom rules, but there is no rule file in it.`);
    return files.map((file) => readValidated(file, schema));
  });
}
