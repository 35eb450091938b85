// The `ssa-lint snapshot` and `ssa-lint owners` commands.
import { resolve } from "node:path";
import { isAddressable } from "../cluster/discovery.js";
import { openCluster } from "../cluster/open.js";
import type { Cluster } from "../cluster/target.js";
import { messageOf, SetupError } from "../errors.js";
import { renderRepository } from "../lint.js";
import { withDeadline } from "../run/deadline.js";
import { replaceFile } from "../source/replace-file.js";
import { exportSnapshot } from "../verify/snapshot/export.js";
import { loadSnapshot } from "../verify/snapshot/load.js";
import { findInCluster, findInSnapshot, formatOwners, managersOf } from "../verify/snapshot/owners.js";
import { count, listOf, oneOf, printable } from "../words.js";
import { parseOptions } from "./arguments.js";
import type { Host } from "./host.js";

const CLUSTER_OPTIONS = {
  kubeconfig: { type: "string" },
  context: { type: "string" },
  namespace: { type: "string", short: "n", multiple: true },
  timeout: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

const DEFAULT_OUTPUT = "ssa-lint.snapshot.json";

const SNAPSHOT_USAGE = `Usage: ssa-lint snapshot [options] [paths...]

Records who owns which field in a cluster, for ssa-lint --snapshot. It only gets
and lists. By default it records the objects that the paths declare.

  -o, --output FILE        Default: ${DEFAULT_OUTPUT}; - for standard output
  -n, --namespace NAME     Only in these namespaces (repeatable)
  --all                    Also undeclared objects, unless a controller owns them
  --kubeconfig FILE
  --context NAME
  --config FILE            As for a check, to find the declared objects
  --allow-remote PREFIX
  --timeout SECONDS
`;

const OWNERS_USAGE = `Usage: ssa-lint owners [options] KIND/NAME

Shows an object's fields by manager.

  -n, --namespace NAME     Default: "default" in a cluster, any in a snapshot
  --snapshot FILE          Read this instead of a cluster
  --kubeconfig FILE
  --context NAME
  --format text|json
  --timeout SECONDS
`;

async function withCluster<Result>(
  values: { kubeconfig?: string; context?: string },
  { env, log }: Host,
  signal: AbortSignal,
  use: (cluster: Cluster) => Promise<Result>,
): Promise<Result> {
  const cluster = await openCluster({
    target: "cluster",
    kubeconfig: values.kubeconfig,
    context: values.context,
    env,
    signal,
    progress: (line) => log(printable(line)),
  });
  try {
    return await use(cluster);
  } finally {
    await cluster.stop();
  }
}

export async function snapshot(args: string[], host: Host): Promise<void> {
  const options = {
    ...CLUSTER_OPTIONS,
    output: { type: "string", short: "o" },
    all: { type: "boolean" },
    config: { type: "string" },
    "allow-remote": { type: "string", multiple: true },
  } as const;
  const { values, positionals } = parseOptions(args, options, "ssa-lint snapshot");
  if (values.help) {
    host.print(SNAPSHOT_USAGE);
    return;
  }
  const { cwd, env } = host;
  const { output = DEFAULT_OUTPUT } = values;
  const progress = (line: string): void => host.log(printable(line));

  const { text, objects, unreadable } = await withDeadline(values.timeout, async (signal) => {
    const request = {
      cwd,
      env,
      signal,
      progress,
      paths: positionals.length > 0 ? positionals : ["."],
      config: values.config,
      allowRemote: values["allow-remote"],
      snapshot: output,
    };
    const declared = values.all
      ? undefined
      : await renderRepository(request).then(({ units, notChecked }) => {
          const incomplete = new Set(notChecked.flatMap(({ unit }) => unit?.label ?? []));
          if (incomplete.size > 0)
            progress(
              `Not all of ${listOf([...incomplete])} could be rendered, so objects may be missing. --all records everything.`,
            );
          return units.flatMap((unit) => unit.objectsInScope());
        });
    if (declared?.length === 0)
      throw new SetupError("there is no Kubernetes object here to record. Run it in the repository, or pass --all.");
    const namespaces = [...new Set(values.namespace?.flatMap((list) => list.split(",")))];
    const invalid = namespaces.find((namespace) => !isAddressable(namespace));
    if (invalid !== undefined) throw new SetupError(`"${invalid}" is not the name of a namespace.`);
    return withCluster(values, host, signal, (cluster) => exportSnapshot(cluster, { declared, namespaces, progress }));
  });
  try {
    if (output === "-") host.print(text);
    else replaceFile(resolve(cwd, output), text);
  } catch (error) {
    throw new SetupError(`could not write ${output}, which is unchanged: ${messageOf(error)}`);
  }
  if (unreadable.length > 0)
    progress(
      `Not allowed to read ${listOf([...new Set(unreadable.map(({ kind }) => kind))].sort(), 20)}. The snapshot lists what is missing.`,
    );
  progress(`Recorded ${count(objects, "object")}${output === "-" ? "" : ` in ${output}`}.`);
}

export async function owners(args: string[], host: Host): Promise<void> {
  const { values, positionals } = parseOptions(
    args,
    { ...CLUSTER_OPTIONS, snapshot: { type: "string" }, format: { type: "string" } } as const,
    "ssa-lint owners",
  );
  if (values.help) {
    host.print(OWNERS_USAGE);
    return;
  }
  const format = oneOf("format", values.format ?? "text", ["text", "json"]);
  const [kind, name, ...rest] = positionals.join("/").split("/");
  if (!kind || !name || rest.length > 0)
    throw new SetupError(
      "name one object, as in: ssa-lint owners deployment/web. To check a folder called owners, write ./owners.",
    );
  const wanted = { kind, name, namespace: values.namespace?.at(-1) };
  const found =
    values.snapshot === undefined
      ? await withDeadline(values.timeout, (signal) =>
          withCluster(values, host, signal, ({ api }) => findInCluster(wanted, api)),
        )
      : findInSnapshot(wanted, loadSnapshot(host.cwd, values.snapshot));
  host.print(
    format === "text"
      ? formatOwners(found)
      : `${JSON.stringify({ version: 1, object: found.identity, managers: managersOf(found.record) }, null, 2)}\n`,
  );
}
