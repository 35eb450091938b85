import { afterEach, expect } from "@jest/globals";
import type { Files } from "../repo.js";
import { type Job, Remote } from "./remote.js";
import { runAction, type Step } from "./runner.js";
import { type Comment, StandIn } from "./stand-in.js";

const started: StandIn[] = [];

afterEach(() => {
  const servers = started.splice(0);
  for (const server of servers) server.stop();
  expect(servers.flatMap(({ violations }) => violations)).toEqual([]);
});

export interface Scenario {
  remote: Remote;
  github: StandIn;
  /** Pushes what the author has committed, and runs the Action on it. */
  run: (inputs?: Record<string, string>, job?: Job) => Promise<Step>;
  push: (files: Files, inputs?: Record<string, string>) => Promise<Step>;
  /** "web.yaml:6 open" for each comment, by the lines that it was posted on and the words that it starts with. */
  threads: () => string[];
}

export async function openPullRequest(base: Files, change: Files): Promise<Scenario> {
  const remote = new Remote(base).commit(change);
  const github = await new StandIn(remote.bare.root).start();
  started.push(github);
  const run: Scenario["run"] = (inputs, job = remote.pullRequest()) => {
    github.calls.length = 0;
    return runAction(job, { inputs, apiUrl: github.apiUrl });
  };
  const push: Scenario["push"] = (files, inputs) => run(inputs, remote.commit(files).pullRequest());
  return { remote, github, run, push, threads: () => github.comments.map(threadOf) };
}

function threadOf({ path, line, start_line, body }: Comment): string {
  const state = /\*\*(Fixed|No longer new|Silenced)\*\*/.exec(body)?.[1].toLowerCase() ?? "open";
  return `${path}:${start_line ? `${start_line}-` : ""}${line} ${state}`;
}

/** As "Commit suggestion" does: whole lines are replaced, and the file keeps its line ends. */
export function applySuggestion(text: string, { body, line, start_line = line }: Partial<Comment>): string {
  const content = /^(`{3,})suggestion\n([^]*?)^\1$/m.exec(body ?? "")?.[2];
  if (content === undefined || !line || !start_line) throw new Error(`no suggestion in: ${body}`);
  const lines = text.split(/\r?\n/);
  lines.splice(start_line - 1, line - start_line + 1, ...content.split("\n").slice(0, -1));
  return lines.join(text.includes("\r\n") ? "\r\n" : "\n");
}
