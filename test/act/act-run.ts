// Runs one workflow through act against the stand-in, and prints what was posted. action.test.ts starts it in a network
// namespace, because act opens a socket towards a public address on every start.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { cleanRole, commentLines, faultyRole } from "../support/github/manifests.js";
import { Remote, REPOSITORY } from "../support/github/remote.js";
import { SERVER_URL } from "../support/github/runner.js";
import { StandIn } from "../support/github/stand-in.js";
import { BUNDLE, PROJECT_ROOT } from "../support/paths.js";
import { CLEAN_ENV, createFolder } from "../support/repo.js";

const WORKFLOW = `on: pull_request
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: ./ssa-lint
        id: lint
      - if: failure()
        run: echo "errors=\${{ steps.lint.outputs.errors }} passed=\${{ steps.lint.outputs.passed }}"
`;

if (Object.keys(os.networkInterfaces()).length > 0) throw new Error("This runs only in a new network namespace.");
execFileSync("ip", ["link", "set", "lo", "up"]);

const remote = new Remote({ "role.yaml": cleanRole(), ".github/workflows/lint.yml": WORKFLOW })
  .commit({ "role.yaml": faultyRole() })
  .commitToMain({ "role.yaml": commentLines(5) + cleanRole() });
const { workspace, payload } = remote.pullRequest();
fs.cpSync(BUNDLE, path.join(workspace, "ssa-lint/dist"), { recursive: true });
fs.cpSync(path.join(PROJECT_ROOT, "action.yml"), path.join(workspace, "ssa-lint/action.yml"));

const github = await new StandIn(remote.bare.root).start();
const home = createFolder({ "event.json": JSON.stringify(payload) });
const variables = { GITHUB_REPOSITORY: REPOSITORY, GITHUB_API_URL: github.apiUrl, GITHUB_SERVER_URL: SERVER_URL };
const flags = [
  ["--eventpath", home.path("event.json"), "--platform", "ubuntu-latest=-self-hosted"],
  ["--no-cache-server", "--action-offline-mode", "--container-daemon-socket", "-"],
  ["--artifact-server-addr", "127.0.0.1", "--cache-server-addr", "127.0.0.1"],
  // Without a token, act asks `gh` for the developer's.
  ["--secret", "GITHUB_TOKEN=test-token"],
  Object.entries(variables).flatMap(([name, value]) => ["--env", `${name}=${value}`]),
];
const env = { ...CLEAN_ENV, HOME: home.root, ACT_DISABLE_VERSION_CHECK: "1" };
const act = spawn("act", ["pull_request", ...flags.flat()], { cwd: workspace, env });
const [stdout, stderr, [status]] = await Promise.all([text(act.stdout), text(act.stderr), once(act, "close")]);
github.stop();

const { comments, checkRuns, violations } = github;
console.log(JSON.stringify({ status, log: stdout + stderr, head: remote.head, comments, checkRuns, violations }));
