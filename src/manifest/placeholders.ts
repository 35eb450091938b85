import { childrenOf, type Value } from "./value.js";

/** `${VAR}`, `$VAR`, `$(VAR)`, `{{ var }}`, `<var>`, `%VAR%`, `@VAR@`, `__VAR__`, `#{var}`, SOPS, and `LIKE_THIS`. */
const PLACEHOLDER =
  /\$[{(A-Za-z_]|\{[{%]|#\{|<[\w .:/#-]+>|%\{?\w+\}?%|@\w+@|__\w+__|^ENC\[|(?:^|[^\w])[A-Z][A-Z\d]*(?:_[A-Z\d]+)+(?!\w)/;

/** Whether some other tool seems meant to fill this in before the apply. */
export function isPlaceholder(value: Value | undefined): boolean {
  return typeof value === "string" && PLACEHOLDER.test(value);
}

export function holdsPlaceholder(value: Value | undefined): boolean {
  return isPlaceholder(value) || childrenOf(value).some(([, child]) => holdsPlaceholder(child));
}
