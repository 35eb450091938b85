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
  readonly re2 = lazy((): Matcher | undefined => {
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
