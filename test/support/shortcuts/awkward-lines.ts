// YAML in which indentation misleads.
import fc from "fast-check";

const indented = (text, width) => text.replace(/^(?=.)/gm, " ".repeat(width));

/** Each is the value of a key. `~` starts a line in the first column, however deep the key stands. */
const ORDINARY = [
  "text",
  "1 # beside",
  "",
  "\n  # below",
  "{}",
  "{spec: {spec: 1}}",
  "[a,\n  b]",
  "two\n  lines",
  "\n- level\n- name: item",
  "\n  - deeper\n\n",
  "|\n  name: text\n\n  # no comment",
  "|+\n  kept\n\n",
  ">-\n  folded\n  text\n# after",
  "|2\n    indented",
  "!!str 1",
  "&unused {a: 1}",
];

const MISLEADING = [
  "1\n~# far out",
  "1\n~\t",
  '"open\nname: text"',
  '"open\n~spec: text"',
  "{\nname: 1,\n~spec: 2}",
  "1\n? explicit\n: key",
  "1\n<<: {name: merged}",
  "&shared {name: 1}",
  "*shared",
  String.raw`"it\'s"`,
  "{{ template }}",
  "[unclosed",
];

const KEYS = ["name", "spec", "type", "a.b/c", "'quoted'", '"a b"', "yes", "010", "8", "__proto__", "spaced "];

/** A block map. `nestings` are ways to put a further one below a key, and `first` gives the lines that open each. */
export function awkwardMap({ nestings, first = fc.constant([]), maxDepth = 3 }) {
  const leaf = fc.oneof(
    { weight: 25, arbitrary: fc.constantFrom(...ORDINARY) },
    { weight: 1, arbitrary: fc.constantFrom(...MISLEADING) },
  );
  const entry = fc
    .tuple(fc.constantFrom(...KEYS), leaf)
    .map(([key, value]) => `${key}: ${value}`.replace(/: (?=\n|$)/, ":"));
  const mapOf = (depth) => {
    const nested = () =>
      fc
        .tuple(fc.constantFrom(...nestings), mapOf(depth + 1))
        .map(
          ([opening, inner]) => `${opening}\n${indented(inner, /^ */.exec(opening.split("\n").at(-1))[0].length + 2)}`,
        );
    const entries = fc.uniqueArray(depth < maxDepth ? fc.oneof(entry, nested()) : entry, {
      minLength: 1,
      maxLength: 3,
      selector: (text) => text.split(":")[0],
    });
    return fc.tuple(first, entries).map((texts) => texts.flat().join("\n"));
  };
  return mapOf(0);
}

/** Ends the text and its lines in the ways that editors do. */
export function saved(texts) {
  return fc
    .tuple(texts, fc.constantFrom("\n", "\n", "", "\n ", "\n\n# end\n"), fc.constantFrom("\n", "\r\n"))
    .map(([text, end, lineBreak]) => (text + end).replace(/^ *~/gm, "").replaceAll("\n", lineBreak));
}
