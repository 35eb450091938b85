// Whether a Kustomization decrypts with SOPS, and what that changes. The controller's own flags only supply keys, so
// without `decryption` nothing is decrypted: `DecryptResource` in kustomize-controller's internal/decryptor.
import { createHash } from "node:crypto";
import { fingerprintOfObject, keysFromEncryptedFiles } from "../../kubernetes/sops.js";
import { Document } from "../../manifest/document.js";
import { type Origin, originAt } from "../../manifest/origin.js";
import { mappingAt, mapText, type Path, textAt, valueAt } from "../../manifest/value.js";
import { textOf } from "../../render/files.js";
import type { RenderedDocument } from "../../render/rendered-document.js";
import { SourceFile } from "../../source/file.js";
import type { ApplySettings } from "../../units/apply-settings.js";
import type { Manifest } from "../../units/unit.js";

export function decrypts({ body }: Manifest): boolean {
  return valueAt(body, ["spec", "decryption"]) != null;
}

export function missingDecryptionOf(kustomization: Manifest): ApplySettings["lacksDecryption"] {
  return decrypts(kustomization) ? undefined : { doubt: doubtAbout(kustomization) };
}

/** Many repositories have one parent patch `decryption` into every Kustomization that it deploys. */
function doubtAbout({ body, unit, applySettings, lacksPatches, madeBy }: Manifest): string | undefined {
  if (valueAt(body, ["spec", "suspend"]) === true) return "It is suspended, so this happens once it is resumed.";
  if (lacksPatches || unit.isUnbuilt)
    return "That does not happen if a patch that could not be applied here adds `decryption`.";
  return (madeBy ?? applySettings.declaredBy)
    ? undefined
    : "Nothing here is seen to deploy that Kustomization, so a parent may still patch `decryption` into it.";
}

/** Kustomize writes its hash with these characters only. */
const NAME_HASH = /-[2456789bcdfghkmt]{10}$/;

/**
 * Flux decrypts a generator's files before Kustomize hashes them for the Secret's name. A hash of the ciphertext would
 * rename the Secret, and edit all that refers to it, whenever the file is encrypted anew. So it is replaced with one
 * that changes only when the plain text surely does.
 */
export function withLastingNames(outputs: readonly RenderedDocument[]): readonly RenderedDocument[] {
  const renames = outputs.flatMap(({ document }) => {
    const body = document.kind === "Secret" || !document.kind ? mappingAt(document.value) : {};
    const name = textAt(body, "metadata", "name") ?? "";
    if (!NAME_HASH.test(name) || keysFromEncryptedFiles(body).length === 0) return [];
    const content = JSON.stringify(valueAt(fingerprintOfObject(body, "possibly"), ["data"]));
    const hash = createHash("sha256").update(content).digest("hex").slice(0, 10);
    return { name, lasting: name.replace(NAME_HASH, `-${hash}`) };
  });
  const renamed = (text: string): string =>
    renames.reduce((result, { name, lasting }) => result.replaceAll(name, lasting), text);
  return outputs.map((output): RenderedDocument => {
    const text = renamed(output.document.text);
    if (text === output.document.text) return output;
    return {
      document: new Document(SourceFile.fromText("", text), 0, text),
      sourceOf(body, index) {
        const source = output.sourceOf(output.document.objects()[index]?.body ?? body, index);
        return { ...source, body: mappingAt(mapText(source.body, renamed)) };
      },
    };
  });
}

/** Leads each key that a generator took from an encrypted file to that file, which is the one that a change edits. */
export function withEncryptedOrigins(
  outputs: readonly RenderedDocument[],
  files: () => readonly SourceFile[],
): RenderedDocument[] {
  return outputs.map(({ document, sourceOf }) => ({
    document,
    sourceOf(body, index) {
      const source = sourceOf(body, index);
      const keys = keysFromEncryptedFiles(source.body);
      const originOf = (key: string): Origin | undefined => {
        const text = Buffer.from(textAt(source.body, "data", key) ?? "", "base64").toString();
        const file = files().find((each) => textOf(each).includes(text));
        return file && originAt(file, file.text.indexOf(text), true);
      };
      const trace = (path: Path): Origin => {
        const key = path[0] === "data" ? keys.find((each) => each === path[1]) : undefined;
        return (key === undefined ? undefined : originOf(key)) ?? source.trace(path);
      };
      return keys.length > 0 ? { ...source, trace } : source;
    },
  }));
}
