// Resolves and reopens review threads. This uses GraphQL, because the REST API cannot do it.
import { type Api, withRetries } from "./api.js";

const THREADS = `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $pull) {
      reviewThreads(first: 100, after: $cursor) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { fullDatabaseId } } }
      }
    }
  }
}`;
const RESOLVE = "mutation ($threadId: ID!) { resolveReviewThread(input: {threadId: $threadId}) { thread { id } } }";
const UNRESOLVE = "mutation ($threadId: ID!) { unresolveReviewThread(input: {threadId: $threadId}) { thread { id } } }";

interface Page {
  readonly pageInfo: { readonly hasNextPage: boolean; readonly endCursor: string | null };
  readonly nodes: readonly {
    readonly id: string;
    readonly isResolved: boolean;
    readonly comments: { readonly nodes: readonly { readonly fullDatabaseId: string }[] };
  }[];
}

/** `wanted` maps the id of a thread's first comment to whether the thread should be resolved. */
export async function setResolved(api: Api, pull: number, wanted: ReadonlyMap<number, boolean>): Promise<void> {
  const { octokit, repo } = api;
  let cursor: string | null = null;
  for (let hasMore = wanted.size > 0; hasMore;) {
    const answer: { repository: { pullRequest: { reviewThreads: Page } } } = await withRetries(() =>
      octokit.graphql(THREADS, { ...repo, pull, cursor }),
    );
    const { nodes, pageInfo } = answer.repository.pullRequest.reviewThreads;
    for (const { id, isResolved, comments } of nodes) {
      if (wanted.get(Number(comments.nodes[0]?.fullDatabaseId)) === !isResolved)
        await withRetries(() => octokit.graphql(isResolved ? UNRESOLVE : RESOLVE, { threadId: id }));
    }
    [hasMore, cursor] = [pageInfo.hasNextPage, pageInfo.endCursor];
  }
}
