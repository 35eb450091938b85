// Few runs need re2js, so it is loaded on first use. The bundler puts it in a file of its own and replaces this module.
import { createRequire } from "node:module";
import type * as Re2 from "re2js";

export function loadRe2(): typeof Re2 {
  return createRequire(import.meta.url)("re2js") as typeof Re2;
}
