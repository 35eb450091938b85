// Fills in a workflow's `${{ expressions }}`, and lists the values that its matrix and its inputs can take.
import { childrenOf, isMapping, listAt, type Mapping, mappingAt, type Value, valueAt } from "../../manifest/value.js";
import { scalarAt } from "../../render/helm/release.js";
import { CHECKOUT, isKnown, namesEnvironment, unknown } from "../../shell/words.js";

/** GitHub's own limit for a matrix. */
const MAX_COMBINATIONS = 256;

/** `contexts` has `env`, `matrix`, `inputs` and `steps`. */
export function filled(text: string, contexts: Mapping): string {
  return text.replace(/\$\{\{([^\n]{0,500}?)\}\}/g, (_, expression: string) => {
    const name = expression.trim().replace(/^github\.event\.inputs\./, "inputs.");
    const [first = "", fallback] = name.split(/\s*\|\|\s*/);
    const own = valueOf(first, contexts);
    if (own || (own === "" && fallback === undefined)) return own;
    const last = /^[\w.-]+$/.test(first) ? (first.split(".").at(-1) ?? "") : "";
    const isDefault = fallback !== undefined && last !== "" && !namesEnvironment(last);
    return (isDefault ? valueOf(fallback, contexts) : undefined) ?? unknown(last);
  });
}

function valueOf(name: string, contexts: Mapping): string | undefined {
  if (name === "github.workspace") return CHECKOUT;
  return /^'([^']*)'$/.exec(name)?.[1] ?? (/^[\w.-]+$/.test(name) ? scalarAt(contexts, ...name.split(".")) : undefined);
}

/** The entries of an `env` or a `with`, filled in. What is not known goes by the entry's name from here on. */
export function filledEntries(entries: Value | undefined, contexts: Mapping): Record<string, string> {
  return Object.fromEntries(
    Object.entries(mappingAt(entries)).map(([name, value]) => {
      const text = filled(scalarAt(value) ?? "", contexts);
      return [name, text === unknown("") ? unknown(name) : text];
    }),
  );
}

/** An entry of `include` adds to the combinations that it agrees with, or else is a combination of its own. */
export function combinationsOf(matrix: Value | undefined): Mapping[] {
  const axes = childrenOf(mappingAt(matrix)).filter(
    ([key, values]) => !/^(?:in|ex)clude$/.test(String(key)) && Array.isArray(values),
  );
  const agrees = (own: Mapping, other: Value): boolean =>
    axes.every(([key]) => JSON.stringify(valueAt(other, [key]) ?? own[key]) === JSON.stringify(own[key]));
  const product = axes.reduce<Mapping[]>(
    (all, [key, values]) =>
      all.flatMap((each) => listAt(values).map((value) => ({ ...each, [key]: value }))).slice(0, MAX_COMBINATIONS),
    axes.length > 0 ? [{}] : [],
  );
  const kept = product.filter((each) => !listAt(matrix, "exclude").some((entry) => agrees(each, entry)));
  const included = listAt(matrix, "include").filter(isMapping);
  const all = [
    ...kept.map((each) =>
      included.filter((entry) => agrees(each, entry)).reduce((sum, entry) => ({ ...sum, ...entry }), each),
    ),
    ...included.filter((entry) => !kept.some((each) => agrees(each, entry))),
  ];
  return all.length > 0 ? all.slice(0, MAX_COMBINATIONS) : [{}];
}

/** The inputs with which a person can start a workflow: each choice, and otherwise the default. */
export function choicesOf(inputs: Value | undefined): Mapping[] {
  const axes = Object.entries(mappingAt(inputs)).flatMap(([name, input]) => {
    const [options, value] = [listAt(input, "options"), scalarAt(input, "default")];
    if (options.length > 0) return [[name, options]];
    return value && isKnown(value) && !namesEnvironment(name) ? [[name, [value]]] : [];
  });
  return combinationsOf(Object.fromEntries(axes) as Mapping);
}
