// What becomes of a swapped volume source or probe handler in an upgrade by Helm 4.
import { expect, test } from "@jest/globals";
import { lintIn } from "../../support/cli.js";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { helm3 } from "../../support/handover.js";
import { chartYaml, under } from "../../support/render.js";
import { createChange, createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });
let releases = 0;

const chart = (source, handler) => ({
  "Chart.yaml": chartYaml(),
  "templates/web.yaml": `
apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ .Release.Name }}"}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      volumes: [{name: data${source}}]
      containers: [{name: main, image: web, livenessProbe: {${handler}: {port: 80}}}]
`,
});

test.each([
  ["Helm 4", ", configMap: {name: a}", false],
  ["Helm 3", ", configMap: {name: a}", false],
  ["Helm 4", "", true],
])("a release by %s with the source %j", async (installer, source, isRefused) => {
  const [before, after] = [chart(source, "httpGet"), chart(", secret: {secretName: a}", "tcpSocket")];
  const folder = createFolder({ ...under("old", before), ...under("new", after) });
  const name = `web-${++releases}`;
  await shell(server, folder, `${installer === "Helm 3" ? helm3() : "helm"} install ${name} old`);
  const upgrade = await shell(server, folder, `helm upgrade ${name} new --server-side=true 2>&1 || true`);
  expect(upgrade).toMatch(isRefused ? /may not specify more than 1 volume type/ : /STATUS: deployed/);
  const { findings } = await lintIn(createChange(before, after), { base: "main" });
  expect(findings).toMatchObject(isRefused ? [{ rule: "swapped-source", severity: "error" }] : []);
});
