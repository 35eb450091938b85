// Runs the regular expressions that users write. Kubernetes and its tools read them as RE2, whose matching time is
// linear in the length of the text. JavaScript's engine has another syntax, and can backtrack for hours.
import { lazy, memoize } from "./collections.js";
import { loadRe2 } from "./re2.js";

/** The longest label or annotation key that the API server accepts. Object names are shorter. */
const LONGEST_TEXT = 317;
/** A match of fewer steps than this is over before re2js could be loaded. */
const QUICK_STEPS = 1e6;
/** The most steps that a pattern in a manifest may take in JavaScript's engine. */
const MAX_STEPS = 1e8;

/** Syntax that the two engines may both accept, but read differently. */
const AMBIGUOUS_SYNTAX = [
  // To JavaScript, an escape such as `\pL`, `\A`, `\z` or `\Q` is just a letter.
  /\\(?![dDwWsSbBtnrfv]|x[\da-fA-F]{2})[a-zA-Z\d]/,
  // JavaScript has no `[[:alpha:]]`, and ends the class in `[]a]` at the first bracket.
  /\[:\^?[a-z]+:\]|\[\^?\]/,
  // The engines disagree on the range in `[\d-a-z]`, and on the count in `a{01}`.
  /\\[dws]-[^\]]-|\{(?:\d+,)?0\d/i,
  // RE2 reads an emoji as one character, and JavaScript as two.
  /[\ud800-\udfff]/,
];

/** Parts such as `.`, `\s` and `[^a]`, which the engines read differently only on an ambiguous character. */
const WIDE_CLASS = /\.|\\[sSDWB]|\[\^|[\ue000-\uffff]/;
/** Emoji, and what only JavaScript counts as white space, such as a no-break space. `.` also differs on `\r`. */
const AMBIGUOUS_CHARACTER = /[^\S \t\n\f]|[\ud800-\udfff]/;

interface Matcher {
  test(text: string): boolean;
}

interface Program extends Matcher {
  programSize(): number;
}

class Pattern {
  /** Absent if JavaScript rejects the pattern, as it does `(?i)a`. */
  readonly javaScript: Matcher | undefined;
  private readonly hasAmbiguousSyntax: boolean;
  private readonly hasWideClass: boolean;
  private readonly choices: number;
  private readonly repeats: number;

  constructor(private readonly source: string) {
    try {
      this.javaScript = new RegExp(source);
    } catch {
      this.javaScript = undefined;
    }
    this.hasAmbiguousSyntax = AMBIGUOUS_SYNTAX.some((syntax) => syntax.test(source));
    // A literal dot, written `\.` or `[.]`, is not a class.
    this.hasWideClass = WIDE_CLASS.test(source.replace(/\\[\\.[]|\[\.\]/g, "x"));
    const count = (marks: RegExp): number => source.match(marks)?.length ?? 0;
    const alternatives = source.split("(").reduce((product, part) => product * part.split("|").length, 1);
    const repeatsGroup = /\)[*+{]/.test(source);
    this.choices = repeatsGroup ? Infinity : alternatives * 2 ** count(/\?/g);
    this.repeats = count(/[*+{]/g);
  }

  /** Returns nothing if RE2 rejects the pattern, as it does a lookahead or a backreference. */
  readonly re2 = lazy((): Program | undefined => {
    const { RE2JS, RE2JSException } = loadRe2();
    try {
      return RE2JS.compile(this.source);
    } catch (error) {
      if (error instanceof RE2JSException) return undefined;
      throw error;
    }
  });

  enginesMayDisagreeOn(text: string): boolean {
    return this.hasAmbiguousSyntax || (this.hasWideClass && AMBIGUOUS_CHARACTER.test(text));
  }

  /** Estimates the worst case of backtracking, in which each repeat multiplies the steps by the text's length. */
  javaScriptStepsOn(text: string): number {
    return this.choices * (text.length + 1) ** (this.repeats + 1);
  }
}

const compile = memoize((source: string) => new Pattern(source));

/**
 * Runs a pattern from a rule, and returns `undefined` if neither engine accepts it. Rules that users have stored were
 * written for JavaScript's engine, so that one decides wherever the two could disagree.
 */
export function matchesRulePattern(source: string, text: string): boolean | undefined {
  const pattern = compile(source);
  const prefersJavaScript = pattern.javaScriptStepsOn(text) < QUICK_STEPS || pattern.enginesMayDisagreeOn(text);
  const engine = prefersJavaScript ? (pattern.javaScript ?? pattern.re2()) : (pattern.re2() ?? pattern.javaScript);
  return engine?.test(text);
}

/**
 * Runs a pattern from a Kustomize patch's target or a kapp rebase rule. Both tools are written in Go, so RE2 decides.
 * A pattern that cannot be run, or that could take too long, is assumed to match.
 */
export function mayMatch(source: string, text: string): boolean {
  if (Math.max(source.length, text.length) > LONGEST_TEXT) return true;
  const pattern = compile(source);
  const steps = pattern.javaScriptStepsOn(text);
  const javaScript = steps <= MAX_STEPS ? pattern.javaScript : undefined;
  if (javaScript && steps < QUICK_STEPS && !pattern.enginesMayDisagreeOn(text)) return javaScript.test(text);
  return (pattern.re2() ?? javaScript)?.test(text) ?? true;
}

/** The most instructions that a CRD's pattern may compile to. `a{1000}` alone takes a thousand. */
const LARGEST_PROGRAM = 100_000;

/** An upper bound that needs no compiling. RE2 refuses counts that multiply to more than 1000. */
const programBoundOf = memoize((source: string) => {
  const counts = Array.from(source.matchAll(/\{(?:\d+,)?(\d+),?\}/g), ([, most]) => Math.max(1, Number(most)));
  return (
    source.length *
    Math.min(
      1000,
      counts.reduce((product, most) => product * most, 1),
    )
  );
});

/**
 * Runs a CRD's pattern, and returns `undefined` if RE2 rejects it or it is too large. `spend` is told the most steps that
 * the match can take before it starts, and may throw.
 */
export function matchesInRe2(source: string, text: string, spend: (steps: number) => void): boolean | undefined {
  if (programBoundOf(source) > LARGEST_PROGRAM) return undefined;
  const pattern = compile(source);
  const steps = pattern.javaScriptStepsOn(text);
  // JavaScript's engine is compiled to machine code, and so takes its steps far faster.
  if (pattern.javaScript && steps < QUICK_STEPS && !pattern.enginesMayDisagreeOn(text)) {
    spend(steps / 200);
    return pattern.javaScript.test(text);
  }
  const program = pattern.re2();
  spend((program?.programSize() ?? 0) * (text.length + 1));
  return program?.test(text);
}
