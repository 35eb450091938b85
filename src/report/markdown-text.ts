// Repository text reaches Markdown only through these functions, inside code or with every active character escaped.
import { printable } from "../words.js";
import { blocksOf } from "./prose.js";

function ticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

export function codeSpan(text: string): string {
  const ticks = ticksAround(text, 1);
  const padding = /^[` ]|[` ]$/.test(text) ? " " : "";
  return `${ticks}${padding}${printable(text) || " "}${padding}${ticks}`;
}

export function fenced(language: string, text: string): string {
  const fence = ticksAround(text, 3);
  return `${fence}${language}\n${text === "" ? "" : `${text}\n`}${fence}`;
}

/** Mentions, references and bare links are found after escapes are undone, so they are broken by a word joiner. */
export function escapeText(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>~&$!]|^[#+=-]/g, "\\$&")
    .replace(/(?<=^\d+)[.)]/, "\\$&")
    .replace(/@|#(?=\w)|:(?=\/\/|\w+:)|www(?=\.)|GH(?=-\d)/gi, "$&&#8288;");
}

export function inline(text: string): string {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? codeSpan(part) : escapeText(part)))
    .join("");
}

/** A table splits its row at each bar before it looks for code. */
export function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replace(/(\\*)\|/g, (_, slashes: string) => `${slashes}${slashes.length % 2 === 0 ? "\\" : " \\"}|`)).join(" | ")} |`;
}

export function proseToMarkdown(prose: string): string {
  // Only a fix that was verified may become a button.
  return blocksOf(prose)
    .map((block) =>
      block.type === "code" ? fenced(block.language.replace(/^suggestion$/i, ""), block.text) : inline(block.text),
    )
    .join("\n\n");
}

export function encodePath(path: string): string {
  return encodeURIComponent(path).replaceAll("%2F", "/").replaceAll("(", "%28").replaceAll(")", "%29");
}

/** `filesUrl` is where a commit's files can be read, such as https://github.com/org/repo/blob/SHA. */
export function placeLink({ file, line }: { file: string; line: number }, filesUrl: string | undefined): string {
  const label = codeSpan(`${file}:${line}`);
  return filesUrl ? `[${label}](${filesUrl}/${encodePath(file)}#L${line})` : label;
}
