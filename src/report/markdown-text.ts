// Escapes text for Markdown. All text from the repository must go through these functions, so that it cannot add links,
// mentions or markup.
import { printable } from "../words.js";
import type { Finding } from "./finding.js";
import { blocksOf } from "./prose.js";

type Place = Pick<Finding, "file" | "line" | "deletedFrom">;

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

/** GitHub finds mentions, issue references and bare URLs even if they are escaped, so a word joiner breaks them up. */
function escapeText(text: string): string {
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

/** Escapes each `|`, even inside code, because Markdown splits a row into cells before it looks for code spans. */
export function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replace(/(\\*)\|/g, (_, slashes: string) => `${slashes}${slashes.length % 2 === 0 ? "\\" : " \\"}|`)).join(" | ")} |`;
}

export function proseToMarkdown(prose: string): string {
  // GitHub shows a `suggestion` block with a commit button. Only a verified fix may have one, so drop that language.
  return blocksOf(prose)
    .map((block) =>
      block.type === "code"
        ? fenced(block.language.replace(/^suggestion$/i, ""), block.text)
        : `${block.type === "item" ? block.marker : ""}${inline(block.text)}`,
    )
    .join("\n\n");
}

export function encodePath(path: string): string {
  return encodeURIComponent(path).replaceAll("%2F", "/").replaceAll("(", "%28").replaceAll(")", "%29");
}

/** `filesUrl` is where a commit's files can be read, such as https://github.com/org/repo/blob/SHA. */
export function placeLink({ file, line, deletedFrom }: Place, filesUrl: string | undefined): string {
  const label = codeSpan(`${file}:${line}`);
  // A deleted file has a page only at the base.
  const commitUrl = deletedFrom ? filesUrl?.replace(/[^/]+$/, deletedFrom) : filesUrl;
  return `${commitUrl ? `[${label}](${commitUrl}/${encodePath(file)}#L${line})` : label}${deletedFrom ? " (deleted)" : ""}`;
}

/** `title` is HTML, so it must hold no text from the repository. */
export function folded(title: string, body: string): string {
  return `<details><summary>${title}</summary>\n\n${body}\n\n</details>`;
}
