// A project that ships one kustomization often builds a test's overlay on it. Its users still deploy the base as it is.
import { flatMap, groupBy } from "../../collections.js";
import type { Tree } from "../../run/context.js";
import { graphOf, isComponent, type Kustomization } from "./graph.js";

const TEST_FOLDER = /(?:^|\/)(?:tests?|e2e|testdata|ci)(?:\/|$)/;

/** The kustomizations outside a test's folder on which only tests build. */
export function testedBasesOf({ revision }: Tree): ReadonlySet<Kustomization> {
  const graph = graphOf(revision);
  const isTest = ({ folder }: Kustomization): boolean => TEST_FOLDER.test(folder);
  if (!graph.kustomizations().some(isTest)) return new Set();
  const uses = flatMap(graph.kustomizations(), (user) => graph.linksOf(user).bases.map((base) => ({ base, user })));
  return new Set(
    [...groupBy(uses, ({ base }) => base)].flatMap(([base, group]) =>
      !isTest(base) && !isComponent(base) && group.every(({ user }) => isTest(user)) ? base : [],
    ),
  );
}

/** `test` can also be the name of an environment, whose overlay completes the base. Naming the base's path settles that. */
export function doubtAboutBase(kustomization: Kustomization, tree: Tree): string | undefined {
  return tree.once(testedBasesOf).has(kustomization) && !tree.isNamed(kustomization.folder)
    ? "Only a test's overlay builds on this kustomization, so it is taken to be deployed as it is."
    : undefined;
}
