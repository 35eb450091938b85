// Only downloads need undici, so it is loaded on first use. The bundler puts it in a file of its own and replaces this
// module.
import { createRequire } from "node:module";
import type * as Undici from "undici";

export function loadUndici(): typeof Undici {
  return createRequire(import.meta.url)("undici") as typeof Undici;
}
