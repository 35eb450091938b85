// The bundler replaces this module with its value, so that no run pays for parsing and validating the rules.
import { readdirSync, readFileSync } from "node:fs";
import { readValidated } from "../manifest/validate.js";
import { SourceFile } from "../source/file.js";
import { type Rule, ruleSchema } from "./schema.js";

const folder = new URL("../../rules/", import.meta.url);

export const BUILT_IN_RULES: readonly Rule[] = readdirSync(folder)
  .filter((name) => name.endsWith(".yaml"))
  .sort()
  .map((name) => readValidated(new SourceFile(`rules/${name}`, () => readFileSync(new URL(name, folder))), ruleSchema));
