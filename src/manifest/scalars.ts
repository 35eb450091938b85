// Resolves an unquoted scalar the way kubectl does. Its YAML library follows neither YAML 1.1 nor 1.2 exactly.

const WORDS = new Map<string, null | boolean>([
  ...["", "~", "null", "Null", "NULL"].map((word) => [word, null] as const),
  ..."y Y yes Yes YES on On ON true True TRUE".split(" ").map((word) => [word, true] as const),
  ..."n N no No NO off Off OFF false False FALSE".split(" ").map((word) => [word, false] as const),
]);

const PREFIXED_INTEGER = /^([-+]?)(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+)$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

export function resolveScalar(text: string): null | boolean | number | string {
  if (text.length <= 5) {
    const word = WORDS.get(text);
    if (word !== undefined) return word;
  }
  if (!/^[-+.\d]/.test(text)) return text;
  // In a number that starts with a point, an underscore is allowed only between digits.
  if (text.startsWith(".") && /(?<!\d)_|_(?!\d)/.test(text)) return text;
  const digits = text.replaceAll("_", "");
  const prefixed = PREFIXED_INTEGER.exec(digits);
  const number = prefixed
    ? Number(prefixed[2]?.replace(/^0(?=\d)/, "0o")) * (prefixed[1] === "-" ? -1 : 1)
    : DECIMAL.test(digits)
      ? Number(digits)
      : NaN;
  // Adding zero turns -0 into 0, as JSON does.
  return Number.isFinite(number) ? number + 0 : text;
}
