// Few runs read Terraform. The bundler puts the parser and its grammar in files of their own, and replaces this module with
// one that loads them on first use.
import { createRequire } from "node:module";
import * as treeSitter from "web-tree-sitter";

export function loadTreeSitter(): typeof treeSitter {
  return treeSitter;
}

export function hclGrammarPath(): string {
  return createRequire(import.meta.url).resolve("@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm");
}
