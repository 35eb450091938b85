// Lists ssa-lint's own review comments: those that start a thread, begin with the marker, and were written by this
// token's account.
import { type Api, isTransient, RateLimited, Unreachable } from "./api.js";
import { type Marker, markerIn } from "./marker.js";
import type { Anchor } from "./placement.js";

const WORKFLOW_BOT = "github-actions[bot]";

export interface OwnComment {
  readonly id: number;
  readonly body: string;
  readonly marker: Marker;
  /** Absent once the lines have changed and the comment is outdated. */
  readonly anchor?: Anchor;
  readonly hasReplies: boolean;
}

/** Oldest first. */
export async function listOwnComments(api: Api, pull: number): Promise<OwnComment[]> {
  const { octokit, repo } = api;
  const all = await octokit.paginate(octokit.rest.pulls.listReviewComments, {
    ...repo,
    pull_number: pull,
    per_page: 100,
  });
  const answered = new Set(all.map((comment) => comment.in_reply_to_id));
  const marked = all.flatMap(({ id, body, path, line, start_line, in_reply_to_id, user }) => {
    const marker = in_reply_to_id ? undefined : markerIn(body);
    const anchor = line ? { path, first: start_line ?? line, last: line } : undefined;
    // The user is null once the account is deleted.
    const author = (user as typeof user | null)?.login;
    return marker ? { id, body, marker, anchor, author, hasReplies: answered.has(id) } : [];
  });
  if (marked.length === 0) return [];
  const mustBeSure = marked.every(({ author }) => author !== WORKFLOW_BOT);
  const login = await loginOf(api, { mustBeSure });
  return marked.filter(({ author }) => author === login).sort((a, b) => a.id - b.id);
}

/**
 * The token's account. The REST API answers only for people, while GraphQL answers for Apps too. If neither answers,
 * the token is assumed to be the workflow's.
 */
async function loginOf({ octokit }: Api, { mustBeSure }: { mustBeSure: boolean }): Promise<string> {
  const person = async (): Promise<string> => (await octokit.rest.users.getAuthenticated()).data.login;
  const app = async (): Promise<string> => {
    const { viewer } = await octokit.graphql<{ viewer: { login: string } }>("query { viewer { login } }");
    return viewer.login.replace(/(?:\[bot\])?$/, "[bot]");
  };
  for (const ask of [person, app]) {
    try {
      return await ask();
    } catch (error) {
      // Do not guess after a temporary failure: with the wrong account, every comment would be posted again.
      if (mustBeSure && (isTransient(error) || error instanceof RateLimited || error instanceof Unreachable))
        throw error;
    }
  }
  return WORKFLOW_BOT;
}
