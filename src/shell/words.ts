// A script's words may hold text that is known only when the script runs. Such text keeps the name of its variable, so
// that two uses of `$ENV` can be given the same value.

/** A program and its arguments, without quotes and with the variables filled in. */
export type Words = readonly string[];

/** Starts each part of a word that is not known. */
export const UNKNOWN = "\uFFFD";

const UNKNOWN_PART = /\uFFFD(?:\uE000([\w.-]*)\uE001)?/g;

/** Stands for the absolute path of the repository, wherever it is checked out. */
export const CHECKOUT = "/checkout";

export function unknown(name: string): string {
  return `${UNKNOWN}\uE000${name.replace(/[^\w.-]/g, "_")}\uE001`;
}

export function isKnown(text: string): boolean {
  return !text.includes(UNKNOWN);
}

/** Replaces each unknown part. One for which `fill` gives nothing stays. The name is empty if it has none. */
export function withUnknowns(text: string, fill: (name: string) => string | undefined): string {
  return isKnown(text) ? text : text.replace(UNKNOWN_PART, (part, name?: string) => fill(name ?? "") ?? part);
}

/** The known texts at the even places, and the names of the unknown parts between them. */
export function splitAtUnknowns(text: string): string[] {
  return text.split(UNKNOWN_PART).map((part: string | undefined) => part ?? "");
}

/** The name of the unknown part, if the text is nothing else. */
export function soleUnknownIn(text: string): string | undefined {
  const [before, name, after, ...rest] = splitAtUnknowns(text);
  return before === "" && after === "" && rest.length === 0 ? name : undefined;
}

/** Writes each unknown part as `${NAME}`, which a reader and the checks both take for a placeholder. */
export function withPlaceholders(text: string): string {
  return withUnknowns(text, (name) => `\${${name || "…"}}`).replaceAll(`${CHECKOUT}/`, "");
}

/** A default of such a variable only says which environment comes first. The others are deployed too. */
export function namesEnvironment(variable: string): boolean {
  return /(?:^|[_-])(?:env|environment|stage|overlay|tier)(?:[_-]name)?$/i.test(variable);
}
