// These tests only ask for a decision, and make no request.
import { describe, expect, test } from "@jest/globals";
import { accessTo, accessToChart } from "../../../src/run/remote/access.js";
import { identityOf, type RemoteSource } from "../../../src/run/remote-source.js";

const CHARTS = "https://example.com/team/charts";
const RELEASES = "https://example.com/team/tool/releases";
const USED: RemoteSource[] = [
  { type: "charts", url: CHARTS },
  { type: "charts", url: "https://root.example.com/" },
  { type: "oci", url: "oci://example.com/team/web" },
  { type: "git", url: "https://example.com/team/base.git" },
  { type: "git", url: "git@example.com:team/private" },
  { type: "file", url: `${RELEASES}/v1.2.3/tool-1.2.3.yaml` },
  { type: "file", url: "https://example.com/bucket-1.0/tool.yaml" },
];
const isUsedByBase = (source) => Promise.resolve(USED.map(identityOf).includes(identityOf(source)));
const options = { root: ".", env: {}, allowRemote: ["base"], isUsedByBase };

test.each<RemoteSource>([
  ...USED,
  { type: "charts", url: `${CHARTS}/` },
  { type: "git", url: "https://example.com/team/base" },
  { type: "file", url: `${RELEASES}/v1.10.0/tool-1.10.0.yaml` },
])("base allows $type $url", async (source) => {
  expect((await accessTo(source, options)).remedy).toBeUndefined();
});

test.each<[RemoteSource["type"], string]>([
  ["charts", `${CHARTS}-b`],
  ["charts", `${CHARTS}/inner`],
  ["charts", `${CHARTS}/../other`],
  ["charts", `${CHARTS}/%2e%2e/other`],
  ["charts", `${CHARTS}?next=/other`],
  ["charts", `${CHARTS}#`],
  ["charts", "https://example.com/team"],
  ["charts", "https://example.com/Team/charts"],
  ["charts", "https://example.com/te%61m/charts"],
  ["charts", "http://example.com/team/charts"],
  ["charts", "https://example.com:8443/team/charts"],
  ["charts", "https://example.com.example.org/team/charts"],
  ["charts", "https://example.com@example.org/team/charts"],
  ["charts", "https://someone@example.com/team/charts"],
  ["charts", "https://root.example.com/other"],
  ["file", "https://root.example.com/other.yaml"],
  ["git", "https://root.example.com"],
  ["git", "https://example.com/team/base/inner.git"],
  ["git", "ssh://example.com/team/base.git"],
  ["git", "root@example.com:team/private"],
  ["oci", "oci://example.com/team/web/inner"],
  ["oci", "oci://example.com/team/other"],
  ["file", `${RELEASES}/v1.2.3/other.yaml`],
  ["file", `${RELEASES}/v1.2.3/tool-1.2.3.yaml?next=/other`],
  ["file", `${RELEASES}/../tool-1.2.3.yaml`],
  ["file", "https://example.com/bucket-2.0/tool.yaml"],
])("base does not allow %s %s", async (type, url) => {
  const { remedy, reaches } = await accessTo({ type, url }, options);
  expect(remedy).toContain("The base does not use this address");
  expect(reaches(url)).toBe(false);
});

test("a chart's name cannot lead to another repository of a registry", async () => {
  const remedyFor = async (name) =>
    (await accessToChart({ repository: "oci://example.com/team", name }, options)).remedy;
  expect(await remedyFor("web")).toBeUndefined();
  expect(await remedyFor("web/../../other/web")).toBeDefined();
});

describe("an index or a redirect", () => {
  const reaches = async (url, allowRemote = ["base"]) =>
    (await accessTo({ type: "charts", url: CHARTS }, { ...options, allowRemote })).reaches(url);

  test.each([`${CHARTS}/web.tgz`, "https://cdn.example.org/web.tgz?signature=a%2Fb", "oci://example.org/charts/web"])(
    "may lead to %s",
    async (url) => expect(await reaches(url)).toBe(true),
  );

  test.each([
    "http://cdn.example.org/web.tgz",
    "https://cdn.example.org:8443/web.tgz",
    "https://someone@cdn.example.org/web.tgz",
    "https://192.0.2.1/web.tgz",
    "https://0x7f.1/web.tgz",
    "oci://0x7f.1/web",
    "https://[::1]/web.tgz",
    "https://localhost./web.tgz",
    "https://vault/web.tgz",
    "https://vault.example.internal/web.tgz",
    "ssh://example.org/web",
    "file:///web.tgz",
  ])("may not lead to %s", async (url) => expect(await reaches(url)).toBe(false));

  test("may lead to a listed address, and without base to no other", async () => {
    expect(await reaches("http://mirror/web.tgz", ["base", "http://mirror"])).toBe(true);
    expect(await reaches("https://cdn.example.org/web.tgz", [CHARTS])).toBe(false);
  });
});

test("a remedy holds no login, and nothing that a shell would run", async () => {
  const remedyFor = async (url) => (await accessTo({ type: "git", url }, options)).remedy;
  expect(await remedyFor("https://me:made-up@example.org/a.git")).toContain(
    "`--allow-remote https://example.org/a.git`",
  );
  expect(await remedyFor("https://example.org/$(id)")).not.toContain("$(");
});
