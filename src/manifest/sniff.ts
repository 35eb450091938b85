// Quick tests on a document's text that need no parsing.

const PLAIN_KIND = /^\n?kind: +(["']?)(\w+)\1 *(?: #.*)?\r?$/;

/** Returns the kind if the document has exactly one ordinary `kind:` line and is not a List. */
export function writtenKind({ text }: { text: string }): string | undefined {
  // Searching for a line break is three times as fast as `^` in multiline mode.
  const lines = text.match(/(?:^|\n)(?:["']?kind["']?|(?:!!merge +["']?)?<<["']?)[ \t]*:.*/g);
  const kind = lines?.length === 1 ? PLAIN_KIND.exec(lines[0])?.[2] : undefined;
  return kind?.endsWith("List") ? undefined : kind;
}

export function mayBeManifest({ text }: { text: string }): boolean {
  return text.includes("apiVersion") && text.includes("kind");
}

/** Whether a document that does not parse was meant to be a Kubernetes object. Other broken YAML is not reported. */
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

/**
 * Block scalars, quoted strings and comments. Braces there, as in an alert's `{{ $labels }}`, do not make the file a
 * template.
 */
const INERT_TEXT = /^( *)[^\s#].*: +[|>][-+\d]*[ \t\r]*\n(?:\1 [^\n]*\n|[ \t\r]*\n)*|"[^"\n]*"|'[^'\n]*'|(?:^| )#.*/gm;

/**
 * Whether template syntax explains a parse error. Go templates, Jinja, ERB and ytt count anywhere in the text.
 * Shell-style variables count only near the error, because they seldom cause one.
 */
export function holdsTemplateSyntax({ text }: { text: string }, faultOffset: number): boolean {
  const faultLine = text.slice(0, faultOffset).split("\n").length - 1;
  const nearby = text.split("\n").slice(Math.max(0, faultLine - 2), faultLine + 1);
  return (
    /^[ \t]*#@/m.test(text) ||
    TEMPLATE_MARK.test(text.replace(INERT_TEXT, "")) ||
    // A quote inside `{{ }}` ends the YAML string around it, which causes the error.
    /\{\{[^}]{0,200}["']/.test(nearby.at(-1) ?? "") ||
    VARIABLE.test(nearby.join("\n").replace(INERT_TEXT, ""))
  );
}
