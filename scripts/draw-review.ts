// Draws docs/review.png: a review comment and the summary of a pull request with three faults. It adds examples/rbac,
// takes a volume claim out of a chart, and asks for memory in a unit that does not exist. Needs chromium and helm.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { openBody } from "../src/github/comment-body.js";
import { suggestionOf } from "../src/github/suggestion.js";
import { lint } from "../src/lint.js";
import type { Finding, Report } from "../src/report/finding.js";
import { formatMarkdown } from "../src/report/markdown.js";
import { fenced } from "../src/report/markdown-text.js";
import { renderGfm } from "../test/support/github/gfm.js";

const RUN_INFO = { job: "example", head: "0".repeat(40), filesUrl: "https://example.com" };
const CLAIM = `{{- if .Values.persistence }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: uploads}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
{{- end }}
`;
const QUOTA = `apiVersion: v1
kind: ResourceQuota
metadata: {name: media}
spec: {hard: {limits.memory: 512MB}}
`;
const DEPLOY = `helm upgrade --install media charts/media
kubectl apply --server-side -f rbac
`;
const STYLE = `
  body { margin: 12px; }
  .markdown-body { display: grid; grid-template-columns: 300px 1fr; gap: 12px; align-items: start; }
  .markdown-body::before, .markdown-body::after { display: none; }
  .markdown-body h2 { margin-top: 0; }
  section { border: 1px solid #d1d9e0; border-radius: 6px; overflow: hidden; }
  header { background: #f6f8fa; padding: 8px 16px; font: 12px monospace; }
  article { padding: 16px; }
  .markdown-body { font-size: 14px; }
  .markdown-body section > pre { margin: 0; padding: 4px 16px; background: #dafbe1; border-radius: 0; }
  .markdown-body pre:has(.language-suggestion) { padding: 8px 16px; background: #ffebe9; }
  .language-suggestion::before { content: "Suggested change\\A"; font-family: sans-serif; color: #59636e; }`;

/** GitHub shows a suggestion as a diff, which plain Markdown does not. */
function threadOf(finding: Finding): string {
  const suggestion = finding.fix && suggestionOf(finding.fix);
  if (!suggestion) return "";
  const body = openBody(finding, { anchor: { ...suggestion, path: finding.file }, suggestion }, RUN_INFO);
  const marked = (mark: string): string => suggestion.before.map((line) => `${mark} ${line}`).join("\n");
  const shown = body.replace(fenced("suggestion", ""), () => fenced("suggestion", marked("-")));
  return `<header>${finding.file}</header>${renderGfm(fenced("", marked("+")))}<article>${renderGfm(shown)}</article>`;
}

async function reportOfChange(repository: string): Promise<Report> {
  const git = (...args: string[]): Buffer =>
    execFileSync("git", ["-c", "user.name=Example", "-c", "user.email=example@example.com", ...args], {
      cwd: repository,
    });
  const chart = join(repository, "charts/media");
  mkdirSync(join(chart, "templates"), { recursive: true });
  writeFileSync(join(chart, "Chart.yaml"), "{apiVersion: v2, name: media, version: 1.0.0}\n");
  writeFileSync(join(chart, "templates/claim.yaml"), CLAIM);
  writeFileSync(join(chart, "values.yaml"), "persistence: true\n");
  writeFileSync(join(repository, "deploy.sh"), DEPLOY);
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message", "Base");
  writeFileSync(join(chart, "values.yaml"), "persistence: false\n");
  writeFileSync(join(chart, "templates/quota.yaml"), QUOTA);
  cpSync("examples/rbac", join(repository, "rbac"), { recursive: true });
  const acceptLabel = { name: "ssa-lint:accept", isSet: () => Promise.resolve(false) };
  return lint({ cwd: repository, env: process.env, paths: ["."], base: "HEAD", acceptLabel });
}

const css = readFileSync(
  createRequire(import.meta.url).resolve("github-markdown-css/github-markdown-light.css"),
  "utf8",
);

const folder = mkdtempSync(join(tmpdir(), "review-picture-"));
try {
  const report = await reportOfChange(join(folder, "repository"));
  const summary = `<header>Check run</header><article>${renderGfm(formatMarkdown(report, RUN_INFO))}</article>`;
  const sections = [...report.findings.map(threadOf).filter(Boolean), summary];
  const page = join(folder, "page.html");
  const body = sections.map((section) => `<section>${section}</section>`).join("");
  writeFileSync(
    page,
    `<!doctype html><meta charset="utf-8"><style>${css}${STYLE}</style><div class="markdown-body">${body}`,
  );
  const flags = [
    ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--hide-scrollbars"],
    ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
    process.getuid?.() === 0 ? ["--no-sandbox"] : [],
    [
      `--user-data-dir=${folder}`,
      "--window-size=1200,796",
      "--force-device-scale-factor=1.5",
      `--screenshot=${resolve("docs/review.png")}`,
    ],
  ];
  execFileSync("chromium", [...flags.flat(), page], { stdio: "pipe" });
} finally {
  rmSync(folder, { recursive: true, force: true });
}
