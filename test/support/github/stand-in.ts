// A stateful GitHub Enterprise Server on loopback, with one pull request.
import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { memoize } from "../../../src/collections.js";
import { type Annotation, type Body, type Call, type NewComment, readCall } from "./contract.js";
import { PullRequest } from "./pull-request.js";
import { PULL_NUMBER } from "./remote.js";

export interface Comment extends NewComment {
  id: number;
  user: { login: string } | null;
  original_commit_id: string;
  in_reply_to_id?: number;
  isResolved?: boolean;
}

export interface CheckRun {
  id: number;
  name: string;
  head_sha: string;
  conclusion?: string;
  output: { title: string; summary: string; annotations: Annotation[] };
}

interface Answer {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
  /** The connection is dropped in the middle of the body, or nothing is ever sent. */
  mishap?: "breaks off" | "hangs";
}

/** Answers the next calls of an operation in GitHub's place. */
export interface Fault extends Partial<Answer> {
  id: string;
  status: number;
  times?: number;
  when?: (call: Call) => boolean;
  /** What is carried out all the same. */
  lands?: (call: Call) => Call;
}

const PERMISSIONS: Record<string, string> = {
  "pulls/create-review": "pull-requests",
  "pulls/update-review-comment": "pull-requests",
  "checks/create": "checks",
  "checks/update": "checks",
};
const DENIAL = "Resource not accessible by integration";

export class StandIn {
  readonly pull: PullRequest;
  readonly comments: Comment[] = [];
  readonly reviews: { body: string; commit_id: string }[] = [];
  readonly checkRuns: CheckRun[] = [];
  /** The operations that were called. */
  readonly calls: string[] = [];
  /** Requests that GitHub would refuse as malformed. */
  readonly violations: string[] = [];
  readonly faults: Fault[] = [];
  /** The pull request's labels as they are now. */
  labels: string[] = [];
  /** The commits on `main` that merged the pull request. While there are none, it is open. */
  mergedAs: string[] = [];
  /** Whether the token has `pull-requests: read`. */
  readsPulls = true;
  login = "github-actions[bot]";
  writes = ["pull-requests", "checks"];
  apiUrl = "";

