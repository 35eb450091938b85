// Tells from a name that a script, a job, a target or a profile serves a test.
import { posix } from "node:path";
import { isSample } from "../../source/samples.js";

const ALWAYS = /(?<![a-z])(?:e2e|smoke|conformance|kind|minikube|k3d|benchmarks?|examples?)(?![a-z])/i;

/** These also name an environment, as in `deploy-test`. */
const UNLESS_DEPLOYED = /(?<![a-z])(?:tests?|testing|demo|(?<!continuous.)integration)(?![a-z])/i;

const DEPLOYS = /deploy|release|publish|rollout|deliver|(?<![a-z])(?:cd|prod|production|staging)(?![a-z])/i;

export function namesTest(name: string): boolean {
  return ALWAYS.test(name) || (UNLESS_DEPLOYED.test(name) && !DEPLOYS.test(name));
}

export function isTestFile(path: string): boolean {
  return isSample(path) || ALWAYS.test(path) || namesTest(posix.basename(path));
}
