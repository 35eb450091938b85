// A rehearsal replaces a conversion webhook's Service, and writes one field at a time. These writes are made directly.
import { rootCertificates } from "node:tls";
import { expect, test } from "@jest/globals";
import { casesIn } from "../../support/cases.js";
import { useControlPlane } from "../../support/cluster.js";
import { shell } from "../../support/dry-run.js";
import { createFolder } from "../../support/repo.js";

const server = useControlPlane({ controllers: false });

const caBundle = Buffer.from(rootCertificates[0]).toString("base64");
const conversionService = (service) => ({ conversion: { webhook: { clientConfig: { service } } } });

/** For each case, in order: the object, what its controller writes, and the server's answer to the next apply. */
const HISTORIES = [
  ["crd/secretstores.external-secrets.io", conversionService({ name: "secrets-webhook" }), /conflict.*service\.name/],
  ["crd/tasks.tekton.dev", conversionService({ path: "/resource-conversion" }), /conflict.*service\.path/],
  ["apiservice/v1.metrics.example.com", { caBundle, insecureSkipTLSVerify: false }, /may not be true if caBundle/],
];

test.each(casesIn("beyond-rehearsal.yaml").map((testCase, index) => ({ ...testCase, history: HISTORIES[index] })))(
  "$name",
  async ({ files, history: [object, spec, answer] }) => {
    const folder = createFolder({ ...files, "write.json": JSON.stringify({ spec }) });
    const apply = "kubectl apply --server-side -f all.yaml";
    const write = `kubectl patch ${object} --type=merge --field-manager=controller --patch-file=write.json`;
    await shell(server, folder, `${apply} && ${write}`);
    await expect(shell(server, folder, apply)).rejects.toThrow(answer);
  },
);
