// The quick way to build a kustomization that has only local files. If it cannot be used, or Kustomize fails, the root
// is built from a copy with the repository's own layout, whose errors name the user's files.
import { join } from "node:path";
import { lazy, memoize, memoizeWeakly } from "../../collections.js";
import type { Document } from "../../manifest/document.js";
import type { Sources } from "../../run/cache/tracked-files.js";
import type { Sandbox } from "../../run/sandbox.js";
import { ProgramError } from "../../units/not-checked.js";
import type { KindTest } from "../job.js";
import type { RenderedDocument, RenderOutput } from "../rendered-document.js";
import { runKustomize, sourcesOf } from "./command.js";
import { writtenEntryOf } from "./entry.js";
import type { Kustomization, KustomizationGraph } from "./graph.js";
import { loadsSchemaInVain } from "./merge-keys.js";
import { explainsAll, originsByName } from "./origins.js";
import { type Packed, packedFile, packedFolder, packerOf } from "./pack.js";
import { addsNoObjects } from "./references.js";
import { traceBuilt } from "./trace.js";

/** Packing is recursive, so a very long chain of bases would overflow the stack. */
const MAX_KUSTOMIZATIONS = 1000;

const NO_SCHEMA = packedFile('{"definitions":{}}');

const packersOf = memoizeWeakly((graph: KustomizationGraph) =>
  memoize((kinds: KindTest | undefined) => packerOf(graph, kinds)),
);

/** With `kinds`, the output may lack the objects of other kinds, or have them half built. */
export async function buildPacked(
  root: Kustomization,
  graph: KustomizationGraph,
  sandbox: Sandbox,
  kinds?: KindTest,
): Promise<RenderOutput | undefined> {
  const members = graph.closureOf(root);
  // The other way of building knows that such a root is empty, without running Kustomize.
  if (members.every(({ declaration }) => addsNoObjects(declaration.value))) return undefined;
  const packed = members.length <= MAX_KUSTOMIZATIONS ? packersOf(graph)(kinds)(root) : undefined;
  const origins = packed && originsByName(members, graph, kinds);
  if (!origins) return undefined;
  const built = await sandbox.once(runner)(
    loadsSchemaInVain(members, graph, kinds) ? withoutSchema(packed) : packed,
    () => sourcesOf(members, graph),
  );
  const documents = kinds ? built?.filter(({ kind }) => !kind || kinds(kind)) : built;
  if (!documents || !explainsAll(origins, documents)) return undefined;
  const outputs = documents.map((document): RenderedDocument => ({
    document,
    sourceOf(body, index) {
      // Look up the object as it was built, because a deployer may have substituted variables in the name in `body`.
      const path = origins(document.objects()[index]?.body ?? body) ?? root.folder;
      const entry = lazy(() => writtenEntryOf(body, path, root, graph));
      return {
        body,
        lacksPatches: false,
        file: graph.revision.files.get(path)?.path ?? entry().file,
        trace: (field) => traceBuilt(body, field, entry(), root, graph),
      };
    },
  }));
  return { outputs, notChecked: [] };
}

function withoutSchema({ folder }: Packed): Packed {
  const declaration = { ...folder?.declaration, openapi: { path: `../${NO_SCHEMA.name}` } };
  return packedFolder(declaration, [...(folder?.parts ?? []), NO_SCHEMA]);
}

/** Runs each distinct build once, for all revisions and deployers. It resolves to nothing if Kustomize refuses it. */
function runner(sandbox: Sandbox): (root: Packed, sources: () => Sources) => Promise<readonly Document[] | undefined> {
  const home = sandbox.reserve();
  const written = new Set<string>();
  const write = ({ name, content, folder }: Packed): void => {
    if (written.has(name)) return;
    folder?.parts.forEach(write);
    sandbox.write(folder ? join(home, name, "kustomization.yaml") : join(home, name), content);
    written.add(name);
  };
  const builds = new Map<string, Promise<readonly Document[] | undefined>>();
  return (root, sources) => {
    const prepare = (): string => {
      write(root);
      return join(home, root.name);
    };
    const build =
      builds.get(root.name) ??
      runKustomize({ prepare, inputs: { digest: () => root.name, sources } }, sandbox).catch((error: unknown) => {
        if (!(error instanceof ProgramError)) throw error;
        return undefined;
      });
    builds.set(root.name, build);
    return build;
  };
}