  private readonly server = http.createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "null");
    const answer = await this.answer(request.method ?? "", new URL(request.url ?? "", this.apiUrl), body);
    if (answer.mishap === "hangs") return;
    response.writeHead(answer.status, { "content-type": "application/json", ...answer.headers });
    if (answer.mishap === "breaks off") response.write("[", () => response.destroy());
    else response.end(JSON.stringify(answer.body));
  });

  constructor(repository: string) {
    this.pull = new PullRequest(repository);
  }

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.apiUrl = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/api/v3`;
    return this;
  }

  stop(): void {
    this.server.close();
  }

  addComment(comment: NewComment & Partial<Comment>): Comment {
    const user = { login: this.login };
    this.comments.push({ user, ...comment, id: 100 + this.comments.length, original_commit_id: this.pull.head });
    return this.comments[this.comments.length - 1];
  }

  private async answer(method: string, url: URL, body: Body): Promise<Answer> {
    const { call, faults } =
      url.pathname === "/api/graphql"
        ? await readQuery(body)
        : readCall(method, new URL(url.href.replace("/api/v3/", "/")), body);
    this.calls.push(call.id);
    if (call.id === "pulls/create-review" && !this.pull.holds(body.commit_id, body.comments ?? []))
      faults.push("Line could not be resolved");
    this.violations.push(...faults);
    if (faults.length > 0) return { status: 422, body: { message: "Unprocessable Entity", errors: faults } };
    if ((call.parameters.pull_number ?? PULL_NUMBER) !== PULL_NUMBER)
      return { status: 404, body: { message: "Not Found" } };
    if (call.id in PERMISSIONS && !this.writes.includes(PERMISSIONS[call.id]))
      return { status: 403, body: { message: DENIAL } };

    const fault = this.faults.find(({ id, times = 1, when }) => id === call.id && times > 0 && (when?.(call) ?? true));
    if (fault) {
      fault.times = (fault.times ?? 1) - 1;
      if (fault.lands) this.carryOut(fault.lands(call));
      return { body: { message: http.STATUS_CODES[fault.status] }, ...fault };
    }
    const result = this.carryOut(call);
    if (result === undefined) return { status: 403, body: { message: DENIAL } };
    return Array.isArray(result) ? pageOf(result, url) : { status: 200, body: result };
  }

  private carryOut({ id, parameters, body }: Call): unknown {
    switch (id) {
      case "users/get-authenticated":
        return this.login.endsWith("[bot]") ? undefined : { login: this.login };
      case "pulls/get":
        return { ...this.details(), changed_files: this.pull.files().length };
      case "repos/list-pull-requests-associated-with-commit": {
        const commits = this.mergedAs.length > 0 ? this.mergedAs : this.pull.commits();
        return !this.readsPulls ? undefined : commits.includes(String(parameters.commit_sha)) ? [this.details()] : [];
      }
      case "pulls/list-files":
        return this.pull.files().slice(0, 3000);
      case "pulls/list-reviews":
        return this.reviews;
      case "pulls/list-review-comments":
        return this.currentComments();
      case "pulls/create-review":
        for (const comment of body.comments ?? []) this.addComment(comment);
        return { id: this.reviews.push(body) };
      case "pulls/update-review-comment":
        return Object.assign(this.comments.find(({ id }) => id === parameters.comment_id) as Comment, body);
      case "checks/create":
        return { id: this.checkRuns.push({ ...body, id: this.checkRuns.length + 1 } as CheckRun) };
      case "checks/update":
        this.checkRuns[Number(parameters.check_run_id) - 1].output.annotations.push(
          ...(body.output?.annotations ?? []),
        );
        return {};
      case "checks/list-for-ref": {
        const counted = (run: CheckRun) => ({ ...run, output: { annotations_count: run.output.annotations.length } });
        return { check_runs: this.checkRuns.map(counted) };
      }
      default:
        return this.query(body);
    }
  }

  private details(): object {
    const isMerged = this.mergedAs.length > 0;
    return {
      state: isMerged ? "closed" : "open",
      merged_at: isMerged ? "2026-01-01T00:00:00Z" : null,
      head: { sha: this.pull.head, ref: "change" },
      base: { ref: "main" },
      labels: this.labels.map((name) => ({ name })),
    };
  }

  private currentComments(): object[] {
    const followerOf = memoize((key: string) => this.pull.follower(key.slice(0, 40), key.slice(40)));
    return this.comments.map((comment) => {
      const follow = followerOf(comment.original_commit_id + comment.path);
      // The base's lines do not move with the branch.
      if (comment.side === "LEFT") return { ...comment, original_line: comment.line, start_line: null };
      const start_line = comment.start_line ? follow(comment.start_line) : null;
      return { ...comment, original_line: comment.line, line: follow(comment.line), start_line };
    });
  }

  private query({ query, variables }: Body): object {
    if (query.includes("viewer")) return { data: { viewer: { login: this.login } } };
    const threads = this.comments.filter(({ in_reply_to_id }) => !in_reply_to_id);
    if (query.startsWith("mutation")) {
      if (!this.writes.includes("contents")) return { errors: [{ type: "FORBIDDEN", message: DENIAL }] };
      (threads.find(({ id }) => `T${id}` === variables.threadId) as Comment).isResolved = !query.includes("unresolve");
      return { data: {} };
    }
    const from = Number(variables.cursor ?? 0);
    const nodes = threads.slice(from, from + 100).map(({ id, isResolved = false }) => {
      return { id: `T${id}`, isResolved, comments: { nodes: [{ fullDatabaseId: String(id) }] } };
    });
    const pageInfo = { hasNextPage: from + 100 < threads.length, endCursor: String(from + 100) };
    return { data: { repository: { pullRequest: { reviewThreads: { nodes, pageInfo } } } } };
  }
}

async function readQuery(body: Body): Promise<ReturnType<typeof readCall>> {
  const { validate } = await import("@octokit/graphql-schema");
  return { call: { id: "graphql", parameters: {}, body }, faults: validate(body.query).map(String) };
}

function pageOf(items: unknown[], url: URL): Answer {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
  const page = Number(url.searchParams.get("page") ?? 1);
  url.searchParams.set("page", String(page + 1));
  const headers = page * size < items.length ? { link: `<${url.href}>; rel="next"` } : undefined;
  return { status: 200, body: items.slice((page - 1) * size, page * size), headers };
}
