// Recognizes objects that are not yet what the server gets, so that their kind's schema is not held against them.
import { Lexer } from "yaml";
import type { Schema } from "../kubernetes/schema.js";
import { childrenOf, type Value } from "../manifest/value.js";
import type { Gap } from "../units/coverage.js";
import { type Manifest, titleOf } from "../units/unit.js";

const PATCH_DIRECTIVE = /^\$(?:patch$|retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;

/** Matches ytt's code, as in `#@ if tls:`, and its annotations, as in `#@overlay/match`. */
const YTT_COMMENT = /^#@(?:\s|[a-z]+\/|(?:if|elif|else|for|def|end|load)\b)/;

/** The token with which the lexer announces that the next one is the text of a plain or block scalar. */
const SCALAR_FOLLOWS = "\x1f";

export function isPatchDirective(key: string | number | undefined): boolean {
  return typeof key === "string" && PATCH_DIRECTIVE.test(key);
}

/** A directive in a free-form field, such as a chart's values or a policy's patch, is data and makes no patch of the object. */
function hasPatchDirective(value: Value, schema: Schema | undefined): boolean {
  if (!schema || schema.has("x-kubernetes-preserve-unknown-fields")) return false;
  return childrenOf(value).some(([key, child]) => isPatchDirective(key) || hasPatchDirective(child, schema.child(key)));
}

/** Only a YAML comment counts. The same characters in a string, such as a script, mean nothing to ytt. */
function hasYttComment(text: string): boolean {
  let previous = "";
  for (const token of new Lexer().lex(text)) {
    if (previous !== SCALAR_FOLLOWS && YTT_COMMENT.test(token)) return true;
    previous = token;
  }
  return false;
}

/** If the object is a ytt template or a strategic merge patch, says so in the words of a coverage entry. */
export function whyUnfinished(manifest: Manifest, schema: Schema): Gap | undefined {
  const { body, text } = manifest;
  const reasonFor = (what: string): string =>
    `${titleOf(manifest)} is ${what}. As written it does not fit its schema, and its finished form was not checked.`;
  if (text.includes("#@") && hasYttComment(text))
    return {
      cause: "The object is a ytt template.",
      reason: reasonFor("a ytt template"),
      help: "Pipe the output of `ytt` to `ssa-lint -`.",
    };
  if (text.includes("$") && hasPatchDirective(body, schema))
    return {
      cause: "The object is a patch, and it is not known what it is applied to.",
      reason: reasonFor("a strategic merge patch"),
      help: "List it under `patches` in a kustomization, or pipe the patched object to `ssa-lint -`.",
    };
  return undefined;
}
