import { childrenOf, isMapping, listAt, textAt, type Value, valueAt } from "../../manifest/value.js";
import { SourceFile } from "../../source/file.js";
import { type Declaration, declarationIn, partOf } from "../declaration.js";
import { mergeValues } from "../helm/values.js";
import type { Catalog } from "./catalog.js";
import { generate } from "./generators.js";
import { fill, fillText, withoutConditions } from "./parameters.js";
import { withWildcardsBound } from "./wildcards.js";

/** The Applications that an ApplicationSet makes. Their fields are traced to its template. */
export function applicationsOf(set: Declaration, catalog: Catalog): Declaration[] {
  const template = partOf(set, "spec", "template");
  const patch = textAt(set.value, "spec", "templatePatch") ?? "";
  return listAt(set.value, "spec", "generators").flatMap((generator) => {
    const override = childrenOf(generator)
      .map(([, settings]) => valueAt(settings, ["template"]))
      .find(isMapping);
    const written = override ? mergeValues(template.value, withoutBlanks(override)) : template.value;
    return generate(generator, catalog).flatMap((parameters) => {
      const text = fillText(withoutConditions(patch, parameters), parameters);
      const changes = text === "" ? null : declarationIn(SourceFile.fromText("", text)).value;
      const application = mergeValues(fill(written, parameters), isMapping(changes) ? changes : {});
      return withWildcardsBound(application, catalog).map((value) => ({ value, trace: template.trace }));
    });
  });
}

/** A generator's template must repeat required fields, and leaves them empty to inherit. */
function withoutBlanks(value: Value): Value {
  return isMapping(value)
    ? Object.fromEntries(
        Object.entries(value).flatMap(([key, child]) =>
          child === "" || child === null ? [] : [[key, withoutBlanks(child)]],
        ),
      )
    : value;
}
