// Reports the settings of an ApplicationSet that change what is deployed, but that cannot be worked out offline.
import { partOf, type TracedValue } from "../../manifest/traced-value.js";
import { listAt, type Path, textAt, type Value, valueAt } from "../../manifest/value.js";
import { requireParsable } from "../../render/files.js";
import { type NotChecked, notCheckedFrom } from "../../units/not-checked.js";
import { type Manifest, titleOf } from "../../units/unit.js";
import { code } from "../../words.js";
import type { RepositoryIndex } from "../repository-index.js";
import { sourcesOf } from "./application-sources.js";
import { generate, MAX_APPLICATIONS, parameterFilesOf } from "./generators.js";
import { canEvaluate, hasUnknownLine } from "./parameters.js";

/** A patch that has none of these keys, such as one that turns on automatic sync, changes nothing that is checked. */
const CHECKED_KEY = /\b(?:source\w*|destination|syncOptions|ignoreDifferences)"?:/;

export function uncheckedSettingsOf(
  set: Manifest,
  applications: readonly TracedValue[],
  repository: RepositoryIndex,
): NotChecked[] {
  const notice = (path: Path, reason: string): NotChecked => ({
    type: "unresolved",
    origin: set.trace(path),
    reason,
    content: JSON.stringify(valueAt(set.body, path)),
  });
  const notices: NotChecked[] = [];
  if (applications.length >= MAX_APPLICATIONS)
    notices.push(
      notice(["spec", "generators"], `a generator is followed for ${MAX_APPLICATIONS} Applications at most`),
    );

  const patch = textAt(set.body, "spec", "templatePatch") ?? "";
  const isEvaluated = (generator: Value): boolean =>
    generate(generator, repository).every((parameters) => canEvaluate(patch, parameters));
  if (CHECKED_KEY.test(patch) && !listAt(set.body, "spec", "generators").every(isEvaluated))
    notices.push(notice(["spec", "templatePatch"], `${code("templatePatch")} could be evaluated only in part`));

  // An unknown name or host within a setting does no harm. An expression that stands for whole settings does.
  const unknown = applications
    .flatMap((application) => [
      ...sourcesOf(partOf(application, "spec")).map(
        (source) => ["helm.values", partOf(source, "helm", "values")] as const,
      ),
      ["syncOptions", partOf(application, "spec", "syncPolicy", "syncOptions")] as const,
    ])
    .find(([, { value }]) => [value].flat().some((text) => hasUnknownLine(textAt(text) ?? "")));
  if (unknown) {
    const [name, { trace, value }] = unknown;
    const reason = `${code(name)} has a template expression that could not be evaluated`;
    notices.push({ type: "unresolved", origin: trace([]), reason, content: JSON.stringify(value) });
  }
  return notices;
}

/** A file of parameters that does not parse would otherwise count as one that sets none. */
export function brokenParameterFilesOf(set: Manifest, repository: RepositoryIndex): NotChecked[] {
  const { revision, isInScope } = repository.tree;
  const paths = listAt(set.body, "spec", "generators").flatMap((generator) => parameterFilesOf(generator, repository));
  const files = paths.filter(isInScope).flatMap((path) => revision.files.get(path) ?? []);
  return files.flatMap((file): NotChecked | [] => {
    try {
      requireParsable(file);
      return [];
    } catch (error) {
      const { origin, reason } = notCheckedFrom(error, set.trace(["spec", "generators"]), undefined);
      return { type: "unresolved", origin, reason: `${titleOf(set)} reads its parameters here, and ${reason}` };
    }
  });
}
