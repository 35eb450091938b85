// helmfile's own template functions, in terms of Helm's: https://github.com/helmfile/helmfile/tree/v1.5.2/pkg/tmpl
//
// Each helper gets `.args` and `.run`, the state of one evaluation, and sets `$result`. In that state:
// - `reads` counts the unknown values that were read, and `last` is the placeholder of the latest.
// - `guessed` is set if a condition depended on one. Such a condition holds if `assumes` is true.
// - `questions` lists what the template wants to know, such as a file's text. The next evaluation has `answers` to them.
// - `refused` is set if the template called `fail`.
import { MADE_UP_WORD } from "../../../units/made-up-values.js";
import { type Cause, PLACEHOLDER } from "../unknown.js";

/** A named template can only print, so it returns a value by setting a key of its argument. */
export function callOf(helper: keyof typeof HELPERS, args: readonly string[]): string {
  const call = `($ssaCall := dict "run" $ssaRun "args" (list ${args.join(" ")}))`;
  return `(index (list ${call} (include "ssa-lint.${helper}" $ssaCall)) 0).result`;
}

const placeholderOf = (cause: string, key: string): string =>
  `(printf "${MADE_UP_WORD}-%s-%s" ${cause} (toString ${key} | sha256sum | trunc 4))`;

const isUnknown = (value: string): string => `(and (kindIs "string" ${value}) (regexMatch "${PLACEHOLDER}" ${value}))`;

/** Precedes a question in Helm's error, when the evaluation stops at it. */
export const QUESTION = "ssa-lint-question:";

const HELPERS = {
  same: "{{ $result = $first }}",
  firstUnknown: `{{ range $first }}
      {{ if and (kindIs "string" .) (regexMatch "^${PLACEHOLDER}$" .) }}{{ $result = . }}{{ end }}
    {{ end }}`,
  unknown: `{{ $result = ${placeholderOf("$first", "(rest .args)")} }}`,
  // The arguments are the keys, the map, and optionally the default.
  field: `{{ $result = index .args 1 }}{{ $isMissing := false }}
    {{ range $key := $first }}
      {{ if or $isMissing ${isUnknown("$result")} }}
      {{ else if typeIs "map[string]string" $result }}{{ $result = index $result $key }}
      {{ else if and (kindIs "map" $result) (hasKey $result $key) }}{{ $result = index $result $key }}
      {{ else }}{{ $isMissing = true }}{{ end }}
    {{ end }}
    {{ if and $isMissing (eq (len .args) 3) }}{{ $result = $last }}
    {{ else if $isMissing }}{{ $result = ${placeholderOf('"unset"', "$first")} }}{{ end }}`,
  unsetIfOptional: `{{ $result = $last }}
    {{ if and (kindIs "string" $last) (regexMatch "^${MADE_UP_WORD}-(option|flag)-\\\\w+$" $last) }}
      {{ $result = "" }}{{ $_ := set .run "reads" $first }}
    {{ end }}`,
  required: `{{ $result = $last }}
    {{ if or (kindIs "invalid" $last) (and (kindIs "string" $last) (not $last)) }}
      {{ $result = ${placeholderOf('"unset"', "$first")} }}
    {{ end }}`,
  fail: '{{ $_ := set .run "refused" true }}',
  setValueAtPath: `{{ $result = $last }}{{ $map := $last }}{{ $keys := splitList "." $first }}
    {{ range initial $keys }}{{ if kindIs "map" $map }}{{ $map = index $map . }}{{ end }}{{ end }}
    {{ if not ${isUnknown("$map")} }}{{ $_ := set $map (last $keys) (index .args 1) }}{{ end }}`,
  ask: `{{ $question := printf "%s %s" $first $last }}
    {{ if hasKey .run.answers $question }}{{ $result = index (deepCopy (pick .run.answers $question)) $question }}
    {{ else if .run.stops }}{{ fail (print "${QUESTION}" (b64enc $question)) }}
    {{ else }}
      {{ $_ := set .run.questions $question true }}{{ $result = ${placeholderOf('"file"', '""')} }}
    {{ end }}`,
  // A function such as `int` or `eq` would turn a placeholder into something that looks real.
  output: `{{ $result = $last }}
    {{ if and (ne .run.reads $first) (not (regexMatch "${PLACEHOLDER}" (toString $last))) }}
      {{ $result = .run.last }}
    {{ end }}`,
  condition: `{{ $result = $last }}
    {{ if ne .run.reads $first }}
      {{ $_ := set .run "guessed" true }}{{ $result = and .run.assumes (or $last .run.last) }}
    {{ end }}`,
  items: `{{ $result = $last }}
    {{ if and (ne .run.reads $first) (not (kindIs "map" $last)) }}
      {{ $_ := set .run "guessed" true }}
      {{ if not .run.assumes }}{{ $result = list }}
      {{ else if or (not $last) (not (kindIs "slice" $last)) }}{{ $result = list .run.last }}{{ end }}
    {{ end }}`,
};

