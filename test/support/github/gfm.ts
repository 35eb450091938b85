import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";

/** Raw HTML is let through, so that any which gets into the Markdown shows in the result. */
export function renderGfm(markdown: string): string {
  return micromark(markdown, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
}

export function tagsIn(html: string): string[] {
  return html.match(/(?<=<)[a-z!][\w-]*/gi) ?? [];
}

/** The text in which GitHub looks for mentions and references. */
export function proseOf(html: string): string {
  return html.replace(/<code[^>]*>[^]*?<\/code>|<!--[^]*?-->/g, " ").replace(/<[^>]+>/g, "");
}
