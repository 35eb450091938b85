import { spawn } from "node:child_process";
import type http from "node:http";
import { CLEAN_ENV, type Repo } from "./repo.js";

/** Git's own server, spoken to as a web server would. */
export function gitRoute({ root }: Repo): http.RequestListener {
  return (request, response) => {
    const isGreeting = request.method === "GET";
    const type = `application/x-git-upload-pack-${isGreeting ? "advertisement" : "result"}`;
    const args = ["upload-pack", "--stateless-rpc", ...(isGreeting ? ["--advertise-refs"] : []), root];
    const git = spawn("git", args, { env: { ...CLEAN_ENV, GIT_PROTOCOL: "version=2" } });
    request.pipe(git.stdin);
    git.stdout.pipe(response.writeHead(200, { "content-type": type }));
  };
}
