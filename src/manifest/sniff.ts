// What can be told about a document from its text alone.

const PLAIN_KIND = /^kind: +(["']?)(\w+)\1 *(?: #.*)?\r?$/;

/** The document's kind where it is written in the ordinary way, once. Otherwise only parsing can tell. */
export function writtenKind({ text }: { text: string }): string | undefined {
  const lines = text.match(/^(?:["']?kind["']?|<<)[ \t]*:.*/gm);
  const kind = lines?.length === 1 ? PLAIN_KIND.exec(lines[0])?.[2] : undefined;
  return kind?.endsWith("List") ? undefined : kind;
}

export function mayBeManifest({ text }: { text: string }): boolean {
  return text.includes("apiVersion") && text.includes("kind");
}

/** For a document that does not parse: was it meant to be an object? Other broken YAML is not this tool's business. */
export function looksLikeManifest({ text }: { text: string }): boolean {
  const keyLines = ["apiVersion", "kind"].map((key) =>
    text.match(new RegExp(`^[ \\t]*(?=["']?${key}["']?[ \\t]*:)`, "gm")),
  );
  const topIndent = /^([ \t]*)["']?[\w$].*?:/m.exec(text)?.[1] ?? "";
  const startsAsJson = /^\s*\{\s*"(?:apiVersion|kind|metadata|spec|data)"\s*:/.test(text);
  if (startsAsJson) return mayBeManifest({ text });
  const isList = /[-[]/.test(/^[ \t]*([^\s#])/m.exec(text)?.[1] ?? "");
  return !isList && keyLines.every(Boolean) && keyLines.some((indents) => indents?.includes(topIndent));
}

const TEMPLATE_MARK = /\{\{|\{%|<%/;
const VARIABLE = /\$\{|^\s*\$[\w(]|[ :]@\w+@|[ :]%[\w{(]/m;

/** Block scalars, quoted strings and comments. Alert rules hold `{{ $labels }}` there, and are no templates. */
const INERT_TEXT = /^( *)[^\s#].*: +[|>][-+\d]*[ \t\r]*\n(?:\1 [^\n]*\n|[ \t\r]*\n)*|"[^"\n]*"|'[^'\n]*'|(?:^| )#.*/gm;

/** Go templates, Jinja, ERB and ytt anywhere; shell-style variables only beside the fault, as they seldom cause one. */
export function holdsTemplateSyntax({ text }: { text: string }, faultOffset: number): boolean {
  const faultLine = text.slice(0, faultOffset).split("\n").length - 1;
  const nearby = text.split("\n").slice(Math.max(0, faultLine - 2), faultLine + 1);
  return (
    /^[ \t]*#@/m.test(text) ||
    TEMPLATE_MARK.test(text.replace(INERT_TEXT, "")) ||
    // Quotes inside a template's action end the string around it.
    /\{\{[^}]{0,200}["']/.test(nearby.at(-1) ?? "") ||
    VARIABLE.test(nearby.join("\n").replace(INERT_TEXT, ""))
  );
}
