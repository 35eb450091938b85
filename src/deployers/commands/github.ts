// The commands of a GitHub workflow's jobs, with the local actions and workflows that they use.
import { posix } from "node:path";
import { itemsOf, partOf, type TracedValue, tracedValueIn } from "../../manifest/traced-value.js";
import { type Mapping, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import { type Command, resolvePath } from "../../shell/command.js";
import { CHECKOUT, type Words } from "../../shell/words.js";
import { namesTest } from "../steps/test-names.js";
import { ACTIONS } from "./github-actions.js";
import { choicesOf, combinationsOf, filled, filledEntries } from "./github-expressions.js";
import { PassedValues, STEP_FILES } from "./github-variables.js";
import type { Run } from "./run.js";
import type { ScriptReader } from "./script-reader.js";
import { helmVersionOfImage, isDeploy } from "./tools.js";
import { scriptOf } from "./yaml-script.js";

/** An action or a workflow can use itself. */
const MAX_DEPTH = 4;

const MAX_TURNS = 6;

/** What the steps of one job share. */
interface Job {
  readonly env: Record<string, string>;
  readonly steps: Mapping;
  readonly commands: Command[];
  readonly reader: ScriptReader;
  readonly passed: PassedValues;
  /** Rewrites the paths in a text, if the repository is checked out into a folder of the workspace. */
  readonly fromRoot: (text: string) => string;
}

export function githubRunsOf(path: string, reader: ScriptReader): Run[] {
  reader.entry = path;
  const workflow = documentAt([path], reader);
  const triggers = triggersOf(workflow?.value);
  const inputs = valueAt(triggers, ["workflow_dispatch", "inputs"]) ?? valueAt(triggers, ["workflow_call", "inputs"]);
  // A workflow that has a trigger of its own also runs when no other calls it.
  const entry = Object.keys(mappingAt(triggers)).length > 1 ? "" : path;
  return choicesOf(inputs)
    .flatMap((choice) => (workflow ? runsOf(workflow, choice, reader, 0) : []))
    .map((run) => ({ ...run, entry }));
}

/** YAML 1.1 reads the key `on` as true. */
function triggersOf(workflow: Value | undefined): Value | undefined {
  return valueAt(workflow, ["on"]) ?? valueAt(workflow, ["true"]);
}

function documentAt(paths: readonly string[], { revision, reads }: ScriptReader): TracedValue | undefined {
  const [file] = paths.flatMap((path) => (reads(path) && revision.files.get(path)) || []);
  return file && tracedValueIn(file);
}

function withDefaults(given: Mapping, declared: Value | undefined): Mapping {
  const defaults = Object.entries(mappingAt(declared)).map(([name, input]) => [name, scalarAt(input, "default") ?? ""]);
  return { ...(Object.fromEntries(defaults) as Mapping), ...given };
}

function runsOf(workflow: TracedValue, inputs: Mapping, reader: ScriptReader, depth: number): Run[] {
  const { path } = workflow.trace([]).file;
  return Object.entries(mappingAt(workflow.value, "jobs")).flatMap(([name, value]) => {
    const isForTests = valueAt(value, ["environment"]) === undefined && namesTest(`${posix.basename(path)} ${name}`);
    const steps = itemsOf(workflow, "jobs", name, "steps");
    const checkouts = steps
      .filter((step) => textAt(step.value, "uses")?.startsWith("actions/checkout@"))
      .map((step) => ({
        isOwn: !/^[\w-]+\//.test(textAt(step.value, "with", "repository") ?? ""),
        folder: textAt(step.value, "with", "path"),
      }));
    // A job that has another repository as its workspace deploys that one's files.
    if (checkouts.some(({ isOwn, folder }) => !isOwn && !folder)) return [];
    const fromRoot = withoutFolder(checkouts.find(({ isOwn }) => isOwn)?.folder);
    return combinationsOf(valueAt(value, ["strategy", "matrix"])).flatMap((matrix): Run[] => {
      const outer = filledEntries(valueAt(workflow.value, ["env"]), { inputs });
      const env = { ...outer, ...filledEntries(valueAt(value, ["env"]), { inputs, matrix, env: outer }) };
      const called = /^\.\/(.*)/.exec(textAt(value, "uses") ?? "")?.[1];
      if (called !== undefined) {
        const callee = depth < MAX_DEPTH ? documentAt([called], reader) : undefined;
        if (!callee) return [];
        reader.reached.add(called);
        const given = filledEntries(valueAt(value, ["with"]), { inputs, matrix, env });
        const all = withDefaults(given, valueAt(triggersOf(callee.value), ["workflow_call", "inputs"]));
        return runsOf(callee, all, reader, depth + 1).map((run) => ({
          ...run,
          name,
          isForTests: isForTests || run.isForTests,
        }));
      }
      const version = helmVersionOfImage(textAt(value, "container") ?? textAt(value, "container", "image"));
      const [folder] = [value, workflow.value].flatMap(
        (each) => textAt(each, "defaults", "run", "working-directory") ?? [],
      );
      const runs: Run[] = [];
      for (let turn = 0, turns = 1; turn < Math.min(turns, MAX_TURNS); turn++) {
        const passed = new PassedValues(turn);
        const job: Job = { env: { ...version, ...env }, steps: {}, commands: [], reader, passed, fromRoot };
        readSteps(steps, { inputs, matrix }, job, { folder, depth: 0 });
        runs.push({ entry: path, name, isForTests, commands: job.commands });
        turns = job.commands.some(isDeploy) ? passed.turns : 1;
      }
      return runs;
    });
  });
}

/** Makes `FOLDER/k8s` into `./k8s`, and `cd FOLDER` into `cd .`. */
function withoutFolder(folder: string | undefined): (text: string) => string {
  const name = posix.normalize(folder ?? ".").replace(/\/$/, "");
  if (!/^\w[\w./-]*$/.test(name)) return (text) => text;
  const start = `(?<=^|[\\s"'=]|(?:^|[\\s"'=])\\./|${CHECKOUT}/|GITHUB_WORKSPACE\\}?/)`;
  const pattern = new RegExp(`${start}${name}(?=/)|(?<=(?:^|\\bcd )(?:\\./)?)${name}(?!\\S)`, "g");
  return (text) => text.replace(pattern, ".");
}

function readSteps(
  steps: readonly TracedValue[],
  given: Mapping,
  job: Job,
  { folder = ".", depth }: { folder?: string; depth: number },
): void {
  for (const step of steps) {
    const env = {
      ...job.env,
      ...filledEntries(valueAt(step.value, ["env"]), { ...given, env: job.env, steps: job.steps }),
    };
    const contexts = { ...given, env, steps: job.steps };
    const inputs = filledEntries(valueAt(step.value, ["with"]), contexts);
    const [uses = ""] = job.fromRoot(textAt(step.value, "uses") ?? "").split("@");
    if (uses.startsWith("./")) {
      const action = documentAt(
        ["action.yml", "action.yaml"].map((name) => posix.join(uses, name)),
        job.reader,
      );
      if (!action || depth >= MAX_DEPTH) continue;
      const inner = {
        inputs: withDefaults(inputs, valueAt(action.value, ["inputs"])),
        github: { action_path: posix.join(CHECKOUT, uses) },
      };
      Object.assign(job.env, env);
      readSteps(itemsOf(action, "runs", "steps"), inner, job, { depth: depth + 1 });
      continue;
    }
    const action = uses ? ACTIONS.find((each) => each.uses.test(uses.toLowerCase())) : undefined;
    const version = action?.helmVersion?.(inputs);
    if (version) job.env.HELM_VERSION = env.HELM_VERSION = version;
    const id = textAt(step.value, "id") ?? "";
    const output = `/github/${id.replace(/\W/g, "_")}.yaml`;
    if (action) job.steps[id] = { outputs: { manifestsBundle: output } };
    const isShell = /^(?:$|(?:ba)?sh\b)/.test(textAt(step.value, "shell") ?? "");
    const text =
      action?.script?.(inputs, output) ?? (isShell ? filled(scalarAt(step.value, "run") ?? "", contexts) : "");
    if (!text) continue;
    const own = uses ? "." : filled(textAt(step.value, "working-directory") ?? folder, contexts);
    const variables = new Map<string, Words>(
      Object.entries({ ...env, GITHUB_WORKSPACE: CHECKOUT, ...STEP_FILES }).map(([name, value]) => [name, [value]]),
    );
    const script = scriptOf(partOf(step, uses ? "uses" : "run"), job.fromRoot(text));
    const commands = job.reader.read([script], { folder: resolvePath(CHECKOUT, job.fromRoot(own)), variables });
    const maySkip = valueAt(step.value, ["if"]) !== undefined;
    job.commands.push(
      ...commands.map((each) => (maySkip ? { ...each, branches: new Map(each.branches).set(step, step) } : each)),
    );
    Object.assign(job.env, job.passed.variablesOf(commands, job.env, maySkip));
    if (!action) job.steps[id] = { outputs: job.passed.outputsOf(commands) };
  }
}
