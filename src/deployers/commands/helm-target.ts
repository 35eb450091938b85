// The chart and the values of a `helm install`, `upgrade` or `template`.
import { posix } from "node:path";
import { embeddedIn, type TracedValue } from "../../manifest/traced-value.js";
import { withValue } from "../../manifest/value.js";
import { hasChart } from "../../render/helm/chart.js";
import { pathOfKey } from "../../render/helm/release.js";
import type { Command } from "../../shell/command.js";
import { type Arguments, isOn, valuesOf } from "../../shell/flags.js";
import { soleUnknownIn } from "../../shell/words.js";
import { chartAddressOf } from "../steps/helm-flags.js";
import { type ChartTarget, furtherFlagsAmong, type Target, unknownPart, type ValuesSource } from "../steps/step.js";
import { type CommandContext, originOf } from "./context.js";
import { pathOf } from "./paths.js";
import { toolOf } from "./tools.js";

/** `sourcesOf` says what the value of a `-f` stands for: a file, a pipe, or what an earlier command wrote. */
export function chartTargetOf(
  command: Command,
  args: Arguments,
  context: CommandContext,
  sourcesOf: (word: string) => readonly Target[],
): ChartTarget {
  const { revision } = context;
  const [verb, ...operands] = args.operands;
  const isChart = (word: string): boolean => hasChart(revision, pathOf(word, command, revision));
  // A variable that holds further flags looks like an operand, and can stand anywhere.
  const local = operands.findLastIndex((word, index) => index > 0 && isChart(word));
  const at = local >= 0 ? local : Math.min(1, operands.length - 1);
  const [release = "release-name", reference = ""] = [operands[at - 1], operands[at]];
  const surplus = operands.filter((_, index) => index !== at && index !== at - 1);

  const traced = (key: string, value: string): TracedValue => ({
    value,
    trace: () => originOf(command, revision, key),
  });
  const assignments = (flag: string): [key: string, text: string][] =>
    valuesOf(args, flag)
      .flatMap((list) =>
        flag === "set-literal" || flag === "set-json" ? list : (list.match(/(?:\\.|\{[^}]*\}|[^,])+/g) ?? []),
      )
      .map((entry) => {
        const [, key = entry, text = ""] = /^((?:\\.|[^=])*)=(.*)$/s.exec(entry) ?? [];
        return [key, text];
      });
  const unknownFlag = (flag: string, reason: string): ValuesSource[] =>
    isOn(args, flag) ? [unknownPart(reason, { origin: originOf(command, revision, `--${flag}`) })] : [];

  const valuesAt = (written: string): ValuesSource[] => {
    const word = written.replace(/^secrets:\/\//, "");
    if (word.includes("://")) return [unknownPart("it reads values from an address, which is not fetched")];
    return sourcesOf(word).map(asValues);
  };

  // Helm reads the flags in this order, whichever they are given in.
  const values: ValuesSource[] = [
    ...unknownFlag("reuse-values", "it reuses the values of the last release"),
    ...valuesOf(args, "values")
      .flatMap((list) => list.split(","))
      .flatMap(valuesAt),
    ...valuesOf(args, "set-json").flatMap((entry) => jsonValues(entry, traced)),
    ...(["set", "set-string"] as const).flatMap((type) =>
      assignments(type).map(([key, text]) => ({ type, key, text: traced(key, text) })),
    ),
    ...assignments("set-file").map(([key, word]): ValuesSource => ({
      type: "set-file",
      key,
      path: pathOf(word, command, revision),
      trace: traced(key, word).trace,
    })),
    ...assignments("set-literal").map(([key, text]): ValuesSource => ({
      type: "set-literal",
      key,
      text: traced(key, text),
    })),
    ...unknownFlag("post-renderer", "a post-renderer edits the chart's output, and is never run"),
    ...furtherFlagsAmong(surplus),
  ];
  const namespace = args.flags.get("namespace") ?? command.variables.get("HELM_NAMESPACE")?.[0];
  const repository = args.flags.get("repo") ?? context.chartRepositories.get(posix.dirname(reference));
  const chart = isChart(reference)
    ? pathOf(reference, command, revision)
    : (packagedAs(reference, context) ?? chartAddressOf(reference, repository, args.flags.get("version")));
  return { type: "chart", release, namespace, chart, values, isTemplate: verb === "template" };
}

/** The folder that an earlier `helm package` made the archive from, if only one chart was packaged. */
function packagedAs(reference: string, { earlier, revision }: CommandContext): string | undefined {
  const folders = (reference.endsWith(".tgz") && !reference.includes("://") ? earlier : []).flatMap((command) => {
    const { tool, rest = [] } = toolOf(command) ?? {};
    return tool === "helm" && rest[0] === "package" ? rest.map((word) => pathOf(word, command, revision)) : [];
  });
  const charts = [...new Set(folders)].filter((folder) => hasChart(revision, folder));
  return charts.length === 1 ? charts[0] : undefined;
}

function asValues(target: Target): ValuesSource {
  if (target.type === "files") return { type: "file", path: target.path };
  return target.type === "unknown" ? target : unknownPart("it reads values from another program");
}

/** Either `key=JSON`, or a whole object of values. */
function jsonValues(entry: string, traced: (key: string, value: string) => TracedValue): ValuesSource[] {
  const [, key = "", json = entry] = /^([^={]+)=(.*)$/s.exec(entry) ?? [];
  const written = traced(key || "--set-json", json);
  const [parsed] = soleUnknownIn(json) === undefined ? embeddedIn(written) : [];
  if (!parsed) return [unknownPart("the JSON of a `--set-json` is known only when it runs")];
  return [
    { type: "inline", values: { value: withValue(undefined, pathOfKey(key), parsed.value), trace: written.trace } },
  ];
}
