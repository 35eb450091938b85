import type { Origin } from "../../manifest/origin.js";
import { childrenOf, isSameValue, type Path, type Value, valueAt } from "../../manifest/value.js";
import type { Declaration } from "../declaration.js";
import { type ChartAddress, fetcherOf } from "../remote/fetcher.js";
import { isAllowed, withoutCredentials } from "../remote/permission.js";
import { RenderError } from "../rendering.js";
import type { Workshop } from "../workshop.js";
import { type Inflated, inflateArchive, type Release } from "./inflate.js";

/** Findings land on the value that plainly set the field, and otherwise on the line that chose the chart. */
export async function inflateRemote(
  address: ChartAddress,
  chosenAt: () => Origin,
  release: Release,
  workshop: Workshop,
): Promise<Inflated> {
  const url = `${address.repository.replace(/\/$/, "")}/${address.name}`;
  if (!isAllowed(url, workshop.options.allowRemote)) {
    throw new RenderError(`${withoutCredentials(url)} ${address.version ?? ""}`.trim(), "remoteChart", chosenAt());
  }
  const archive = await fetcherOf(workshop).chart(address);
  const trace = (path: Path, body: unknown): Origin =>
    valueLike(release.values, path, valueAt(body as Value, path)) ?? chosenAt();
  return { outputs: await inflateArchive(archive, release, workshop, trace, chosenAt().file.path), obstacles: [] };
}

/** An equal value under a like name: `replicaCount` for `replicas`, say. */
function valueLike(layers: readonly Declaration[], field: Path, wanted: Value | undefined): Origin | undefined {
  const stem = String(field.findLast((step) => typeof step === "string"))
    .toLowerCase()
    .replace(/s$/, "");
  const search = (value: Value, path: Path): Path[] =>
    childrenOf(value).flatMap(([key, child]) =>
      String(key).toLowerCase().startsWith(stem) && isSameValue(child, wanted)
        ? [[...path, key]]
        : search(child, [...path, key]),
    );
  for (const { value, trace } of layers.toReversed()) {
    const [path, rival] = search(value, []);
    if (path) return { ...trace(path), isGuess: rival !== undefined };
  }
  return undefined;
}
