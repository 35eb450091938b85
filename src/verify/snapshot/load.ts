import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { SetupError } from "../../errors.js";
import { CRD, groupKindOf } from "../../kubernetes/kinds.js";
import { Schema } from "../../kubernetes/schema.js";
import { LIMITS } from "../../limits.js";
import { documentsOfAnySize } from "../../manifest/document.js";
import { isMapping, listAt, type Mapping, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import { ancestorsOf, isOutside, relativePath } from "../../source/folders.js";
import { identityOf } from "../../units/unit.js";
import { decodeRecord, FORMAT_KEY, FORMAT_VERSION, type Header, indexSnapshot } from "./format.js";
import { type ObjectRecord, recordOf } from "./record.js";

export interface Snapshot {
  readonly file: string;
  /** Absent for kubectl's output, which has only the time of its last write. */
  readonly takenAt?: string;
  readonly lastWrite?: string;
  readonly unreadable: Header["unreadable"];
  /** By identity. The argument is the repository's schema for the kind, and is used if the snapshot has none. */
  readonly records: ReadonlyMap<string, (schema?: Schema) => ObjectRecord>;
  readonly schemaOf: (apiVersion: string, kind: string) => Schema | undefined;
}

export function identityOfLive(object: Value): string {
  const [apiVersion = "", kind = ""] = [textAt(object, "apiVersion"), textAt(object, "kind")];
  return identityOf({
    groupKind: groupKindOf(apiVersion, kind),
    namespace: textAt(object, "metadata", "namespace") ?? "",
    name: textAt(object, "metadata", "name") ?? "",
  });
}

/** Takes this tool's own file, or the output of `kubectl get --show-managed-fields`. */
export function loadSnapshot(cwd: string, name: string): Snapshot {
  const file = new SourceFile(name, () => readBytes(cwd, name));
  return OWN_FORMAT.test(file.text) ? fromOwnFormat(file) : fromDump(file);
}

/**
 * The key may be anywhere, because a formatter can sort the keys. Inside a value in kubectl's output, its quotes would
 * be escaped or the file would be YAML.
 */
const OWN_FORMAT = new RegExp(String.raw`^\s*\{[^]*?"${FORMAT_KEY}"\s*:\s*\d`);

/** A pull request can replace the snapshot with a symbolic link to any file on the runner. */
function leavesRepository(cwd: string, path: string): boolean {
  const here = realpathSync(cwd);
  const root = [here, ...ancestorsOf(here)].find((folder) => existsSync(join(folder, ".git")));
  if (root === undefined || isOutside(relativePath(root, resolve(here, path)))) return false;
  return isOutside(relativePath(root, realpathSync(resolve(here, path))));
}

function readBytes(cwd: string, name: string): Buffer {
  const path = resolve(cwd, name);
  let fault = `is larger than the limit of ${LIMITS.snapshotBytes / 2 ** 20} MiB. Export fewer namespaces`;
  try {
    if (leavesRepository(cwd, name)) fault = "is a link that leads out of the repository";
    else if (statSync(path).size <= LIMITS.snapshotBytes) return readFileSync(path);
  } catch (error) {
    const { code = "unknown cause" } = error as NodeJS.ErrnoException;
    fault = code === "ENOENT" ? "does not exist" : `cannot be read (${code})`;
  }
  throw new SetupError(`the snapshot "${name}" ${fault}.`);
}

function fromOwnFormat({ path, text }: SourceFile): Snapshot {
  const orReportDamage = <Result>(read: () => Result): Result => {
    try {
      return read();
    } catch {
      throw new SetupError(`the snapshot "${path}" is damaged: it is cut short, or was edited. Export it again.`);
    }
  };
  const { header, objects } = orReportDamage(() => indexSnapshot(text) ?? parseWhole(text));
  if (valueAt(header, [FORMAT_KEY]) !== FORMAT_VERSION)
    throw new SetupError(`the snapshot "${path}" is of a later format. It needs a newer ssa-lint.`);
  return {
    file: path,
    takenAt: textAt(header, "takenAt"),
    unreadable: listAt(header, "unreadable").map((entry) => ({
      kind: textAt(entry, "kind") ?? "",
      namespace: textAt(entry, "namespace"),
      reason: textAt(entry, "reason") ?? "",
    })),
    records: new Map(
      [...objects].map(([identity, read]) => [identity, () => orReportDamage(() => decodeRecord(read()))]),
    ),
    schemaOf(apiVersion, kind) {
      const schema = valueAt(header, ["schemas", `${apiVersion} ${kind}`]);
      return isMapping(schema) ? Schema.ofSchema(schema) : undefined;
    },
  };
}

/** The slower way, for a file that was reformatted and no longer has one object on each line. */
function parseWhole(text: string): NonNullable<ReturnType<typeof indexSnapshot>> {
  const header = JSON.parse(text) as Value;
  if (valueAt(header, [FORMAT_KEY]) === FORMAT_VERSION && !isMapping(valueAt(header, ["objects"])))
    throw new TypeError("No objects.");
  return {
    header,
    objects: new Map(
      Object.entries(mappingAt(header, "objects")).map(([identity, record]) => [identity, () => record]),
    ),
  };
}

function fromDump(file: SourceFile): Snapshot {
  const objects = documentsOfAnySize(file).flatMap((document) => {
    const { error, start } = document;
    if (error)
      throw new SetupError(
        `${file.path}:${file.positionAt(start + Math.max(0, error.offset)).line}: the snapshot does not parse: ${error.message}.`,
      );
    return document.objects().map(({ body }) => body);
  });
  const entries = objects.flatMap((object) => listAt(object, "metadata", "managedFields"));
  if (objects.length === 0)
    throw new SetupError(
      `the snapshot "${file.path}" holds no Kubernetes object. Make one with \`ssa-lint snapshot\`.`,
    );
  if (entries.length === 0)
    throw new SetupError(`the snapshot "${file.path}" has no managedFields. Add --show-managed-fields to kubectl get.`);

  const crds = objects.filter((object) => identityOfLive(object).startsWith(`${CRD}/`));
  const schemaOf: Snapshot["schemaOf"] = (apiVersion, kind) => {
    const crd = crds.find(
      (candidate) =>
        `${textAt(candidate, "spec", "names", "kind") ?? ""}.${textAt(candidate, "spec", "group") ?? ""}` ===
        groupKindOf(apiVersion, kind),
    );
    return crd && Schema.ofCustom(crd, apiVersion);
  };
  const read =
    (object: Mapping) =>
    (known?: Schema): ObjectRecord => {
      const [apiVersion = "", kind = ""] = [textAt(object, "apiVersion"), textAt(object, "kind")];
      return recordOf(object, {
        identity: identityOfLive(object),
        schema: Schema.ofBuiltIn(apiVersion, kind) ?? schemaOf(apiVersion, kind) ?? known,
        keepsSecrets: true,
      });
    };
  return {
    file: file.path,
    lastWrite: entries
      .flatMap((entry) => textAt(entry, "time") ?? [])
      .sort()
      .at(-1),
    unreadable: [],
    records: new Map(objects.map((object) => [identityOfLive(object), read(object)])),
    schemaOf,
  };
}
