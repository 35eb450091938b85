import type { Document } from "../../manifest/document.js";
import type { Sources } from "../../run/cache/tracked-files.js";
import type { Sandbox } from "../../run/sandbox.js";
import { SourceFile } from "../../source/file.js";
import { RenderError } from "../../units/not-checked.js";
import { candidatesIn } from "../files.js";
import type { Kustomization, KustomizationGraph } from "./graph.js";

/** The program and subcommand that build a kustomization. kubectl has Kustomize built in. */
export function kustomizeIn(sandbox: Sandbox): [program: string, subcommand: string] {
  const [kustomize, kubectl] = [sandbox.find("kustomize"), sandbox.find("kubectl")];
  if (kustomize) return [kustomize, "build"];
  if (kubectl) return [kubectl, "kustomize"];
  throw new RenderError("kustomize", "tool");
}

export interface Build {
  /** Writes the files, unless that is done already, and returns the folder to build. */
  readonly prepare: () => string;
  /** Absent if the build is not to be cached. */
  readonly inputs?: { readonly digest: () => string; readonly sources: () => Sources };
}

export async function runKustomize({ prepare, inputs }: Build, sandbox: Sandbox): Promise<readonly Document[]> {
  const [program, subcommand] = kustomizeIn(sandbox);
  // Load restrictions are off, as they are in Flux. Every path has already been checked to be inside the repository.
  const args = [subcommand, "--load-restrictor=LoadRestrictionsNone"];
  const run = (): Promise<string> => sandbox.run(program, [...args, prepare()]);
  const cached = inputs && {
    program,
    askVersion: () => sandbox.run(program, subcommand === "build" ? ["version"] : ["version", "--client"]),
    input: () => [...args, inputs.digest()],
    sources: inputs.sources,
  };
  const text = await ((cached && sandbox.options.cache?.through(cached, run)) ?? run());
  return candidatesIn(SourceFile.fromText("", text));
}

/** The files that these kustomizations are made from, for the cache to tell whether git tracks them. */
export function sourcesOf(members: readonly Kustomization[], graph: KustomizationGraph): Sources {
  return members.flatMap((member) => {
    const isAsWritten = member === graph.kustomizationAt(member.folder);
    const { plugins, charts } = graph.linksOf(member);
    const files = graph.pathsOf(member).flatMap((path) => graph.revision.files.get(path) ?? []);
    return isAsWritten && plugins.length + charts.length === 0 ? files : [...files, undefined];
  });
}
