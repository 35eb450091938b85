// Recognizes credentials outside a Secret: in a URL, or by the name of their field.
import { unescape } from "node:querystring";

/** A password may contain an unescaped "/" or "@", so the match runs to the last "@". `host:8080` is not a login. */
const USER_AND_PASSWORD = /(?<=:\/\/)(?:[^\s/:@]*:(?!\d+(?:[/?"'`]|\s|$))\S{0,2000}|[^\s/]*)@(?!sha256:)/g;
const WITHOUT_SCHEME = /(?<![\w.%-])[\w.%-]+:[^\s/:]{1,2000}@(?=[\w-]+\.\w)/g;
const QUERY = /(?<=[\w/.-])\?(?=[\w%.-]+=)[^\s"'`]{1,2000}/g;

/**
 * Removes the login from each URL in the text, and hides query values other than `ref` and `version`, which may be
 * tokens.
 */
export function withoutCredentials(text: string): string {
  return text
    .replace(USER_AND_PASSWORD, "")
    .replace(WITHOUT_SCHEME, "")
    .replace(QUERY, (query) => query.replace(/([?&](?!ref=|version=)[^=&]+=)[^&]*/g, "$1…"));
}

/**
 * Lists what `withoutCredentials` removes from a URL. A server's error may repeat the whole login or only the password.
 */
export function credentialsIn(address: string): string[] {
  const login = address.match(USER_AND_PASSWORD)?.[0].slice(0, -1) ?? "";
  const tokens = Array.from(address.matchAll(/[?&](?!ref=|version=)[^=&]+=([^&]*)/g), ([, token = ""]) => token);
  return [login, `${login}:`, login.slice(login.indexOf(":") + 1), ...tokens].flatMap((text) => [text, unescape(text)]);
}

/** `dbPassword` and `API_TOKEN` match. `secretName` and `automountServiceAccountToken` hold no credential. */
const CREDENTIAL_NAME =
  /(?:passw(?:or)?d|passphrase|(?<![a-z])(?:pass|pwd)|secret|(?<!ServiceAccount)token|credentials?|(?:api|access|private|secret|license|encryption)[-_]?key)(?![-_/.]?[a-z])/i;

export function namesCredential(text: string): boolean {
  return CREDENTIAL_NAME.test(text);
}

/** Whether the text names a credential, or contains a URL with one. */
export function mayShowCredential(text: string): boolean {
  return namesCredential(text) || withoutCredentials(text) !== text;
}
