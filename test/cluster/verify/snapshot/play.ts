// Makes a random history happen on a real server, and asks the server about the deploy that follows it.
import { APPLY_PATCH, MERGE_PATCH } from "../../../../src/cluster/api.js";

const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

export async function play(api, { type, steps, manager, content, repeats }, name) {
  const { apiVersion, kind } = type;
  const collection = type.collection.replace("NAMESPACE", "default");
  const url = `${collection}/${name}`;
  const objectOf = (fields, metadata = {}) => ({
    apiVersion,
    kind,
    ...fields,
    metadata: { ...fields.metadata, name, ...metadata },
  });

  // A step that the server refuses is part of the history too: it changes nothing.
  async function take({ operation, manager, content, replicas }) {
    const isClientSide = operation === "client-side";
    const query = { fieldManager: isClientSide ? "kubectl-client-side-apply" : manager };
    const annotations = { ...content.metadata?.annotations, [LAST_APPLIED]: JSON.stringify(objectOf(content)) };
    const body = objectOf(content, isClientSide ? { annotations } : {});
    if (operation.endsWith("apply")) {
      const force = String(operation === "forced-apply");
      return api.request("PATCH", url, { body, contentType: APPLY_PATCH, query: { ...query, force } });
    }
    const live = await api.request("GET", url);
    if (!live.ok) return api.request("POST", collection, { body, query });
    if (operation === "scale")
      return api.request("PATCH", `${url}/scale`, { body: { spec: { replicas } }, contentType: MERGE_PATCH, query });
    if (operation !== "update") return api.request("PATCH", url, { body, contentType: MERGE_PATCH, query });
    const { resourceVersion } = live.body.metadata;
    return api.request("PUT", url, { body: objectOf(content, { resourceVersion }), query });
  }
  for (const step of steps) await take(step);

  const manifest = objectOf(steps[repeats]?.content ?? content);
  const query = { fieldManager: manager, dryRun: "All" };
  const { status, body } = await api.request("PATCH", url, { body: manifest, contentType: APPLY_PATCH, query });
  const causes = status === 409 ? body.details.causes : [];
  const conflicts = causes.map(({ field, message }) => `${field} ${/"(.*?)"/.exec(message)[1]}`);
  return { name, manager, manifest, conflicts: [...new Set(conflicts)].sort() };
}
