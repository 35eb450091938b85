import { Minimatch } from "minimatch";
import { memoize } from "../../collections.js";

/** In most of Argo CD's globs, a star also matches a slash. */
export const greedyGlob = memoize((pattern: string): ((path: string) => boolean) => {
  const glob = new Minimatch(pattern.replaceAll("/", "\0"), { dot: true, nocomment: true });
  return (path) => glob.match(path.replaceAll("/", "\0"));
});
