// Applies a profile to a Skaffold configuration, as pkg/skaffold/schema/profiles.go does.
import { itemsOf, partOf, type TracedValue } from "../../manifest/traced-value.js";
import { listAt, mappingAt, type Path, startsWith, textAt, valueAt, without, withValue } from "../../manifest/value.js";

/** Each tool's settings in a profile replace those of the same tool. Its patches come after that. */
export function withProfile(config: TracedValue, profile: TracedValue): TracedValue {
  const paths = ["manifests", "deploy"].flatMap((section) =>
    Object.keys(mappingAt(profile.value, section)).map((tool) => [section, tool]),
  );
  const overlaid = paths.reduce((sum, path) => replaced(sum, path, partOf(profile, ...path)), config);
  return itemsOf(profile, "patches").reduce(patched, overlaid);
}

function replaced(whole: TracedValue, at: Path, part: TracedValue): TracedValue {
  return {
    value: withValue(whole.value, at, part.value),
    trace: (path) => (startsWith(path, at) ? part.trace(path.slice(at.length)) : whole.trace(path)),
  };
}

function patched(config: TracedValue, patch: TracedValue): TracedValue {
  const steps = (textAt(patch.value, "path") ?? "").split("/").slice(1);
  const path = steps.map((step) =>
    /^\d{1,4}$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~"),
  );
  const [parent, last] = [path.slice(0, -1), path.at(-1)];
  const operation = textAt(patch.value, "op") ?? "replace";
  if (last === undefined || !/^(?:add|replace|remove)$/.test(operation)) return config;
  if (!Array.isArray(valueAt(config.value, parent)))
    return operation === "remove"
      ? { ...config, value: without(config.value, path) }
      : replaced(config, path, partOf(patch, "value"));
  const at = typeof last === "number" ? last : listAt(config.value, ...parent).length;
  const added = operation === "remove" ? [] : [partOf(patch, "value")];
  const items = itemsOf(config, ...parent).toSpliced(at, operation === "add" ? 0 : 1, ...added);
  return replaced(config, parent, {
    value: items.map(({ value }) => value),
    trace: ([index, ...rest]) =>
      (index === undefined ? undefined : items[Number(index)])?.trace(rest) ?? config.trace(parent),
  });
}
