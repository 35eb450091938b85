import { writeFileSync } from "node:fs";
import { startControlPlane } from "../src/cluster/control-plane.js";
import { obtainBinaries } from "../src/cluster/local.js";
import { type OmittedFieldTable, probeOmittedFields } from "./flux/omitted-fields.js";
import { type KindTable, probeKinds } from "./kinds/probe.js";
import { readSchemas, type SchemaTable } from "./schemas/compact.js";
import { ensureTool } from "./tools.js";

/** One entry a line, so that a diff names what changed. */
function writeTable(
  name: string,
  { kubernetesVersion, ...sections }: KindTable | SchemaTable | OmittedFieldTable,
): void {
  const parts = Object.entries<object>(sections).map(([section, entries]) => {
    const lines = Object.entries(entries).map(([key, facts]) => `${JSON.stringify(key)}:${JSON.stringify(facts)}`);
    return `"${section}":{\n${lines.join(",\n")}\n}`;
  });
  const text = `{"kubernetesVersion":${JSON.stringify(kubernetesVersion)},${parts.join(",")}}\n`;
  writeFileSync(new URL(`../src/kubernetes/${name}.generated.json`, import.meta.url), text);
}

const { etcd, apiServer } = await obtainBinaries({ env: process.env, progress: console.error });
const controlPlane = await startControlPlane({ binaries: { etcd, apiServer } });
try {
  writeTable("schemas", await readSchemas(controlPlane.api));
  const table = await probeKinds(controlPlane.api);
  writeTable("kinds", table);
  // This probe reads the two tables above as they were when the script started. If they changed, run it again.
  writeTable("omitted-fields", await probeOmittedFields(ensureTool("flux"), controlPlane.api));
  console.log(`Probed ${Object.keys(table.kinds).length} kinds on Kubernetes ${table.kubernetesVersion}.`);
} finally {
  await controlPlane.stop();
}
