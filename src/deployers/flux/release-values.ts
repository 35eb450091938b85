// The name, the namespace and the values that a HelmRelease gives its chart.
import { holdsCiphertext } from "../../kubernetes/sops.js";
import { embeddedIn, itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { textAt, valueAt } from "../../manifest/value.js";
import { platformApisOf, type Release } from "../../render/helm/command.js";
import { withAssignment } from "../../render/helm/release.js";
import type { NotChecked } from "../../units/not-checked.js";
import type { Manifest } from "../../units/unit.js";
import { code } from "../../words.js";
import type { RepositoryIndex } from "../repository-index.js";
import { helmReleaseNameOf } from "./chart-options.js";
import { specOf } from "./release-chart.js";
import { valuesObject } from "./release-inputs.js";

export function namespaceOf({ body, namespace }: Manifest): string {
  return textAt(body, "spec", "targetNamespace") ?? namespace;
}

/** Reports the `valuesFrom` entries that are not read. A Secret is never read, because findings could show its values. */
export function unknownValuesOf(release: Manifest, repository: RepositoryIndex): NotChecked[] {
  return itemsOf(specOf(release), "valuesFrom").flatMap((reference): NotChecked[] => {
    const [kind = "", name = ""] = ["kind", "name"].map((key) => textAt(reference.value, key));
    const object = valuesObject(release, reference.value, repository);
    const key = textAt(reference.value, "valuesKey") ?? "values.yaml";
    const text = valueAt(object?.body, ["data", key]);
    const isRead = kind === "ConfigMap" && text !== undefined;
    const mayBeAbsent = valueAt(reference.value, ["optional"]) === true && (!object || kind === "ConfigMap");
    if ((isRead || mayBeAbsent) && !holdsCiphertext(text)) return [];
    const reason = `the values in ${kind === "Secret" ? kind : "ConfigMap"} ${code(name)} are not known here`;
    const content = JSON.stringify([object?.body.data, object?.body.stringData]);
    return [{ type: "elsewhere", origin: reference.trace([]), reason, content }];
  });
}

/** Values are merged in this order, and later ones win: `valuesFrom`, `values`, entries with a `targetPath`. */
export function releaseOf(manifest: Manifest, repository: RepositoryIndex): Release {
  const spec = specOf(manifest);
  const references = itemsOf(spec, "valuesFrom").flatMap(({ value }) => {
    const object = textAt(value, "kind") === "ConfigMap" ? valuesObject(manifest, value, repository) : undefined;
    if (!object) return [];
    const text = partOf(
      { value: object.body, trace: object.trace },
      "data",
      textAt(value, "valuesKey") ?? "values.yaml",
    );
    if (text.value === null) return [];
    return { text, target: textAt(value, "targetPath"), isLiteral: valueAt(value, ["literal"]) === true };
  });
  const values = references.reduce(
    (layers, { text, target, isLiteral }) => (target ? withTargetPath(layers, target, text, isLiteral) : layers),
    [...references.flatMap(({ text, target }) => (target ? [] : embeddedIn(text))), partOf(spec, "values")],
  );
  return {
    name: helmReleaseNameOf(manifest),
    namespace: namespaceOf(manifest),
    values,
    apiVersions: platformApisOf(repository.tree.revision),
    isUpgrade: true,
    upgrades: "in-cluster",
  };
}

/** A value in quotes is a string, and loses its quotes. */
function withTargetPath(layers: TracedValue[], target: string, text: TracedValue, isLiteral: boolean): TracedValue[] {
  const quoted = isLiteral ? undefined : /^(["'])(.*)\1$/s.exec(textAt(text.value) ?? "")?.[2];
  return withAssignment(layers, target, { ...text, value: quoted ?? text.value }, isLiteral || quoted !== undefined);
}
