// What SOPS's ciphertext tells without the key. It is as long as the plain value, and SOPS keeps a value's IV for as
// long as the value stays the same, even when it rotates the key: `Encrypt` in getsops/sops, aes/cipher.go.
import { childrenOf, isMapping, type Mapping, mappingAt, textAt, type Value } from "../manifest/value.js";

const CIPHERTEXT = /ENC\[AES256_GCM,data:([\w+/=]*),iv:([\w+/=]+),tag:[\w+/=]+,type:\w+\]/g;

/** The keys and the checksum that SOPS adds to a dotenv, YAML, JSON or INI file. */
const FILE_METADATA = /^sops_.*\n?|^sops:\r?\n(?:[ \t].*\r?\n?)*|^\s*"sops": \{[^]*|^\[sops\][^]*/gm;

/** `ENC[AES256_GCM` in base64, at each of the three offsets that it can have. */
const IN_BASE64 = /RU5DW0FFUzI1Nl9HQ0|VOQ1tBRVMyNTZfR0NN|FTkNbQUVTMjU2X0dDT/;

/** `surely` is equal only for equal plain values. `possibly` differs only for plain values that differ. */
type Likeness = "surely" | "possibly";

export function holdsCiphertext(value: Value | undefined): boolean {
  return typeof value === "string" && (value.includes("ENC[AES256_GCM,") || IN_BASE64.test(value));
}

/** The keys of a Secret that a generator filled from an encrypted file. */
export function keysFromEncryptedFiles(body: Mapping): string[] {
  if (body.kind !== "Secret" || body.sops !== undefined) return [];
  return Object.entries(mappingAt(body, "data")).flatMap(([key, value]) => (holdsCiphertext(value) ? key : []));
}

export function isEncryptedObject(body: Mapping): boolean {
  return body.sops !== undefined || keysFromEncryptedFiles(body).length > 0;
}

/** A generator turns the metadata of an encrypted dotenv file into keys, which the decrypted file does not have. */
export function isMetadataKey(body: Mapping, key: string | number | undefined): boolean {
  return String(key).startsWith("sops_") && textAt(body, "data", "sops_mac") !== undefined;
}

/** Replaces each ciphertext in a value with what it tells, so that the result can be compared. */
export function fingerprintOf(value: Value, likeness: Likeness): Value {
  if (Array.isArray(value)) return value.map((item) => fingerprintOf(item, likeness));
  if (isMapping(value))
    return Object.fromEntries(childrenOf(value).map(([key, child]) => [key, fingerprintOf(child, likeness)]));
  if (typeof value !== "string" || !holdsCiphertext(value)) return value;
  const text = IN_BASE64.test(value) ? Buffer.from(value, "base64").toString() : value;
  const content = text.replace(FILE_METADATA, "");
  const sizeOf = (data = ""): number => Buffer.byteLength(data, "base64");
  // SOPS writes a file out anew when it decrypts it, so its layout may mean nothing.
  return likeness === "possibly"
    ? Array.from(content.matchAll(CIPHERTEXT), ([, data]) => sizeOf(data))
    : content.replace(CIPHERTEXT, (_, data: string, iv: string) => `${sizeOf(data)} ${iv}`);
}

/** The same for a whole object, without SOPS's metadata. */
export function fingerprintOfObject(body: Mapping, likeness: Likeness): Value {
  const data = childrenOf(body.data).filter(([key]) => !isMetadataKey(body, key));
  return fingerprintOf({ ...body, sops: null, data: Object.fromEntries(data) }, likeness);
}
