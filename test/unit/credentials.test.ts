import { expect, test } from "@jest/globals";
import { namesCredential, withoutCredentials } from "../../src/credentials.js";

test.each([
  ["https://me:word@host/a", "https://host/a"],
  ["https://token@host/a", "https://host/a"],
  ["https://me:a/b@c@host/a", "https://host/a"],
  ["me:word@git.example.com/a", "git.example.com/a"],
  ["https://host/a?ref=v1&token=word", "https://host/a?ref=v1&token=…"],
  ['Get "https://host/a?sig=word": refused', 'Get "https://host/a?sig=…": refused'],
])("%s is shown as %s", (address, shown) => {
  expect(withoutCredentials(address)).toBe(shown);
});

test.each(["git@example.com:team/repo", "https://host:8443/a@v1", "oci://host:5000/a@sha256:00", "web:1.2@sha256:00"])(
  "%s has no credentials",
  (address) => {
    expect(withoutCredentials(address)).toBe(address);
  },
);

test("a credential's name is told from that of a reference to one", () => {
  const credentials = ["password", "dbPassword", "DB_PASS", "API_TOKEN", "clientSecret", "apiKey", "SECRET_KEY"];
  const others = ["secretName", "secretKeyRef", "imagePullSecrets", "automountServiceAccountToken", "bypass", "key"];
  expect([...credentials, ...others].filter(namesCredential)).toEqual(credentials);
});
