// Waits for the writes that Kubernetes' own controllers will make. If one does not come in time, a stand-in makes it.
import { builtInTraits } from "../../kubernetes/kinds.js";
import { ownershipOf } from "../../kubernetes/managed-fields.js";
import { REPLICAS } from "../../kubernetes/workloads.js";
import { listAt, mappingAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { identityOf, type Manifest } from "../../units/unit.js";
import { type Address, type DynamicClient, until } from "./dynamic-client.js";
import { HPA, scaleTargetOf } from "./plan-groups.js";
import { modeOf } from "./write.js";

const TIMEOUT_MS = 8_000;

type Condition = () => Promise<boolean>;

/** Returns the condition to wait for, or `undefined` if the controller has no reason to act. */
type Watch = (
  manifest: Manifest,
  objects: DynamicClient,
  stored: readonly Manifest[],
) => Promise<Condition | undefined> | Condition | undefined;

const when =
  (objects: DynamicClient, address: Address, isReady: (live: Value) => boolean): Condition =>
  async () => {
    const live = await objects.get(address);
    return !live || isReady(live);
  };

const WATCHES: Record<string, Watch> = {
  async "ClusterRole.rbac.authorization.k8s.io"(role, objects) {
    const selectors = listAt(role.body, "aggregationRule", "clusterRoleSelectors");
    const lists = await Promise.all(
      selectors.map((selector) =>
        objects.api.request("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles", {
          query: { labelSelector: formatSelector(selector) },
        }),
      ),
    );
    const aggregated = lists
      .flatMap(({ body }) => listAt(body as Value, "items"))
      .flatMap((other) => (textAt(other, "metadata", "name") === role.name ? [] : listAt(other, "rules")));
    const wanted = new Set(aggregated.map((rule) => JSON.stringify(rule)));
    const isFilled = (live: Value): boolean =>
      listAt(live, "rules").length >= wanted.size &&
      (ownershipOf(live).some(({ manager }) => manager.name !== role.applySettings.fieldManager) ||
        listAt(live, "rules").every((rule) => wanted.has(JSON.stringify(rule))));
    return wanted.size > 0 ? when(objects, role, isFilled) : undefined;
  },

  // Without metrics, an autoscaler acts only to bring the count into its range.
  [HPA](autoscaler, objects, stored) {
    const target = scaleTargetOf(autoscaler);
    if (
      !target ||
      !builtInTraits(target.groupKind)?.scalable ||
      !stored.some((other) => other.name === target.name && identityOf(other) === identityOf(target))
    )
      return undefined;
    const [min, max] = ["minReplicas", "maxReplicas"].map((key) =>
      Number(valueAt(autoscaler.body, ["spec", key]) ?? 1),
    );
    return when(objects, target, (live) => {
      const replicas = Number(valueAt(live, REPLICAS));
      return replicas === 0 || (replicas >= (min ?? 1) && replicas <= (max ?? 1));
    });
  },

  "Deployment.apps": (deployment, objects) =>
    "deployment.kubernetes.io/revision" in mappingAt(deployment.body, "metadata", "annotations")
      ? when(
          objects,
          deployment,
          (live) => valueAt(live, ["status", "observedGeneration"]) === valueAt(live, ["metadata", "generation"]),
        )
      : undefined,

  PersistentVolumeClaim(claim, objects, stored) {
    // The binder's write matters only if the manifest sets an empty `volumeName`, or if a replace would erase it.
    const written = valueAt(claim.body, ["spec", "volumeName"]);
    if (written || (written === undefined && modeOf(claim) !== "put")) return undefined;
    const classOf = ({ body }: Manifest): string => textAt(body, "spec", "storageClassName") ?? "";
    const [volumes = 0, claims = 0] = ["PersistentVolume", "PersistentVolumeClaim"].map(
      (kind) => stored.filter((other) => other.kind === kind && classOf(other) === classOf(claim)).length,
    );
    return volumes >= claims ? when(objects, claim, (live) => textAt(live, "status", "phase") === "Bound") : undefined;
  },

  Secret: (secret, objects) =>
    secret.body.type === "kubernetes.io/service-account-token"
      ? when(objects, secret, (live) => Boolean(textAt(live, "data", "token")))
      : undefined,
};

export async function awaitControllers(objects: DynamicClient, stored: readonly Manifest[]): Promise<void> {
  await Promise.all(
    stored.map(async (manifest) => {
      const condition = Object.hasOwn(WATCHES, manifest.groupKind)
        ? await WATCHES[manifest.groupKind]?.(manifest, objects, stored)
        : undefined;
      if (condition) await until(condition, TIMEOUT_MS);
    }),
  );
}

function formatSelector(selector: Value): string {
  const labels = Object.keys(mappingAt(selector, "matchLabels")).map(
    (key) => `${key}=${textAt(selector, "matchLabels", key) ?? ""}`,
  );
  const terms = listAt(selector, "matchExpressions").map((term) => {
    const [key = "", operator = ""] = [textAt(term, "key"), textAt(term, "operator")];
    if (operator.endsWith("In"))
      return `${key} ${operator.toLowerCase()} (${(listAt(term, "values") as string[]).join(",")})`;
    return operator === "Exists" ? key : `!${key}`;
  });
  return [...labels, ...terms].join(",");
}
