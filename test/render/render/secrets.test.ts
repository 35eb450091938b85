import { beforeAll, describe, expect, test } from "@jest/globals";
import type { Report } from "../../../src/report/finding.js";
import { formatJson } from "../../../src/report/json.js";
import { formatMarkdown } from "../../../src/report/markdown.js";
import { formatSarif } from "../../../src/report/sarif.js";
import { formatText, formatUnits } from "../../../src/report/text.js";
import {
  CHARTS,
  DEPLOYERS,
  foldersOf,
  KUSTOMIZATIONS,
  LINES,
  MARKER,
  ORDINARY,
  tracesIn,
} from "../../support/broken-secrets.js";
import { lintIn, runCli } from "../../support/cli.js";
import { useListener, withOnly } from "../../support/render.js";
import { createFolder } from "../../support/repo.js";

function everyFormat(report: Report): string {
  const text = formatText(report, { hasColour: false, width: Infinity });
  return [text, formatUnits(report), formatJson(report), formatMarkdown(report, {}), formatSarif(report)].join("\n");
}

describe.each([
  ["Helm 4 and Kustomize", { helm: "helm", kustomize: "kustomize" }, { ...DEPLOYERS, ...LINES }],
  ["Helm 3 and kubectl", { helm: "helm3", kubectl: "kubectl" }, {}],
] as const)("with %s", (_, tools, more) => {
  const cases = { ...CHARTS, ...KUSTOMIZATIONS, ...ORDINARY, ...more };
  let report: Report;
  beforeAll(async () => {
    report = await lintIn(createFolder(foldersOf(cases)), { env: withOnly(tools) });
  }, 120_000);

  test("no format shows a value", () => {
    expect(tracesIn(everyFormat(report))).toEqual([]);
  });

  test.each(Object.entries(cases))("%s still says what is wrong", (folder, { says }) => {
    const messages = report.findings.filter(({ file }) => file.startsWith(`${folder}/`)).map(({ message }) => message);
    expect(messages.join("\n")).toMatch(says);
  });
});

test("prose among a chart's values does not blank out Helm's message", async () => {
  const { files, says } = ORDINARY["nil-pointer"];
  const values = "note: Evaluating this interface at a nil pointer gives an error\nmode: interface\n";
  const { findings } = await lintIn(createFolder({ ...files, "values.yaml": values }));
  expect(findings[0].message).toMatch(says);
});

test.each([`*${MARKER}`, `!${MARKER}!x y`, `|${MARKER}`, `"a" ${MARKER}`])(
  "the configuration's value %s is not repeated",
  (value) => {
    const config = `charts:\n  - path: web\n    valueSets:\n      - values:\n          word: ${value}\n`;
    const { status, stderr } = runCli(createFolder({ ".ssa-lint.yaml": config }));
    expect([status, tracesIn(stderr)]).toEqual([2, []]);
    expect(stderr).toContain(".ssa-lint.yaml:5");
  },
);

describe("an address with credentials", () => {
  const listener = useListener();

  test.each([false, true])("is shown without them, with fetching allowed: %s", async (isAllowed) => {
    // A server may repeat what it was sent, and git prints that.
    listener.routes["/"] = ({ headers: { authorization = "" }, url = "" }, response) => {
      const login = Buffer.from(authorization.slice("Basic ".length), "base64").toString();
      response
        .writeHead(authorization ? 403 : 401, `No ${url}`, {
          "content-type": "text/plain",
          "www-authenticate": "Basic realm=x",
        })
        .end(`${login} is refused (${authorization}) at ${url}`);
    };
    const host = listener.url.slice("http://".length);
    const bases = [
      `http://me:${MARKER}@${host}/team/repo.git//base`,
      `http://${MARKER}@${host}/team/repo.git//base`,
      `http://me:a@${MARKER}@${host}/team/repo.git//base`,
      `http://me:a/${MARKER}@${host}/team/repo.git//base`,
      `http://me:${MARKER}@${host}/db.yaml`,
      `http://${host}/db.yaml?token=${MARKER}`,
    ].map((url) => `resources: ["${url}"]`);
    const charts = [`http://me:${MARKER}@${host}`, `http://${host}/?token=${MARKER}`, `oci://me:${MARKER}@${host}`].map(
      (url) => `helmCharts: [{name: db, version: 1.0.0, repo: "${url}"}]`,
    );
    const files = Object.fromEntries([...bases, ...charts].map((text, index) => [`${index}/kustomization.yaml`, text]));
    const report = await lintIn(createFolder(files), { allowRemote: isAllowed ? [listener.url, `oci://${host}`] : [] });
    expect(tracesIn(everyFormat(report))).toEqual([]);
    expect(report.findings.length).toBeGreaterThan(isAllowed ? 7 : 1);
    expect(listener.requests.length > 0).toBe(isAllowed);
  });
});
