// Has Helm's `tpl` evaluate translated templates. All that are waiting share one process.
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { LIMITS } from "../../../limits.js";
import { childrenOf, type Mapping, type Value } from "../../../manifest/value.js";
import { helmOf } from "../../../render/helm/command.js";
import type { Sandbox } from "../../../run/sandbox.js";
import { ProgramError, RenderError } from "../../../units/not-checked.js";
import { HELPERS_TEMPLATE, QUESTION } from "./helpers.js";

/** helpers.ts explains the state of an evaluation. */
export interface Request {
  readonly template: string;
  readonly data: Mapping;
  readonly answers: Mapping;
  readonly assumes: boolean;
  /** It stops at the first question, where otherwise it would go on with a placeholder. */
  readonly stops: boolean;
}

export interface Outcome {
  readonly text?: string;
  readonly questions?: readonly string[];
  readonly guessed?: boolean;
  readonly refused?: boolean;
  /** Helm's message may quote values. */
  readonly error?: { readonly message: string; readonly line?: number };
}

interface Waiting {
  readonly request: Request;
  readonly resolve: (outcome: Outcome) => void;
  readonly reject: (error: unknown) => void;
}

/** Each `tpl` copies the list of the chart's templates, so the time grows with the square of this. */
const BATCH_SIZE = 500;

export function evaluatorIn(sandbox: Sandbox): (request: Request) => Promise<Outcome> {
  const known = new Map<string, Promise<Outcome>>();
  const waiting: Waiting[] = [];
  let isRunning = false;

  async function drain(): Promise<void> {
    isRunning = true;
    while (waiting.length > 0) {
      // The pause lets every caller that the last batch has answered make its next request.
      await setImmediate();
      const batch = waiting.splice(0, BATCH_SIZE);
      await settle(batch, sandbox, { failures: 0 }).catch((error: unknown) => {
        for (const { reject } of batch) reject(error);
      });
    }
    isRunning = false;
  }

  return (request) => {
    const key = JSON.stringify(request);
    const outcome = known.get(key) ?? new Promise((resolve, reject) => waiting.push({ request, resolve, reject }));
    known.set(key, outcome);
    if (!isRunning) void drain();
    return outcome;
  };
}

/** Helm stops at the first template that fails, so the others are then evaluated without it. */
async function settle(batch: readonly Waiting[], sandbox: Sandbox, spent: { failures: number }): Promise<void> {
  if (batch.length === 0) return;
  if (spent.failures > LIMITS.helmfileFailures)
    throw new RenderError(`more than ${LIMITS.helmfileFailures} templates fail`);
  try {
    const printed = await sandbox.run(helmOf(sandbox), ["template", chartFor(batch, sandbox)]);
    for (const [, index, encoded = ""] of printed.matchAll(/^outcome(\d+): (.*)/gm))
      batch[Number(index)]?.resolve(JSON.parse(Buffer.from(encoded, "base64").toString()) as Outcome);
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    spent.failures++;
    const message = error.output;
    const failed = batch.length === 1 ? batch[0] : batch[Number(/\/all\.yaml:(\d+)/.exec(message)?.[1]) - 1];
    if (!failed) {
      // A crash names no template.
      for (const half of [batch.slice(0, batch.length >> 1), batch.slice(batch.length >> 1)])
        await settle(half, sandbox, spent);
      return;
    }
    const isSyntax = message.includes("cannot parse template") && !/gotpl:\d+:\d+/.test(message);
    const isAlike = (other: Waiting): boolean =>
      other === failed || (isSyntax && other.request.template === failed.request.template);
    for (const { resolve } of batch.filter(isAlike)) resolve(outcomeOfFailure(message));
    const others = batch.filter((other) => !isAlike(other));
    await settle(others, sandbox, spent);
  }
}

function outcomeOfFailure(message: string): Outcome {
  const question = new RegExp(`${QUESTION}([\\w+/=]+)`).exec(message)?.[1];
  if (question) return { questions: [Buffer.from(question, "base64").toString()] };
  const line = /gotpl:(\d+)/.exec(message)?.[1];
  return { error: { message, line: line === undefined ? undefined : Number(line) } };
}

/** Writes a chart whose one template has a line for each request, and returns its folder. */
function chartFor(batch: readonly Waiting[], sandbox: Sandbox): string {
  const folder = sandbox.reserve();
  const names = new Map<string, string>();
  /** Many requests have the same template or the same values, which are written once. */
  function stored(
    content: string,
    pathOf: (name: string) => string,
    wrap: (name: string) => string = () => content,
  ): string {
    const name = names.get(content) ?? `ssa-lint.${names.size}`;
    if (!names.has(content)) sandbox.write(join(folder, pathOf(name)), wrap(name));
    names.set(content, name);
    return name;
  }
  function built(value: Value): string {
    const literal = literalOf(value);
    const definition = (name: string): string => `{{ define "${name}" }}{{ $_ := set . "value" ${literal} }}{{ end }}`;
    const name = stored(`\0${literal}`, (each) => `templates/_${each}.tpl`, definition);
    return `(index (list ($built := dict) (include "${name}" $built)) 0).value`;
  }
  const lines = batch.map(({ request: { template, data, answers, assumes, stops } }, index) => {
    const dot = Object.entries(data).map(([key, value]) => `"${key}" ${built(value)}`);
    return [
      `{{ $run := dict "reads" 0 "questions" dict "answers" ${built(answers)} "assumes" ${assumes} "stops" ${stops} }}`,
      `{{ $text := tpl (.Files.Get "${stored(template, (name) => name)}") (dict "run" $run "dot" (dict ${dot.join(" ")})) }}`,
      `{{ $outcome := dict "text" $text "questions" (keys $run.questions) "guessed" $run.guessed "refused" $run.refused }}`,
      `{{ printf "---\\noutcome${index}: %s" (toJson $outcome | b64enc) }}`,
    ].join("");
  });
  sandbox.write(join(folder, "Chart.yaml"), "apiVersion: v2\nname: helmfile\nversion: 1.0.0\n");
  sandbox.write(join(folder, "templates/_helpers.tpl"), HELPERS_TEMPLATE);
  sandbox.write(join(folder, "templates/all.yaml"), lines.join("\n"));
  return folder;
}

/** Helm reads every number in a values file as a float, and helmfile does not. A literal keeps an integer one. */
function literalOf(value: Value): string {
  if (value === null) return "nil";
  if (typeof value === "number" && Math.abs(value) >= 2 ** 63) return value.toExponential();
  if (typeof value !== "object") return JSON.stringify(value);
  const items = childrenOf(value).map(
    ([key, child]) => `${typeof key === "string" ? `${JSON.stringify(key)} ` : ""}${literalOf(child)}`,
  );
  return `(${Array.isArray(value) ? "list" : "dict"} ${items.join(" ")})`;
}
