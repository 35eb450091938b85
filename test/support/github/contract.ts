// What GitHub accepts: its published description, and the rules that the description leaves out.
import fs from "node:fs";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";

interface Operation {
  id: string;
  method: string;
  path: string;
  parameters: Record<string, object>;
  body?: object;
}

export interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  start_column?: number;
  end_column?: number;
  annotation_level: string;
  title?: string;
  message: string;
}

export interface NewComment {
  path: string;
  body: string;
  line: number;
  side?: string;
  start_line?: number;
  start_side?: string;
}

/** Every key of every request body that is served. */
export interface Body {
  body: string;
  event?: string;
  commit_id: string;
  comments?: NewComment[];
  name: string;
  head_sha: string;
  output?: { title: string; summary: string; annotations?: Annotation[] };
  query: string;
  variables: Record<string, string>;
}

export interface Call {
  id: string;
  parameters: Record<string, string | number>;
  body: Body;
}

// The description lets unknown keys pass, and with them misspelt ones.
const closed = (_: string, value: { type?: string }) =>
  value?.type === "object" ? { ...value, additionalProperties: false } : value;
const description = fs.readFileSync(new URL("operations.generated.json", import.meta.url), "utf8");
const OPERATIONS: Operation[] = JSON.parse(description, closed).operations;

const ajv = addFormats(new Ajv({ strict: false }));
const coercing = addFormats(new Ajv({ strict: false, coerceTypes: true }));

const ROUTES = OPERATIONS.map((operation) => ({
  ...operation,
  pattern: new RegExp(`^${operation.path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`),
  checks: {
    parameters: coercing.compile({ properties: operation.parameters, additionalProperties: false }),
    body: ajv.compile(operation.body ?? {}),
  },
}));

/** The call that a request makes, and what is wrong with it. */
export function readCall(method: string, url: URL, body: Body): { call: Call; faults: string[] } {
  const route = ROUTES.find((route) => route.method === method && route.pattern.test(url.pathname));
  if (!route) return { call: { id: "unknown", parameters: {}, body }, faults: [`no route ${method} ${url.pathname}`] };
  const parameters = { ...Object.fromEntries(url.searchParams), ...route.pattern.exec(url.pathname)?.groups };
  const call = { id: route.id, parameters, body };
  const faults = (["parameters", "body"] as const).flatMap((part) =>
    route.checks[part](call[part]) ? [] : ajv.errorsText(route.checks[part].errors),
  );
  return { call, faults: faults.length > 0 ? faults : unwrittenFaults(call) };
}

function unwrittenFaults({ id, body: request }: Call): string[] {
  const { body, event, comments = [], output } = request ?? {};
  const bytes = (text = "") => Buffer.byteLength(text);
  return [
    id === "pulls/create-review" && event !== "COMMENT" && "the review is left pending, or judges",
    id === "pulls/create-review" && !body && "the review has no body",
    [body, ...comments.map(({ body }) => body)].some((text) => bytes(text) > 65_536) && "a body is too long",
    bytes(output?.summary) > 65_535 && "the summary is too long",
    ...comments.flatMap(({ line, side, start_line, start_side }) => [
      (!line || (side !== "RIGHT" && side !== "LEFT")) && "a comment needs a line and a side",
      start_line !== undefined && (start_line >= line || start_side !== side) && "a range is wrong",
    ]),
    ...(output?.annotations ?? []).flatMap(({ start_line, end_line, start_column, end_column, title, message }) => [
      (start_line < 1 || end_line < start_line) && "an annotation's lines are wrong",
      start_line !== end_line && (start_column ?? end_column) !== undefined && "columns on several lines",
      ((title?.length ?? 0) > 255 || bytes(message) > 64_000) && "an annotation is too long",
    ]),
  ].filter((fault) => typeof fault === "string");
}
