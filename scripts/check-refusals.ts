// Edits real objects at random, and counts how often the offline check agrees with a real API server about the result.
// docs/development.md has the usage.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startControlPlane } from "../src/cluster/control-plane.js";
import { groupBy } from "../src/collections.js";
import { Schema } from "../src/kubernetes/schema.js";
import { renderRepository } from "../src/lint.js";
import { type Mapping, mappingAt, textAt, without } from "../src/manifest/value.js";
import { askerFor, compare, type Comparison, hasError } from "./refusals/compare.js";
import { mutantsOf, pickerFor } from "./refusals/mutations.js";
import { ensureTool } from "./tools.js";

const { values: options, positionals: folders } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string", default: "1" }, count: { type: "string", default: "2000" } },
});
const [seed, count] = [Number(options.seed), Number(options.count)];
if (folders.length === 0 || !Number.isInteger(seed) || !(count > 0)) {
  console.error("Usage: npm run check:refusals -- FOLDER... [--seed N] [--count N]");
  process.exit(2);
}

/** Overlays print an object many times, so only one of each kind and name is kept. */
async function builtInObjectsIn(cwd: string): Promise<Mapping[]> {
  const { units } = await renderRepository({ cwd, env: process.env, paths: ["."] });
  const manifests = units
    .flatMap((unit) => unit.objectsInScope())
    .filter(({ apiVersion, kind, body }) => Schema.ofBuiltIn(apiVersion, kind) && textAt(body, "metadata", "name"));
  return [...groupBy(manifests, ({ kind, name }) => `${kind}/${name}`).values()].map(([{ body }]) =>
    mappingAt(without(body, ["metadata", "namespace"])),
  );
}

function print(title: string, comparisons: readonly Comparison[]): void {
  if (comparisons.length > 0) console.log(`\n${title}`);
  for (const { body, edit, message, findings } of comparisons)
    console.log(`${textAt(body, "kind")}, ${edit}\n    ${(message || (findings[0]?.message ?? "")).slice(0, 300)}`);
}

const scratch = mkdtempSync(join(tmpdir(), "ssa-lint-refusals-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const objects: Mapping[] = [];
for (const folder of folders) objects.push(...(await builtInObjectsIn(folder)));
const server = await startControlPlane({
  binaries: { etcd: ensureTool("etcd"), apiServer: ensureTool("kube-apiserver") },
});
try {
  const ask = await askerFor(server.api);
  const answers = await Promise.all(objects.map(ask));
  const valid = objects.filter((_, index) => answers[index]?.verdict === "accepted");
  const results = await compare(mutantsOf(valid, count, pickerFor(seed)), ask, scratch);

  const refused = results.filter(({ verdict }) => verdict === "refused");
  const accepted = results.filter(({ verdict }) => verdict === "accepted");
  const missed = refused.filter(({ findings }) => findings.length === 0);
  const falseErrors = accepted.filter(hasError);
  const share = (all: readonly Comparison[]): string => {
    const found = all.filter(({ findings }) => findings.length > 0).length;
    const errors = all.filter(hasError).length;
    return `${found} of ${all.length} (${((100 * found) / all.length).toFixed(1)}%), ${errors} of them as errors`;
  };
  print("Refused by the server, and not found:", missed);
  print("Accepted by the server, and called an error:", falseErrors);
  console.log(`\n${results.length} edits of ${valid.length} objects, with the seed ${seed}.`);
  console.log(`Refusals found: ${share(refused)}.`);
  const wellFormed = refused.filter(
    ({ body, message }) => textAt(body, "metadata", "name") && !message.startsWith("failed to create typed patch"),
  );
  console.log(`Of objects that have a name and fit their schema: ${share(wellFormed)}.`);
  console.log(`Accepted, and called an error: ${falseErrors.length} of ${accepted.length}.`);
  console.log(`Failed for a reason in the cluster: ${results.length - refused.length - accepted.length}.`);
  if (falseErrors.length > 0) process.exitCode = 1;
} finally {
  await server.stop();
}
