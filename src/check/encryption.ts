// What SOPS encrypts: objects that their deployer does not decrypt, and edits that cannot be judged without the key.
import { groupOf, isCustomKind } from "../kubernetes/kinds.js";
import { asStored } from "../kubernetes/normalize.js";
import { fingerprintOfObject, holdsCiphertext, isEncryptedObject, keysFromEncryptedFiles } from "../kubernetes/sops.js";
import { childrenOf, isSameValue, mappingAt, textAt, type Value, valueAt } from "../manifest/value.js";
import type { Gap } from "../units/coverage.js";
import { type Manifest, titleOf } from "../units/unit.js";
import { checkChangedFields } from "./faults.js";
import { type CheckContext, downgradeIfUncertain, type ObjectCheck, problemAt } from "./problem.js";

const MAY_BE_READ_ENCRYPTED = "That is as intended if the program that reads the Secret decrypts it.";

export const checkDecryption: ObjectCheck = (manifest, { rules }) => {
  const { body, groupKind } = manifest;
  const { lacksDecryption, declaredBy } = manifest.applySettings;
  if (!lacksDecryption || !declaredBy || !isEncryptedObject(body)) return [];
  // An operator decrypts its own kind, as with a SopsSecret.
  if (isCustomKind(groupKind) && !groupOf(groupKind).endsWith(".toolkit.fluxcd.io")) return [];
  const policy = textAt(body, "metadata", "annotations", "kustomize.toolkit.fluxcd.io/decrypt");
  if (policy?.toLowerCase() === "disabled") return [];

  const generated = keysFromEncryptedFiles(body);
  const isWholeFile = generated.length > 0 && !generated.includes("sops_mac");
  const problem = problemAt(rules.get("flux-missing-decryption"), manifest, [], {
    says: generated.length > 0 ? "generated" : outcomeOf(manifest),
    bindings: { declaredBy: declaredBy.title },
    related: [{ origin: declaredBy.origin, message: "The Kustomization is here." }],
  });
  const doubt = lacksDecryption.doubt ?? (isWholeFile ? MAY_BE_READ_ENCRYPTED : undefined);
  return [doubt ? downgradeIfUncertain(problem, doubt) : problem];
};

/**
 * Flux means to refuse an encrypted Secret, and knows one by its `sops` key. But it first decodes the object into its
 * Go type, which drops that key unless the decoding fails, as it does on a `data` that is not base64.
 */
function outcomeOf({ body, kind, groupKind }: Manifest): "hiddenKind" | "refused" | "default" {
  if (holdsCiphertext(kind)) return "hiddenKind";
  const isEncrypted = ([, value]: [unknown, Value]): boolean => textAt(value)?.startsWith("ENC[") === true;
  return isCustomKind(groupKind) || (kind === "Secret" && childrenOf(body.data).some(isEncrypted))
    ? "refused"
    : "default";
}

/** An immutable object that was encrypted anew may hold the same values, or others of the same length. */
export function encryptedEditOf(
  manifest: Manifest,
  earlier: () => Manifest | undefined,
  context: CheckContext,
): Gap | undefined {
  if (manifest.body.immutable !== true || manifest.applySettings.recreates) return undefined;
  const before = earlier();
  if (before?.body.immutable !== true || ![manifest, before].some(({ body }) => isEncryptedObject(body)))
    return undefined;
  const dataOf = ({ body }: Manifest): Value | undefined =>
    valueAt(asStored(mappingAt(fingerprintOfObject(body, "surely"))), ["data"]);
  if (isSameValue(dataOf(before), dataOf(manifest))) return undefined;
  // A value of another length is reported as a fault.
  if (checkChangedFields(manifest, before, context).length > 0) return undefined;
  return {
    cause: "An immutable object was encrypted anew.",
    reason: `${titleOf(manifest)} is immutable, and only its key can show which of its encrypted values have changed.`,
    help: "Compare the output of `sops decrypt` before and after the change. If a value differs, give the object a new name.",
  };
}
