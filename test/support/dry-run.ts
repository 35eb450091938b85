import { execFile } from "node:child_process";
import path from "node:path";
import { expect } from "@jest/globals";
import type { LintRequest } from "../../src/lint.js";
import type { Report } from "../../src/report/finding.js";
import { lintIn } from "./cli.js";
import { type TestCluster, type TestClusterOptions, useControlPlane } from "./cluster.js";
import { createChange, createFolder, type Files, type Folder } from "./repo.js";
import { toolPath } from "./tools.js";

export interface Throwaway {
  readonly server: TestCluster;
  lint(folder: Folder, request?: Partial<LintRequest>): Promise<Report>;
  /** A lone text is the file a.yaml. */
  rehearse(files: Files | string, request?: Partial<LintRequest>): Promise<Report>;
  rehearseChange(base: Files | string, change: Files | string, request?: Partial<LintRequest>): Promise<Report>;
}

/** One control plane for all the rehearsals of a file. */
export function useThrowaway(options: TestClusterOptions = {}): Throwaway {
  const server = useControlPlane(options);
  const traits = { isThrowaway: true, hasControllers: options.controllers ?? true, version: "v1.34.0" };
  const lint: Throwaway["lint"] = (folder, request) =>
    lintIn(folder, { ...request, cluster: { ...traits, api: server.api, stop: () => Promise.resolve() } });
  const filesOf = (files: Files | string) => (typeof files === "string" ? { "a.yaml": files } : files);
  return {
    server,
    lint: (folder, request) => lint(folder, { dryRun: { target: "local" }, ...request }),
    rehearse(files, request) {
      return this.lint(createFolder(filesOf(files)), request);
    },
    rehearseChange(base, change, request) {
      return this.lint(createChange(filesOf(base), filesOf(change)), { base: "main", ...request });
    },
  };
}

/** "a.yaml:6 error" for each finding of the server's, whichever rule names it. */
export function answers({ findings }: Report): string[] {
  return findings
    .filter(({ evidence }) => evidence === "server")
    .map(({ file, line, severity, isNew }) => `${file}:${line} ${severity}${isNew ? "" : " (old)"}`);
}

/** What `answers` must give, from comments such as `# error` at the ends of lines. */
export function marks(text: string, file = "a.yaml"): string[] {
  return text.split("\n").flatMap((line, index) => {
    const mark = /# ((?:error|warning|notice).*)$/.exec(line)?.[1];
    return mark ? `${file}:${index + 1} ${mark}` : [];
  });
}

export function codeIn(help: string, language: string): string {
  const block = new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(help);
  expect(block).not.toBeNull();
  return block[1];
}

/** Runs commands as a user would paste them, and fails if any does. */
export function shell(server: TestCluster, folder: Folder, script: string, helm: "helm" | "helm3" = "helm") {
  const env = {
    PATH: [path.dirname(toolPath(helm)), process.env.PATH].join(path.delimiter),
    KUBECONFIG: server.kubeconfig,
    HOME: path.dirname(server.kubeconfig),
  };
  return new Promise<string>((resolve, reject) =>
    execFile("bash", ["-eo", "pipefail", "-c", script], { cwd: folder.root, env }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    ),
  );
}
