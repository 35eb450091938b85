import { memoize } from "../../collections.js";
import type { Revision } from "../../source/revision.js";
import { hasManifestExtension, textOf } from "../files.js";

const OPENSHIFT_OBJECT = /^apiVersion: *["']?[\w.]+\.openshift\.io\//m;

/** Charts adapt to OpenShift, and a repository that holds its objects deploys to it. */
export const platformApisOf = memoize(({ files }: Revision): string[] => {
  const isDeployed = (path: string): boolean =>
    hasManifestExtension(path) && !/(?:^|\/)(?:templates|vendor|testdata)\//.test(path);
  const usesOpenShift = [...files].some(([path, file]) => isDeployed(path) && OPENSHIFT_OBJECT.test(textOf(file)));
  return usesOpenShift ? ["security.openshift.io/v1", "route.openshift.io/v1"] : [];
});
