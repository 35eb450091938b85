// Changes to repositories that are made of the rules' examples.
import fc from "fast-check";
import { dump } from "js-yaml";
import { parseValue } from "../../../src/manifest/parse.js";
import { rangesOf } from "../../../src/manifest/split.js";
import { BUILT_IN_RULES } from "../../../src/rules/built-in.js";
import { createRepo } from "../repo.js";

/** None for the examples that are broken on purpose. */
function valuesIn(text) {
  try {
    return rangesOf(text).map((range) => parseValue(text.slice(...range)));
  } catch {
    return [];
  }
}

export const EXAMPLES = BUILT_IN_RULES.flatMap(({ examples }) => [...examples.wrong, ...examples.right])
  .map(({ manifests }) => valuesIn(manifests ?? ""))
  .filter((objects) => objects.length > 0 && objects.every((object) => object?.kind));

const STYLES = [
  (object) => dump(object),
  (object) => dump(object, { forceQuotes: true, sortKeys: true }),
  (object) => dump(object).replaceAll("\n", "\r\n"),
  (object) => dump(object, { flowLevel: 0 }),
  (object) => dump({ apiVersion: "v1", kind: "List", items: [object] }),
  ({ kind, ...rest }) => `${dump(rest)}<<: {kind: ${kind}}\n`,
];

/** What becomes of a file: the versions of it that the base and the head have. */
const FATES = {
  kept: (path, text) => [{ [path]: text }, {}],
  added: (path, text) => [{}, { [path]: text }],
  deleted: (path, text) => [{ [path]: text }, { [path]: null }],
  edited: (path, text) => [{ [path]: text }, { [path]: `# edited\n${text}` }],
  moved: (path, text) => [{ [path]: text }, { [path]: null, [`moved/${path}`]: text }],
};

const fate = fc.constantFrom("kept", "kept", "kept", "added", "added", "deleted", "edited", "moved");

/** Each example has a folder, and each of its objects a file, a style and a fate. */
export function changeOf(examples, count) {
  const fileOf = (object) => fc.record({ text: fc.constantFrom(...STYLES).map((style) => style(object)), fate });
  const folder = fc.constantFrom(...examples).chain((objects) => fc.tuple(...objects.map(fileOf)));
  return fc.array(folder, { minLength: count, maxLength: count }).map((folders) => {
    const versions = folders.flatMap((files, app) =>
      files.map(({ text, fate }, index) => FATES[fate](`app${app}/${index}.yaml`, text)),
    );
    const [base, head] = [0, 1].map((side) => Object.assign({}, ...versions.map((version) => version[side])));
    return { base, head };
  });
}

/** The base is `HEAD`, and the change is not committed. */
export function layOut({ base, head }) {
  return createRepo(base).write(head);
}
