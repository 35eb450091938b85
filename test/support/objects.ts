// Builds the text of manifests whose lines a test needs to know.

export function object(type: string, metadata: string, ...body: string[]): string {
  const [apiVersion, kind] = type.split(" ");
  return [`apiVersion: ${apiVersion}`, `kind: ${kind}`, `metadata: ${metadata}`, ...body, ""].join("\n");
}

/** A Deployment whose second container has these further lines. */
export function withContainer(...fields: string[]): string {
  return object(
    "apps/v1 Deployment",
    "{name: web}",
    "spec:",
    "  selector: {matchLabels: {app: web}}",
    "  template:",
    "    metadata: {labels: {app: web}}",
    "    spec:",
    "      containers:",
    "        - {name: side, image: side, env: [{name: LOG_LEVEL, value: $(DEFAULT_LEVEL)}]}",
    "        - name: main",
    "          image: web",
    ...fields.map((field) => `          ${field}`),
  );
}

/** The CRD of Widgets, with this schema for their `spec`. */
export function widgets(spec: object, { versions = ["v1"], ...more }: { versions?: string[] } & object = {}): string {
  const schema = { openAPIV3Schema: { type: "object", properties: { spec: { type: "object", ...spec } } } };
  const definition = {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
    ...more,
  };
  const type = "apiextensions.k8s.io/v1 CustomResourceDefinition";
  return object(type, "{name: widgets.example.com}", `spec: ${JSON.stringify(definition)}`);
}

export function widget(...fields: string[]): string {
  return object("example.com/v1 Widget", "{name: first}", "spec:", ...fields.map((field) => `  ${field}`));
}

export const CHART = "{apiVersion: v2, name: demo, version: 1.0.0}";
