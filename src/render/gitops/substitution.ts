// Flux's variables: https://fluxcd.io/flux/components/kustomize/kustomizations/#post-build-variable-substitution

const VARIABLE = /\$\$|\$\{(\w+)(?:(:?[-=])((?:[^{}]|\{[^{}]*\})*)|([^}]*))\}/g;

/** A variable that is not known stays as it is, where it counts as a placeholder, and is added to `unknown`. */
export function substitute(text: string, variables: ReadonlyMap<string, string>, unknown: Set<string>): string {
  const fill = (part: string): string =>
    part.replace(VARIABLE, (whole: string, name?: string, operator?: string, fallback?: string, operation?: string) => {
      if (name === undefined) return "$";
      const value = variables.get(name);
      if (operator && (value === undefined || (value === "" && operator.startsWith(":")))) return fill(fallback ?? "");
      if (value !== undefined && !operation) return value;
      unknown.add(name);
      return whole;
    });
  return text
    .split(/^(?=---$)/m)
    .map((document) =>
      /kustomize\.toolkit\.fluxcd\.io\/substitute: disabled/.test(document) ? document : fill(document),
    )
    .join("");
}
