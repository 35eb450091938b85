// What can be told about a document from its text alone.
import type { Document } from "./document.js";

const PLAIN_KIND = /^kind: +(["']?)(\w+)\1 *(?: #.*)?\r?$/;

/** The document's kind where it is written in the ordinary way, once. Otherwise only parsing can tell. */
export function writtenKind({ text }: Document): string | undefined {
  const lines = text.match(/^(?:["']?kind["']?|<<)[ \t]*:.*/gm);
  const kind = lines?.length === 1 ? PLAIN_KIND.exec(lines[0])?.[2] : undefined;
  return kind?.endsWith("List") ? undefined : kind;
}

export function mayBeManifest({ text }: Pick<Document, "text">): boolean {
  return text.includes("apiVersion") && text.includes("kind");
}

/** For a document that does not parse: was it meant to be an object? Other broken YAML is not this tool's business. */
export function looksLikeManifest({ text }: Document): boolean {
  const keyLines = ["apiVersion", "kind"].map((key) =>
    text.match(new RegExp(`^[ \\t]*(?=["']?${key}["']?[ \\t]*:)`, "gm")),
  );
  const topIndent = /^([ \t]*)["']?[\w$][^\n:]*:/m.exec(text)?.[1] ?? "";
  const startsAsJson = /^\s*\{\s*"(?:apiVersion|kind)"\s*:/.test(text);
  if (startsAsJson) return mayBeManifest({ text });
  const isList = /^\s*(?:#.*\s*)*[-[]/.test(text);
  return !isList && keyLines.every(Boolean) && keyLines.some((indents) => indents?.includes(topIndent));
}

/** Go templates, Jinja, ERB and ytt anywhere; shell-style variables only beside the fault, as they seldom cause one. */
export function holdsTemplateSyntax({ text }: Document, faultOffset: number): boolean {
  if (/\{\{|\{%|<%|^\s*#@/m.test(text)) return true;
  const before = text.slice(0, faultOffset).split("\n").slice(-3).join("\n");
  const after = text.slice(faultOffset).split("\n", 1).join("");
  return /\$\{|^\s*\$[\w(]|[ :]@\w+@|[ :]%[\w{(]/m.test(before + after);
}
