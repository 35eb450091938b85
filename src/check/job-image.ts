// Finds a Job that runs an application's own image, such as a migration, and so blocks the application's next version.
import { type Image, imagesOf } from "../kubernetes/workloads.js";
import { childrenOf, textAt, type Value, valueAt } from "../manifest/value.js";
import { applierOf } from "../units/apply-settings.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { locationOf, type ObjectCheck, problemAt } from "./problem.js";

export const checkJobImage: ObjectCheck = (manifest, { rules }) => {
  const { groupKind, body, applySettings, unit } = manifest;
  // A person or a script may delete the old Job before a deploy. Flux and Argo CD do only what they are told to.
  const isLeftInPlace =
    applySettings.declaredBy && applierOf(manifest).reappliesContinuously && !applySettings.recreates;
  if (groupKind !== "Job.batch" || !isLeftInPlace || applierOf(manifest).mode === "create" || unit.type === "helm")
    return [];
  if (valueAt(body, ["spec", "ttlSecondsAfterFinished"]) !== undefined || mayBeRenamed(manifest)) return [];
  return imagesOf(body)
    .flatMap((image) => {
      const application = isPinned(image) ? applicationWith(image, manifest) : undefined;
      if (!application || applySettings.ignoreModeOf?.(manifest, image.path) === "kept") return [];
      return problemAt(rules.get("job-shares-image"), manifest, image.path, {
        bindings: { application: titleOf(application) },
        related: [locationOf(application, ["kind"], "This has the same image.")],
      });
    })
    .slice(0, 1);
};

/** A name with a number or a variable in it is probably changed for each run. */
function mayBeRenamed({ name }: Manifest): boolean {
  return /[-.]v?\d|\$|-[\da-f]*\d[\da-f]*$/.test(name);
}

/** A tag such as `latest` or `16` is not raised for each release. */
function isPinned({ version }: Image): boolean {
  return /\d\.\d+\.\d|[\da-f]{7}/.test(version);
}

function applicationWith({ name, version }: Image, { unit }: Manifest): Manifest | undefined {
  const mentioning = (kind: string): Manifest[] => unit.mentioning(kind, [name, version]);
  const isInValues = (value: Value | undefined): boolean =>
    (textAt(value, "repository") === name && textAt(value, "tag") === version) ||
    childrenOf(value).some(([, child]) => isInValues(child));
  return (
    ["Deployment", "StatefulSet", "DaemonSet"]
      .flatMap(mentioning)
      .find(({ body }) => imagesOf(body).some((other) => other.name === name && other.version === version)) ??
    mentioning("HelmRelease").find(({ body }) => isInValues(valueAt(body, ["spec", "values"])))
  );
}
