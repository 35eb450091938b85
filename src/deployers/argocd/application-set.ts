import { memoize } from "../../collections.js";
import { partOf, type TracedValue, tracedValueIn } from "../../manifest/traced-value.js";
import {
  childrenOf,
  isMapping,
  listAt,
  type Mapping,
  mappingAt,
  textAt,
  type Value,
  valueAt,
} from "../../manifest/value.js";
import { mergeValues } from "../../render/helm/values.js";
import type { Tree } from "../../run/context.js";
import { SourceFile } from "../../source/file.js";
import type { Manifest } from "../../units/unit.js";
import { type RepositoryIndex, repositoryIndexOf } from "../repository-index.js";
import { generate } from "./generators.js";
import { fill, fillText, withoutConditions } from "./parameters.js";
import { expandWildcards } from "./wildcards.js";

/** The Applications that an ApplicationSet makes. Their fields are traced to its template. */
export function applicationsOf(set: Manifest, repository: RepositoryIndex): TracedValue[] {
  const { trace } = partOf({ value: set.body, trace: set.trace }, "spec", "template");
  return generatedApplicationsOf(set, repository).flatMap(({ variants }) =>
    variants.map((value) => ({ value, trace })),
  );
}

export interface GeneratedApplication {
  readonly application: Value;
  /** The Application once for each folder that fits its unknown parameters. */
  readonly variants: readonly Value[];
}

export function generatedApplicationsOf(set: Manifest, { tree }: RepositoryIndex): GeneratedApplication[] {
  return tree.once(applicationMaker)(set.body);
}

function applicationMaker(tree: Tree): (set: Mapping) => GeneratedApplication[] {
  const repository = repositoryIndexOf(tree);
  return memoize((set: Mapping) =>
    cachedApplications(set, repository).map((application) => ({
      application,
      variants: expandWildcards(application, repository),
    })),
  );
}

/** Only a git generator reads the repository, so the base and the head can share the Applications of any other set. */
const sharedApplications = new WeakMap<Mapping, Value[]>();

function cachedApplications(set: Mapping, repository: RepositoryIndex): Value[] {
  const applications = sharedApplications.get(set) ?? generateApplications(set, repository);
  if (!sharedApplications.has(set) && !readsGit(set)) sharedApplications.set(set, applications);
  return applications;
}

export function readsGit(set: Mapping): boolean {
  return JSON.stringify(listAt(set, "spec", "generators")).includes('"git":');
}

function generateApplications(set: Mapping, repository: RepositoryIndex): Value[] {
  const template = mappingAt(set, "spec", "template");
  const patch = textAt(set, "spec", "templatePatch");
  return listAt(set, "spec", "generators").flatMap((generator) => {
    const override = childrenOf(generator)
      .map(([, settings]) => valueAt(settings, ["template"]))
      .find(isMapping);
    const merged = override ? mergeValues(template, withoutBlanks(override)) : template;
    return generate(generator, repository).map((parameters) => {
      const text = patch && fillText(withoutConditions(patch, parameters), parameters);
      const changes = text ? tracedValueIn(SourceFile.fromText("", text)).value : null;
      return mergeValues(fill(merged, parameters), isMapping(changes) ? changes : {});
    });
  });
}

/** A generator's own template must list the required fields. An empty one means that the set's template decides. */
function withoutBlanks(value: Value): Value {
  return isMapping(value)
    ? Object.fromEntries(
        Object.entries(value).flatMap(([key, child]) =>
          child === "" || child === null ? [] : [[key, withoutBlanks(child)]],
        ),
      )
    : value;
}
