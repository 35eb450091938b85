export type Block =
  | { readonly type: "text"; readonly text: string }
  | { readonly type: "code"; readonly language: string; readonly text: string };

/** Splits a message or its help into paragraphs and fenced blocks. */
export function blocksOf(prose: string): Block[] {
  const parts = prose.split(/^```(\w*)\n([^]*?)\n```$/m);
  return parts.flatMap((text, index): Block[] => {
    if (index % 3 === 2) return [{ type: "code", language: parts[index - 1] ?? "", text }];
    const paragraphs = index % 3 === 0 ? text.split(/\n\s*\n/) : [];
    return paragraphs.flatMap((paragraph) =>
      paragraph.trim() ? { type: "text", text: paragraph.trim().replace(/\s*\n\s*/g, " ") } : [],
    );
  });
}

/** Wraps paragraphs, with a blank line between them. Code is indented and never wrapped, so that it can be pasted. */
export function plainLines(prose: string, width: number): string[] {
  const blocks = blocksOf(prose);
  return blocks
    .flatMap(({ type, text }, index) => {
      if (type === "code") return ["", ...text.split("\n").map((line) => `  ${line}`), ""];
      const wrapped = text.split(" ").reduce<string[]>((lines, word) => {
        const last = lines.at(-1);
        if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
        else lines.push(word);
        return lines;
      }, []);
      return blocks[index - 1]?.type === "text" ? ["", ...wrapped] : wrapped;
    })
    .filter((line, index, lines) => line !== "" || (index < lines.length - 1 && lines[index + 1] !== ""));
}
