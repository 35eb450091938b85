import type { Document } from "../../manifest/document.js";
import type { Sandbox } from "../../run/sandbox.js";
import { SourceFile } from "../../source/file.js";
import { RenderError } from "../../units/not-checked.js";
import { candidatesIn } from "../files.js";

/** The program and subcommand that build a kustomization. kubectl has Kustomize built in. */
export function kustomizeIn(sandbox: Sandbox): [program: string, subcommand: string] {
  const [kustomize, kubectl] = [sandbox.find("kustomize"), sandbox.find("kubectl")];
  if (kustomize) return [kustomize, "build"];
  if (kubectl) return [kubectl, "kustomize"];
  throw new RenderError("kustomize", "tool");
}

/** Builds a folder of the sandbox. */
export async function runKustomize(place: string, sandbox: Sandbox): Promise<readonly Document[]> {
  const [program, subcommand] = kustomizeIn(sandbox);
  // Load restrictions are off, as they are in Flux. Every path has already been checked to be inside the repository.
  const text = await sandbox.run(program, [subcommand, "--load-restrictor=LoadRestrictionsNone", place]);
  return candidatesIn(SourceFile.fromText("", text));
}
