// Finds a password that a chart makes anew with each upgrade, although a workload with a persistent volume reads it.
import { lazy } from "../collections.js";
import { asStored, asWritten } from "../kubernetes/normalize.js";
import { namesPassword } from "../kubernetes/secrets.js";
import { containersOf } from "../kubernetes/workloads.js";
import { childrenOf, listAt, type Mapping, type Path, textAt, type Value, valueAt } from "../manifest/value.js";
import { applierOf } from "../units/apply-settings.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { locationOf, type ObjectCheck, problemAt } from "./problem.js";
import { withBody } from "./upgrade.js";

const POD: Path = ["spec", "template", "spec"];

/** These read their password at each start, and never store it. */
const STORES_NO_PASSWORD = /(?:^|\/)(?:redis|valkey|keydb|memcached|minio)[^/]*$/;

export const checkRegeneratedPassword: ObjectCheck = (manifest, { rules }) => {
  const { installed, upgraded } = manifest.upgrade ?? {};
  // The server refuses to change an immutable Secret, which another rule reports.
  if (!installed || !upgraded || installed.immutable === true || applierOf(manifest).mode === "create") return [];
  const [before, after] = [asStored(installed), asStored(upgraded)];
  const isMadeAnew = (path: Path): boolean =>
    Boolean(valueAt(before, path) && valueAt(after, path)) &&
    valueAt(before, path) !== valueAt(after, path) &&
    manifest.applySettings.ignoreModeOf?.(manifest, path) !== "kept";
  return passwordsIn(withBody(manifest, upgraded), isMadeAnew).map(({ path, workload }) =>
    problemAt(rules.get("regenerated-password"), manifest, path, {
      bindings: { workload: titleOf(workload) },
      origin: lazy(() => withBody(manifest, upgraded).trace(path)),
      related:
        manifest.kind === "Secret" ? [locationOf(workload, ["kind"], "This workload reads the password.")] : undefined,
    }),
  );
};

function passwordsIn(manifest: Manifest, isMadeAnew: (path: Path) => boolean): { path: Path; workload: Manifest }[] {
  const { kind, body, unit, name, namespace } = manifest;
  if (kind !== "Secret") {
    const paths = listAt(body, ...POD, "containers").flatMap((container, index) =>
      listAt(containersWithData(body).includes(container) ? container : null, "env").flatMap((variable, position) =>
        namesPassword(textAt(variable, "name") ?? "") ? [[...POD, "containers", index, "env", position, "value"]] : [],
      ),
    );
    return paths.filter(isMadeAnew).map((path) => ({ path, workload: manifest }));
  }
  const keys = childrenOf(asStored(body).data).flatMap(([key]) => (isMadeAnew(["data", key]) ? String(key) : []));
  return keys.flatMap((key) => {
    const workload = ["StatefulSet", "Deployment"]
      .flatMap((workloadKind) => unit.mentioning(workloadKind, [name]))
      .find((other) => other.namespace === namespace && readsAsPassword(other.body, name, key));
    return workload ? { path: asWritten(body, ["data", key]), workload } : [];
  });
}

/** The containers that mount a persistent volume. */
function containersWithData(workload: Mapping): Value[] {
  const claims = [
    ...listAt(workload, "spec", "volumeClaimTemplates").map((template) => textAt(template, "metadata", "name")),
    ...listAt(workload, ...POD, "volumes").flatMap((volume) =>
      valueAt(volume, ["persistentVolumeClaim"]) ? textAt(volume, "name") : [],
    ),
  ];
  return containersOf(workload).filter(
    (container) => mountsAny(container, claims) && !STORES_NO_PASSWORD.test(textAt(container, "image") ?? ""),
  );
}

function mountsAny(container: Value, volumes: readonly (string | undefined)[]): boolean {
  return listAt(container, "volumeMounts").some((mount) => volumes.includes(textAt(mount, "name")));
}

function readsAsPassword(workload: Mapping, secret: string, key: string): boolean {
  const volumes = listAt(workload, ...POD, "volumes")
    .filter((volume) => textAt(volume, "secret", "secretName") === secret)
    .map((volume) => textAt(volume, "name"));
  return containersWithData(workload).some((container) => {
    const variables = listAt(container, "env").flatMap((variable) => {
      const reference = valueAt(variable, ["valueFrom", "secretKeyRef"]);
      return textAt(reference, "name") === secret && textAt(reference, "key") === key
        ? (textAt(variable, "name") ?? "")
        : [];
    });
    const readsAllKeys =
      mountsAny(container, volumes) ||
      listAt(container, "envFrom").some((source) => textAt(source, "secretRef", "name") === secret);
    return variables.some(namesPassword) || ((variables.length > 0 || readsAllKeys) && namesPassword(key));
  });
}