const COUNT_READ = `{{ if ${isUnknown("$result")} }}
  {{ $_ := set .run "reads" (add1 .run.reads) }}{{ $_ := set .run "last" (regexFind "${PLACEHOLDER}" $result) }}
{{ end }}`;

export const HELPERS_TEMPLATE = Object.entries(HELPERS)
  .map(([name, body]) => {
    const endsStatement = ["output", "condition", "items"].includes(name);
    return `{{ define "ssa-lint.${name}" }}{{ $result := "" }}{{ $first := first .args }}{{ $last := last .args }}
      ${body}${endsStatement ? '{{ $_ := set .run "reads" $first }}' : COUNT_READ}{{ $_ := set . "result" $result }}
    {{ end }}`;
  })
  .join("\n");

type Rewrite = (args: readonly string[]) => string;

const unknown =
  (cause: Cause): Rewrite =>
  (args) =>
    callOf("unknown", [`"${cause}"`, ...args]);

const asking = (name: string): [string, Rewrite] => [name, (args) => callOf("ask", [`"${name}"`, ...args])];

const keysOf = (path = '""'): string => `(compact (splitList "." ${path}))`;

const withState = (data = "nil"): string => `(dict "run" $ssaRun "dot" ${data})`;

/**
 * An environment variable or a flag that is given a default is taken to be unset, since its author wrote the default.
 * An empty default changes nothing, and so says nothing.
 */
const withDefault =
  (name: string, isFallback: (index: number, count: number) => boolean): Rewrite =>
  (args) => {
    const isEmpty = args.some((arg, index) => isFallback(index, args.length) && arg === '""');
    const unset = (arg: string): string => (isEmpty ? arg : callOf("unsetIfOptional", ["$ssaRun.reads", arg]));
    return `(${name} ${args.map((arg, index) => (isFallback(index, args.length) ? arg : unset(arg))).join(" ")})`;
  };

/** These fail on a text where they expect another type, so a placeholder is their result instead. */
const unlessUnknown = (name: string): [string, Rewrite] => [
  name,
  (args) => {
    const unknownOne = callOf("firstUnknown", [`($ssaArgs := list ${args.join(" ")})`]);
    const known = args.map((_, index) => `(index $ssaArgs ${index})`);
    return callOf("same", [`(or ${unknownOne} (${name} ${known.join(" ")}))`]);
  },
];

const named = (names: string, rewrite: Rewrite): [string, Rewrite][] => names.split(" ").map((name) => [name, rewrite]);

/** The functions that Helm lacks or has with another meaning, and those whose result cannot be known here. */
export const FUNCTIONS: ReadonlyMap<string, Rewrite> = new Map<string, Rewrite>([
  ["env", unknown("option")],
  ...named("requiredEnv expandenv", unknown("env")),
  ...named("exec envExec getHostByName lookup", unknown("exec")),
  ...named("fetchSecretValue", unknown("secret")),
  ...named(
    "randAlpha randAlphaNum randAscii randNumeric randBytes randInt uuidv4 shuffle bcrypt htpasswd encryptAES " +
      "now date dateInZone dateModify unixEpoch genCA genPrivateKey genSelfSignedCert genSignedCert",
    unknown("random"),
  ),
  ...["readFile", "readDir", "readDirEntries", "isFile", "isDir", "fromYaml"].map(asking),
  ["default", withDefault("default", (index) => index === 0)],
  ["coalesce", withDefault("coalesce", (index, count) => index === count - 1)],
  ["get", ([path, ...rest]) => callOf("field", [keysOf(path), ...rest.toReversed()])],
  ["getOrNil", ([path, ...rest]) => callOf("field", [keysOf(path), ...rest, "nil"])],
  ["sprigGet", (args) => callOf("same", [`(get ${args.join(" ")})`])],
  ..."eq ne lt le gt ge index dig hasKey keys ternary".split(" ").map(unlessUnknown),
  ["required", (args) => callOf("required", args)],
  ["fail", (args) => callOf("fail", args)],
  ["setValueAtPath", (args) => callOf("setValueAtPath", args)],
  // The references in its result are replaced wherever they end up.
  ["expandSecretRefs", (args) => callOf("same", args)],
  ["toYaml", (args) => callOf("same", [`(printf "%s\\n" (toYaml ${args.join(" ")}))`])],
  ["include", ([name = "", data]) => callOf("same", [`(include ${name} ${withState(data)})`])],
  ["tpl", ([text = "", data]) => callOf("same", [`(tpl ${callOf("ask", ['"tpl"', text])} ${withState(data)})`])],
]);
