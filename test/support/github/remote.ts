import { pathToFileURL } from "node:url";
import { createRepo, type Files, Repo } from "../repo.js";

export const REPOSITORY = "acme/deploy";
export const PULL_NUMBER = 7;

/** What the runner hands to a job. */
export interface Job {
  eventName: string;
  payload: object;
  sha: string;
  workspace: string;
}

/** A bare repository that stands for GitHub's, and the clone in which an author works on the branch `change`. */
export class Remote {
  readonly author: Repo;
  readonly bare = new Repo();

  constructor(base: Files) {
    this.bare.git("init", "--quiet", "--bare", "--template=", "--initial-branch=main");
    this.author = createRepo(base).branch("change");
  }

  get head(): string {
    return this.author.commitId("change");
  }

  commit(files: Files): this {
    this.author.commit(files);
    return this;
  }

  commitToMain(files: Files): this {
    this.author.switchTo("main").commit(files).switchTo("change");
    return this;
  }

  rebase(): this {
    this.author.git("rebase", "--quiet", "main");
    return this;
  }

  /** As actions/checkout does it: one commit, and no branch. */
  checkOut(sha: string, workspace = new Repo()): Repo {
    this.author.git("push", "--quiet", "--force", this.bare.root, "main", "change", `${sha}:refs/checkouts/${sha}`);
    workspace.git("init", "--quiet", "--template=");
    workspace.git("remote", "add", "origin", pathToFileURL(this.bare.root).href);
    workspace.git("fetch", "--quiet", "--depth=1", "origin", `${sha}:refs/remotes/checkout`);
    workspace.git("switch", "--quiet", "--detach", sha);
    return workspace;
  }

  mergeCommit(): string {
    const tree = this.author.git("merge-tree", "--write-tree", "main", "change");
    return this.author.git("commit-tree", tree, "-p", "main", "-p", "change", "-m", "Merge");
  }

  job(eventName: string, payload: object, sha = this.head): Job {
    const repository = { full_name: REPOSITORY, default_branch: "main" };
    return { eventName, payload: { repository, ...payload }, sha, workspace: this.checkOut(sha).root };
  }

  pullRequest({ eventName = "pull_request", isFork = false, base = this.author.commitId("main") } = {}): Job {
    const pull_request = {
      number: PULL_NUMBER,
      base: { sha: base, ref: "main", repo: { full_name: REPOSITORY } },
      head: { sha: this.head, ref: "change", repo: { full_name: isFork ? "fork/deploy" : REPOSITORY } },
    };
    const sha = eventName === "pull_request" ? this.mergeCommit() : base;
    return this.job(eventName, { action: "synchronize", number: PULL_NUMBER, pull_request }, sha);
  }

  push(before: string, { ref = "refs/heads/change", forced = false, after = this.head } = {}): Job {
    return this.job("push", { ref, before, after, forced }, after);
  }
}
