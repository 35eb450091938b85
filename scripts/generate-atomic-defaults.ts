// Writes the defaults that well-known CRDs have inside atomic lists, from the CRD files that are given as arguments. Where
// several releases of a CRD are given, only the defaults that all of them have are kept.
import { readFileSync, writeFileSync } from "node:fs";
import { groupBy } from "../src/collections.js";
import { atomicDefaultsIn, type Defaults } from "../src/kubernetes/atomic-defaults.js";
import { definedKindOf } from "../src/kubernetes/kinds.js";
import { Schema } from "../src/kubernetes/schema.js";
import { documentsOf } from "../src/manifest/document.js";
import { isSameValue, listAt, type Mapping, mappingAt, valueAt } from "../src/manifest/value.js";
import { SourceFile } from "../src/source/file.js";

function defaultsOf(crd: Mapping): Defaults {
  const stored = listAt(crd, "spec", "versions").find((version) => valueAt(version, ["storage"]) === true);
  return atomicDefaultsIn(Schema.ofSchema(mappingAt(stored, "schema", "openAPIV3Schema")));
}

const crds = process.argv
  .slice(2)
  .flatMap((path) => documentsOf(new SourceFile(path, () => readFileSync(path))))
  .flatMap((document) => document.objects().map(({ body }) => body));

const entries = [...groupBy(crds, definedKindOf)].flatMap(([groupKind, [first, ...others]]) => {
  const releases = others.map(defaultsOf);
  const lines = Object.entries(defaultsOf(first))
    .filter(([field, value]) => releases.every((release) => isSameValue(release[field], value)))
    .map(([field, value]) => `${JSON.stringify(field)}:${JSON.stringify(value)}`);
  return groupKind && lines.length > 0 ? `"${groupKind}":{\n${lines.join(",\n")}\n}` : [];
});

const table = new URL("../src/kubernetes/atomic-defaults.generated.json", import.meta.url);
writeFileSync(table, `{${entries.sort().join(",")}}\n`);
