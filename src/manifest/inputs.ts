// Sorts a program's input into names, which its error messages may repeat, and values, which must be hidden from them.
import { credentialsIn, namesCredential, withoutCredentials } from "../credentials.js";
import { SourceFile } from "../source/file.js";
import { documentsOf } from "./document.js";
import type { Inputs } from "./redact.js";
import { childrenOf, isMapping, textAt, type Value } from "./value.js";

/** The keys that hold the content of a Secret or a generator, a chart's values, or a deployer's variables. */
const HOLDS_VALUES =
  /^(?:data|stringData|binaryData|literals|values|valuesInline|valuesObject|parameters|substitute)$/i;

/** Every other top-level field of a Secret is treated as a value, because it may be a wrongly indented data key. */
const DESCRIBES_SECRET = /^(?:apiVersion|kind|metadata|type)$/;

/** A kustomization has YAML in strings under these keys. */
const HOLDS_YAML =
  /^(?:patch|patches|patchesStrategicMerge|generators|transformers|validators|resources|bases|components)$/i;

/** Template code inside a value that is passed to `tpl`. Helm's errors quote this code, so it counts as a name. */
const TEMPLATE_CODE = /\.(?:Values|Release|Chart|Capabilities)\.[\w.]+|\b(?:include|template|required|fail) "[^"]*"/g;

export function joinInputs(parts: readonly Inputs[]): Inputs {
  return { names: parts.flatMap(({ names }) => names), values: parts.flatMap(({ values }) => values) };
}

/** For a chart's values: the keys may be shown, and the strings and numbers may not. */
export function inputsOfValues(value: Value): Inputs {
  if (typeof value === "string") return { names: value.match(TEMPLATE_CODE) ?? [], values: [value] };
  if (typeof value === "number") return { names: [], values: [String(value)] };
  return joinInputs(
    childrenOf(value).flatMap(([key, child]) => [{ names: [String(key)], values: [] }, inputsOfValues(child)]),
  );
}

/** For a manifest, a patch or a kustomization: everything may be shown except the fields that can hold secrets. */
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
        // Any other key of a JSON patch's operation may be a misspelt `value`.
        (textAt(value, "op") !== undefined && !/^(?:op|path|from)$/.test(key)) ||
        (typeof child !== "object" && namesCredential(key));
      const own = isValue ? inputsOfValues(child) : inputsOfObject(child, key);
      const assignments = key === "literals" ? own.values.map(inputsOfText) : [];
      // A literal such as `password=x` becomes a key when it is followed by a colon.
      return [key.includes("=") ? inputsOfText(key) : { names: [key], values: [] }, own, ...assignments];
    }),
  );
}

/** For an env file, or YAML that does not parse: only the key before each line's "=" or ":" may be shown. */
export function inputsOfText(text: string): Inputs {
  // A later line of a multi-line value can look like an assignment, so only a usual name of a key counts.
  const key = /^[ \t]*(?:- )?(?:(?:[A-Za-z_][\w.]*|[a-z\d.-]+)=(?!=|"?$)|[\w.-]+:(?=\s|$))/gm;
  return { names: text.match(key) ?? [], values: [text.replace(key, "")] };
}

export function inputsOfFile(file: SourceFile): Inputs {
  return joinInputs(
    documentsOf(file).map(({ value, error, text }) =>
      error || typeof value !== "object" ? inputsOfText(text) : inputsOfObject(value),
    ),
  );
}
