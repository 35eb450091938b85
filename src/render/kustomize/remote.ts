// Remote bases and files are fetched here and staged like the repository's own, so Kustomize sees only local paths.
import { join, posix } from "node:path";
import { fetcherOf } from "../remote/fetcher.js";
import { isAllowed, withoutCredentials } from "../remote/permission.js";
import { RenderError } from "../rendering.js";
import type { Workshop } from "../workshop.js";
import { type Graph, graphOf, pathFrom } from "./graph.js";
import { gitAddressOf, type Reference } from "./references.js";
import type { Staging } from "./staging.js";

const MOST_HOPS = 5;

/** Resolves to the place of the copy. */
export async function fetchTarget(
  { target, role }: Pick<Reference, "target" | "role">,
  workshop: Workshop,
  stagingFor: (graph: Graph) => Staging,
): Promise<string> {
  if (role === "plugin") throw new RenderError(withoutCredentials(target), "plugin");
  const address = role === "resource" ? gitAddressOf(target) : undefined;
  if (!isAllowed(address?.url ?? target, workshop.options.allowRemote))
    throw new RenderError(withoutCredentials(target), "remote");
  if (!address) {
    const content = await fetcherOf(workshop).file(target);
    // A generator takes its key from the file's name.
    const name = posix.basename(new URL(target).pathname).replace(/^kustomization|^\.*$/i, "file");
    return workshop.write(join(workshop.reserve(), name), content);
  }
  const remote = stagingFor(graphOf(await fetcherOf(workshop).repository(address.url, address.ref)));
  if (remote.hops > MOST_HOPS) throw new RenderError("remote bases refer to each other too deeply");
  const path = pathFrom(".", address.path);
  const layer = remote.graph.layerAt(path);
  try {
    if (!layer) return (await remote.bring({ role, target: path }, ".")) ?? remote.placeOf(path);
    const staged = await remote.stageAll(layer);
    const [obstacle] = [...staged.values()].flatMap(({ obstacles }) => obstacles);
    if (obstacle) throw new RenderError(obstacle.reason, obstacle.type);
    remote.finish(staged);
    return remote.placeOf(path);
  } catch (error) {
    // A line of the other repository is none that a finding can point at.
    throw error instanceof RenderError ? new RenderError(error.message, error.type) : error;
  }
}
