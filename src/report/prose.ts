export type Block =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "item"; readonly marker: string; readonly text: string }
  | { readonly type: "code"; readonly language: string; readonly text: string };

/** Splits a message or its help into paragraphs, the items of numbered lists, and fenced blocks. */
export function blocksOf(prose: string): Block[] {
  const parts = prose.split(/^```(\w*)\n([^]*?)\n```$/m);
  return parts.flatMap((text, index): Block[] => {
    if (index % 3 === 2) return [{ type: "code", language: parts[index - 1] ?? "", text }];
    const paragraphs = index % 3 === 0 ? text.split(/\n\s*\n/) : [];
    return paragraphs.flatMap((paragraph) => blocksOfParagraph(paragraph.trim()));
  });
}

function blocksOfParagraph(paragraph: string): Block[] {
  const unwrapped = (text: string): string => text.trim().replace(/\s*\n\s*/g, " ");
  if (!/^\d\. /.test(paragraph)) return paragraph ? [{ type: "text", text: unwrapped(paragraph) }] : [];
  return paragraph
    .split(/\n(?=\d\. )/)
    .map((item) => ({ type: "item", marker: item.slice(0, 3), text: unwrapped(item.slice(3)) }));
}

/** Wraps paragraphs, with a blank line between them. Code is indented and never wrapped, so that it can be pasted. */
export function plainLines(prose: string, width: number): string[] {
  const blocks = blocksOf(prose);
  return blocks
    .flatMap((block, index) => {
      const { type, text } = block;
      if (type === "code") return ["", ...text.split("\n").map((line) => `  ${line}`), ""];
      const marker = block.type === "item" ? block.marker : "";
      const wrapped = text.split(" ").reduce<string[]>((lines, word) => {
        const last = lines.at(-1);
        if (last !== undefined && last.length + word.length < width - marker.length)
          lines[lines.length - 1] = `${last} ${word}`;
        else lines.push(word);
        return lines;
      }, []);
      const lines = wrapped.map((line, row) => `${row === 0 ? marker : " ".repeat(marker.length)}${line}`);
      const before = blocks[index - 1]?.type;
      return before === "text" || (before === "item" && type === "text") ? ["", ...lines] : lines;
    })
    .filter((line, index, lines) => line !== "" || (index < lines.length - 1 && lines[index + 1] !== ""));
}
