// Sorts what a program was given into names, which its messages may repeat, and values, which may be secret.
import { credentialsIn, namesCredential, withoutCredentials } from "../credentials.js";
import { SourceFile } from "../source/file.js";
import { documentsOf } from "./document.js";
import type { Inputs } from "./redact.js";
import { childrenOf, isMapping, textAt, type Value } from "./value.js";

/** The content of a Secret or a generator, a chart's values, and a deployer's variables. */
const HOLDS_VALUES =
  /^(?:data|stringData|binaryData|literals|values|valuesInline|valuesObject|parameters|substitute)$/i;

/** Any other field of a Secret may be a misplaced value. */
const DESCRIBES_SECRET = /^(?:apiVersion|kind|metadata|type)$/;

/** A kustomization has YAML in strings under these keys. */
const HOLDS_YAML = /^(?:patch|patches|patchesStrategicMerge|generators|transformers)$/i;

/** A value that a chart passes to `tpl` can refer to other values and templates, and its faults are named by those. */
const TEMPLATE_CODE = /\.(?:Values|Release|Chart|Capabilities)\.[\w.]+|\b(?:include|template|required|fail) "[^"]*"/g;

export function joinInputs(parts: readonly Inputs[]): Inputs {
  return { names: parts.flatMap(({ names }) => names), values: parts.flatMap(({ values }) => values) };
}

/** Of a chart's values, only the keys may be shown. */
export function inputsOfValues(value: Value): Inputs {
  if (typeof value === "string") return { names: value.match(TEMPLATE_CODE) ?? [], values: [value] };
  if (typeof value === "number") return { names: [], values: [String(value)] };
  return joinInputs(
    childrenOf(value).flatMap(([key, child]) => [{ names: [String(key)], values: [] }, inputsOfValues(child)]),
  );
}

/** For a manifest, a patch or a kustomization. */
export function inputsOfObject(value: Value, parentKey = ""): Inputs {
  if (typeof value === "string" && HOLDS_YAML.test(parentKey) && /[\n{]|: /.test(value))
    return inputsOfFile(SourceFile.fromText("", value));
  if (typeof value !== "object") {
    const text = String(value);
    return { names: [withoutCredentials(text)], values: credentialsIn(text) };
  }
  // An environment variable and an operation of a JSON patch have their content under `value`.
  const hasContent = isMapping(value) && ("name" in value || "path" in value);
  return joinInputs(
    childrenOf(value).flatMap(([key, child]) => {
      if (typeof key === "number") return inputsOfObject(child, parentKey);
      const isValue =
        (textAt(value, "kind") === "Secret" && parentKey === "" && !DESCRIBES_SECRET.test(key)) ||
        (HOLDS_VALUES.test(key) && !(key === "values" && Array.isArray(child))) ||
        (key === "value" && hasContent) ||
        (typeof child !== "object" && namesCredential(key));
      const own = isValue ? inputsOfValues(child) : inputsOfObject(child, key);
      const assignments = key === "literals" ? own.values.map(inputsOfText) : [];
      return [{ names: [key], values: [] }, own, ...assignments];
    }),
  );
}

/** For an env file, or YAML that does not parse. Only what stands before a line's "=" or ":" may be shown. */
export function inputsOfText(text: string): Inputs {
  const key = /^[ \t]*(?:- )?[\w.-]+(?:=(?!=|$)|:(?=\s|$))/gm;
  return { names: text.match(key) ?? [], values: [text.replace(key, "")] };
}

export function inputsOfFile(file: SourceFile): Inputs {
  return joinInputs(
    documentsOf(file).map(({ value, error, text }) =>
      error || typeof value !== "object" ? inputsOfText(text) : inputsOfObject(value),
    ),
  );
}
