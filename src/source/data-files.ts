// Recognizes, without parsing, JSON and YAML that holds no Kubernetes object, such as a dashboard, a schema or a data set.

/** A shorter text takes little more memory than the record of its file. */
const SHORTEST = 4096;
const OBJECT_KEYS = ["apiVersion", "kind", "metadata"];

/** It errs towards no. A broken object, or one that lacks a key, is still no data. */
export function isData(path: string, text: string): boolean {
  if (text.length < SHORTEST || !/\.(?:ya?ml|json)$/i.test(path) || text.includes("\0")) return false;
  if (OBJECT_KEYS.filter((key) => text.includes(key)).length < 2) return true;
  return /\.json$/i.test(path) && /^\s*[[{]/.test(text) ? isJsonWithoutKind(text) : isYamlWithoutKind(text);
}

/** The items of an outer array count too, because a bare list of objects is a fault to report. */
function isJsonWithoutKind(text: string): boolean {
  const isList = /^\s*\[/.test(text);
  const wanted = isList ? /^"?apiVersion"?$/ : /^"?(?:apiVersion|kind)"?$/;
  let depth = 0;
  for (const [token] of text.matchAll(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|[[\]{}]|apiVersion|kind/g)) {
    if (token === "{" || token === "[") depth++;
    else if (token === "}" || token === "]") depth--;
    else if (depth <= (isList ? 2 : 1) && wanted.test(token)) return false;
  }
  return depth === 0;
}

/** Only a file of one document is judged. It must start with a key or a list item in the first column. */
function isYamlWithoutKind(text: string): boolean {
  if (/^["']?(?:apiVersion|kind|<<|[!?])/m.test(text)) return false;
  const start = text.search(/^(?!---[ \t]*\r?$)[ \t]*[^\s#]/m);
  const content = text.slice(start);
  if (/^(?:---|\.\.\.)/m.test(content)) return false;
  return content.startsWith("- ") ? !content.includes("apiVersion") : /^["']?[\w$./-]+["']?:\s/.test(content);
}
