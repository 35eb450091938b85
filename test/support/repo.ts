import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { SCRATCH } from "./paths.js";

/** By path. `null` deletes a file or a folder. */
export type Files = Record<string, string | Uint8Array | { linkTo: string } | null>;

/** Nothing of the developer's or the runner's, such as git settings or FORCE_COLOR, may change a result. */
export const CLEAN_ENV = {
  PATH: process.env.PATH,
  HOME: SCRATCH,
  SSA_LINT_KUBERNETES_MIRROR: process.env.SSA_LINT_KUBERNETES_MIRROR,
  SSA_LINT_ETCD_MIRROR: process.env.SSA_LINT_ETCD_MIRROR,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CEILING_DIRECTORIES: SCRATCH,
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

/** A temporary folder, which is removed when the run ends. */
export class Folder {
  readonly root = fs.mkdtempSync(path.join(SCRATCH, "folder-"));

  path(name: string): string {
    return path.join(this.root, name);
  }

  write(files: Files): this {
    for (const [name, content] of Object.entries(files)) {
      const file = this.path(name);
      fs.rmSync(file, { recursive: true, force: true });
      if (content === null) continue;
      fs.mkdirSync(path.dirname(file), { recursive: true });
      if (typeof content === "object" && "linkTo" in content) fs.symlinkSync(content.linkTo, file);
      else fs.writeFileSync(file, content);
    }
    return this;
  }

  read(name: string): string {
    return this.readBytes(name).toString();
  }

  readBytes(name: string): Buffer {
    return fs.readFileSync(this.path(name));
  }
}

export class Repo extends Folder {
  git(...args: string[]): string {
    return execFileSync("git", args, { cwd: this.root, env: CLEAN_ENV, encoding: "utf8", stdio: "pipe" }).trimEnd();
  }

  /** Writes the files, then commits the whole working tree. */
  commit(files: Files = {}, message = "Change"): this {
    this.write(files);
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", message);
    return this;
  }

  /** Starts a branch here, and switches to it. */
  branch(name: string): this {
    this.git("switch", "--quiet", "--create", name);
    return this;
  }

  switchTo(name: string): this {
    this.git("switch", "--quiet", name);
    return this;
  }

  commitId(ref = "HEAD"): string {
    return this.git("rev-parse", ref);
  }
}

/** Outside any repository. */
export function createFolder(files: Files = {}): Folder {
  return new Folder().write(files);
}

/** A repository with one commit, on `main`. */
export function createRepo(files: Files = {}): Repo {
  const repo = new Repo();
  repo.git("init", "--quiet", "--template=", "--initial-branch=main");
  return repo.commit(files, "Start");
}

/** `base` on `main`, and `change` committed on top of it in the branch `change`, which is checked out. */
export function createChange(base: Files, change: Files): Repo {
  return createRepo(base).branch("change").commit(change);
}
