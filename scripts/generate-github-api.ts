// Extracts the operations that the Action calls from GitHub's API description, which is too large to install.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SOURCE = "@octokit/openapi@24.0.0";
const DESCRIPTION = "package/generated/api.github.com.deref.json";
const TARGET = "test/support/github/operations.generated.json";
const WANTED = [
  "checks/create",
  "checks/list-for-ref",
  "checks/update",
  "pulls/create-review",
  "pulls/get",
  "pulls/list-files",
  "pulls/list-review-comments",
  "pulls/list-reviews",
  "pulls/update-review-comment",
  "repos/list-pull-requests-associated-with-commit",
  "users/get-authenticated",
];

interface Operation {
  readonly operationId: string;
  readonly parameters?: readonly { readonly name: string; readonly schema: object }[];
  readonly requestBody?: { readonly content: Record<string, { readonly schema: object }> };
}

function download(folder: string): Record<string, Record<string, Operation>> {
  const archive = execFileSync("npm", ["pack", "--silent", SOURCE], { cwd: folder, encoding: "utf8" }).trim();
  execFileSync("tar", ["-xzf", archive, DESCRIPTION], { cwd: folder });
  return (JSON.parse(readFileSync(join(folder, DESCRIPTION), "utf8")) as { paths: ReturnType<typeof download> }).paths;
}

/** A property may be named "description" too, and is then an object. */
function withoutProse(key: string, value: unknown): unknown {
  return key === "example" || (key === "description" && typeof value === "string") ? undefined : value;
}

const folder = mkdtempSync(join(tmpdir(), "github-api-"));
try {
  const operations = Object.entries(download(folder)).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, { operationId }]) => WANTED.includes(operationId))
      .map(([method, { operationId, parameters = [], requestBody }]) => ({
        id: operationId,
        method: method.toUpperCase(),
        path,
        parameters: Object.fromEntries(parameters.map(({ name, schema }) => [name, schema])),
        body: requestBody?.content["application/json"]?.schema,
      })),
  );
  const rows = operations.map((operation) => JSON.stringify(operation, withoutProse)).join(",\n");
  writeFileSync(TARGET, `{"source": "${SOURCE} (MIT licence)", "operations": [\n${rows}\n]}\n`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
