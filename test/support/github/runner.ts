import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { parse } from "yaml";
import { headlines } from "../cli.js";
import { BUNDLE, PROJECT_ROOT } from "../paths.js";
import { CLEAN_ENV, createFolder } from "../repo.js";
import { type Job, REPOSITORY } from "./remote.js";

export const SERVER_URL = "https://github.example.com";

const DECLARED = parse(fs.readFileSync(path.join(PROJECT_ROOT, "action.yml"), "utf8"));

export interface Command {
  name: string;
  properties: Record<string, string>;
  message: string;
}

export interface Step {
  status: number;
  log: string;
  commands: Command[];
  outputs: Record<string, string>;
  summary: string;
  /** The headlines of the JSON report. */
  findings: string[];
}

export interface StepOptions {
  inputs?: Record<string, string>;
  /** Without one, the step has no token, and so calls no API. */
  apiUrl?: string;
  serverUrl?: string;
  env?: Record<string, string>;
}

/** Runs the bundled Action as the runner does. */
export async function runAction(job: Job, { inputs = {}, apiUrl, serverUrl, env }: StepOptions = {}): Promise<Step> {
  const temp = createFolder({ "event.json": JSON.stringify(job.payload), output: "", state: "", summary: "" });
  const given = Object.entries({ token: apiUrl ? "test-token" : "", ...inputs }).map(([name, value]) => {
    if (!(name in DECLARED.inputs)) throw new Error(`action.yml has no input ${name}`);
    return [`INPUT_${name.toUpperCase()}`, value];
  });
  const child = spawn(process.execPath, [path.join(BUNDLE, "action.js")], {
    cwd: job.workspace,
    env: {
      ...CLEAN_ENV,
      ...env,
      ...Object.fromEntries(given),
      GITHUB_EVENT_NAME: job.eventName,
      GITHUB_EVENT_PATH: temp.path("event.json"),
      GITHUB_SHA: job.sha,
      GITHUB_REPOSITORY: REPOSITORY,
      GITHUB_RUN_ID: "42",
      GITHUB_SERVER_URL: serverUrl ?? SERVER_URL,
      GITHUB_API_URL: apiUrl ?? "http://127.0.0.1:0",
      GITHUB_WORKSPACE: job.workspace,
      GITHUB_OUTPUT: temp.path("output"),
      GITHUB_STATE: temp.path("state"),
      GITHUB_STEP_SUMMARY: temp.path("summary"),
      RUNNER_TEMP: temp.root,
    },
  });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const written = temp.read("output").matchAll(/^(\w+)<<(.+)\n(.*)\n\2$/gm);
  const outputs = Object.fromEntries([...written].map(([, name, , value]) => [name, value]));
  const findings = outputs.report ? headlines(JSON.parse(fs.readFileSync(outputs.report, "utf8"))) : [];
  const log = stdout + stderr;
  return { status, log, commands: commandsIn(log), outputs, summary: temp.read("summary"), findings };
}

/** Both forms that the runner obeys: `::name::` at the start of a line, and `##[name]` anywhere in it. */
function commandsIn(log: string): Command[] {
  return log.split(/\r\n?|\n/).flatMap((line) => {
    const match = /^\s*::([\w-]+) ?(.*?)::(.*)$/.exec(line) ?? /##\[([\w-]+) ?(.*?)\](.*)$/.exec(line);
    if (!match) return [];
    const pairs = match[2].split(",").map((pair) => pair.split("=").map(decodeURIComponent));
    return { name: match[1], properties: Object.fromEntries(pairs), message: decodeURIComponent(match[3]) };
  });
}

/** "error web.yaml:6" for each annotation that has a place. */
export function annotationsOf({ commands }: Step): string[] {
  return commands.flatMap(({ name, properties: { file, line } }) => (file ? `${name} ${file}:${line}` : []));
}
