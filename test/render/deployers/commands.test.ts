import { describe, expect, test } from "@jest/globals";
import { formatText } from "../../../src/report/text.js";
import { headlines, lintIn } from "../../support/cli.js";
import { chartIn, findingsIn, job, lintChange, lintFiles, SCALED, scaledAt } from "../../support/deployers.js";
import { autoscaler, deployment } from "../../support/manifests.js";
import { createChange, createRepo } from "../../support/repo.js";
import { appliersIn, gapsOf, MANIFESTS, running, workflow } from "../../support/steps.js";

const CHART = { ...chartIn("chart"), "values-prod.yaml": "autoscaling: true", "values-dev.yaml": "replicaCount: 1" };
const CLIENT = ["plain files: kubectl-client"];
const TEMPLATE = "chart/templates/web.yaml";

describe("which applier a command is", () => {
  test.each([
    ["kubectl apply -f k8s/", CLIENT],
    ["oc -n shop apply -R --filename=k8s/web.yaml", CLIENT],
    ["envsubst < k8s/web.yaml | sed s/a/b/ | $KUBECTL apply -f -", CLIENT],
    ["for f in k8s/*.yaml; do kubectl apply -f $f; done", CLIENT],
    ["find k8s -type f -name '*.yaml' | sort | while read -r f; do kubectl apply -f $f; done", CLIENT],
    ["for f in $(find . -maxdepth 2 -name web.yaml); do kubectl apply -f $f; done", CLIENT],
    ["find k8s -exec kubectl apply -f {} \\;", CLIENT],
    ["ls k8s/*.yaml | xargs -I {} kubectl apply -f {}", CLIENT],
    ["find k8s -not -name web.yaml | xargs -n1 kubectl apply -f", []],
    ["aws-vault exec prod -- kubectl apply -f k8s", CLIENT],
    ["kubectl create -f k8s --dry-run=client -o yaml | kubectl apply -f -", CLIENT],
    ["cp -r k8s /tmp/out\nkubectl apply -f /tmp/out", CLIENT],
    ['out="$(kustomize build app/prod || true)"\necho "$out" | kubectl apply -f -', ["app/prod: kubectl-client"]],
    ['out=$(kustomize build app/prod)\nkubectl apply -f - <<<"$out"', ["app/prod: kubectl-client"]],
    ["F=--server-side\n[ -f k8s/web.yaml ] && F=\nkubectl apply $F -f k8s", CLIENT],
    [`cp k8s/web.yaml a.yaml\n${"cat a.yaml a.yaml >a.yaml\n".repeat(40)}kubectl apply -f a.yaml`, CLIENT],
    ["helm package chart\nhelm upgrade web web-1.0.0.tgz", ["chart: helm4"]],
    ["kubectl apply --server-side -f k8s", ["plain files: kubectl-ssa"]],
    ["kubectl create -f k8s || kubectl replace -f k8s", ["plain files: create", "plain files: replace"]],
    ["kubectl apply --server-side --force-conflicts -k app/prod", ["app/prod: kubectl-ssa-force"]],
    ["cd app/prod && kustomize build | kubectl apply -f -", ["app/prod: kubectl-client"]],
    ["kubectl kustomize app/prod > out.yaml\nkubectl apply -f out.yaml", ["app/prod: kubectl-client"]],
    ["kapp deploy -a web -f <(kustomize build app/prod)", ["app/prod: kapp"]],
    ["kubectl apply -k app/$ENV", ["app/prod: kubectl-client", "app/staging: kubectl-client"]],
    [
      'if [ "$ENV" = prod ]; then flags=--server-side; else flags=; fi\nkubectl apply $flags -k app/$ENV',
      ["app/prod: kubectl-ssa", "app/staging: kubectl-client"],
    ],
    ["helm upgrade --install web ./chart", ["chart: helm4"]],
    ["helm3 upgrade web chart", ["chart: helm3"]],
    ["helm upgrade web chart --server-side false", ["chart: helm3"]],
    ["helm upgrade web chart --force-conflicts", ["chart: kubectl-ssa-force"]],
    ["HELM_VERSION=v3.19.0\nhelm upgrade web chart --force", ["chart: replace"]],
    ["helm template web chart | kubectl apply -f -", ["chart: kubectl-client"]],
    ["echo kubectl apply -f k8s\n# kubectl apply -f k8s\nhelm diff upgrade web chart", []],
  ])("%s", async (command, appliers) => {
    expect(await appliersIn({ ...MANIFESTS, ...CHART, "deploy.sh": command })).toEqual(appliers);
  });

  test.each([
    [".tool-versions", "helm 3.19.0\n"],
    ["mise.toml", '[tools]\nhelm = "3"\n'],
  ])("%s pins Helm", async (path, text) => {
    expect(await appliersIn({ ...CHART, "deploy.sh": "helm upgrade web chart", [path]: text })).toEqual([
      "chart: helm3",
    ]);
  });
});

describe("where commands are read", () => {
  const prod = ["app/prod: kubectl-client"];
  const both = [...prod, "app/staging: kubectl-client"];
  const composite =
    "inputs: {to: {default: staging}}\nruns:\n  steps:\n    - run: kubectl apply -k app/${{ inputs.to }}\n";
  test.each([
    ["a working directory", running({ run: "kubectl apply -k .", "working-directory": "app/prod" }), prod],
    [
      "a matrix",
      workflow({
        strategy: { matrix: { to: ["prod", "qa"], exclude: [{ to: "qa" }] } },
        steps: [{ run: "kubectl apply -k app/${{ matrix.to }}" }],
      }),
      prod,
    ],
    ["an earlier step's variable", running('echo "TO=prod" >> $GITHUB_ENV', "kubectl apply -k app/$TO"), prod],
    [
      "the variables of steps that may be skipped",
      running(
        { if: "a", run: "echo TO=app/prod >> $GITHUB_ENV" },
        { if: "b", run: "echo TO=app/staging >> $GITHUB_ENV" },
        "kubectl apply -k $TO",
      ),
      both,
    ],
    [
      "a step's outputs",
      running(
        { id: "pick", run: "if x; then echo to=app/prod; else echo to=app/staging; fi >> $GITHUB_OUTPUT" },
        "kubectl apply -k ${{ steps.pick.outputs.to }}",
      ),
      both,
    ],
    [
      "a checkout into a folder",
      running({ uses: "actions/checkout@v4", with: { path: "src" } }, "kubectl apply -k src/app/prod"),
      prod,
    ],
    [
      "a workflow that also tests",
      { ".github/workflows/test.yml": "jobs:\n  production:\n    steps: [{run: kubectl apply -k app/prod}]" },
      prod,
    ],
    [
      "a Makefile's conditional on the environment",
      {
        Makefile:
          "ENV ?= qa\nifeq ($(ENV),live)\nTO = prod\nelse\nTO = staging\nendif\nup:\n\tkubectl apply -k app/$(TO)",
      },
      both,
    ],
    ["make's foreach", { Makefile: "up:\n\t$(foreach to,prod staging,kubectl apply -k app/$(to);)" }, both],
    [
      "GitLab's rules",
      {
        ".gitlab-ci.yml":
          "variables: {TO: staging}\nup:\n  rules: [{if: $A, variables: {TO: prod}}, {if: $B}]\n  script: kubectl apply -k app/$TO",
      },
      both,
    ],
    [
      "GitLab's child pipeline, with a plain string of several lines",
      {
        ".gitlab-ci.yml": "web: {trigger: {include: web/jobs.yml}}",
        "web/jobs.yml": "up:\n  script:\n    - kubectl apply\n      -k app/prod",
      },
      prod,
    ],
    ["a script's arguments", { ...running("bash ci/up.sh prod"), "ci/up.sh": "kubectl apply -k app/$1" }, prod],
    [
      "make's arguments",
      { ...running("make up TO=prod"), Makefile: "TO = staging\nup:\n\tkubectl apply -k app/$(TO)" },
      prod,
    ],
    [
      "a local action",
      {
        ...running({ uses: "./.github/actions/up", with: { to: "prod" } }),
        ".github/actions/up/action.yml": composite,
      },
      prod,
    ],
    [
      "a called workflow",
      {
        ...workflow({ uses: "./.github/workflows/up.yml", with: { to: "prod" } }),
        ".github/workflows/up.yml":
          "on: {workflow_call: {inputs: {to: {}}}}\njobs:\n  up:\n    steps:\n      - run: kubectl apply -k app/${{ inputs.to }}\n",
      },
      prod,
    ],
    [
      "k8s-deploy",
      running({ uses: "Azure/k8s-deploy@v5", with: { manifests: "k8s/web.yaml\n", "server-side": true } }),
      ["plain files: kubectl-ssa"],
    ],
    [
      "k8s-bake",
      running(
        { id: "bake", uses: "azure/k8s-bake@v3", with: { renderEngine: "kustomize", kustomizationPath: "app/prod" } },
        { uses: "azure/k8s-deploy@v5", with: { manifests: "${{ steps.bake.outputs.manifestsBundle }}" } },
      ),
      prod,
    ],
    [
      "setup-helm",
      running({ uses: "azure/setup-helm@v4", with: { version: "v3.19.0" } }, "helm upgrade web chart"),
      ["chart: helm3"],
    ],
    [
      "GitLab's includes, templates and references",
      {
        ".gitlab-ci.yml":
          "include: [{local: /ci/up.yml}]\nprod:\n  extends: .up\n  environment: prod\n  script:\n    - !reference [.up, script]\n",
        "ci/up.yml": ".up:\n  before_script: [cd app]\n  script: [kubectl apply -k $CI_ENVIRONMENT_NAME]\n",
      },
      prod,
    ],
    [
      "GitLab's image",
      { ".gitlab-ci.yml": "up:\n  image: alpine/helm:3.19.0\n  script: helm upgrade web chart\n" },
      ["chart: helm3"],
    ],
    ["a script that is started in its own folder", { "app/prod/up.sh": "kubectl apply -k ." }, prod],
    ["a script that is started at the root", { "scripts/up": "#!/bin/sh\nkubectl apply -k app/prod" }, prod],
    ["a script with unknown words", { "bin/up.sh": "log $A $B\nkubectl apply -k ./app/prod/." }, prod],
    ["a script with a byte order mark and CRLF", { "up.sh": "\uFEFFkubectl apply \\\r\n -k app/prod\r\n" }, prod],
  ])("%s", async (_, files, appliers) => {
    expect(await appliersIn({ ...MANIFESTS, ...CHART, ...files })).toEqual(appliers);
  });
});

describe("a command that serves a test decides nothing", () => {
  const apply = "kubectl apply -f k8s";
  test.each([
    ["a dry run", running(`${apply} --dry-run=server`)],
    ["a job with a kind cluster", running({ uses: "helm/kind-action@v1" }, apply)],
    ["a kind context", running(`${apply} --context kind-dev`)],
    ["a script that only a test runs", { ...running("k3d cluster create", "./up.sh"), "up.sh": apply }],
    ["a target that only a test needs", { Makefile: `e2e: up\nup:\n\t${apply}` }],
    ["a script among the tests", { "test/up.sh": apply }],
  ])("%s", async (_, files) => {
    const report = await lintFiles({ "k8s/web.yaml": SCALED, ...files });
    expect(report.findings).toMatchObject([{ applier: "kubectl-ssa", outcome: "conflict" }]);
    expect(report.summary.verdict).toBe("failed");
  });

  test("but a job can test first, and then log in to a real cluster", async () => {
    const files = running("kind create cluster", "kubectl replace -f k8s", "aws eks update-kubeconfig", apply);
    expect(await appliersIn({ ...MANIFESTS, ...files })).toEqual(CLIENT);
  });

  test("a published chart is still checked on its own", async () => {
    const files = { "deploy.sh": "helm3 upgrade web chart" };
    expect(await findingsIn({ ...files, ...chartIn("chart") })).toEqual([]);
    expect(await findingsIn({ ...files, ...chartIn("chart", { home: "https://example.com" }) })).toEqual([
      scaledAt(TEMPLATE, "warning"),
    ]);
    expect(await findingsIn({ ...files, ...chartIn("chart"), ...running("helm push web.tgz oci://a") })).toEqual([
      scaledAt(TEMPLATE, "warning"),
    ]);
  });

  test("so is a chart with production values that no command uses", async () => {
    const files = { ...chartIn("chart"), "chart/values-prod.yaml": "autoscaling: true" };
    expect(await findingsIn({ ...files, Makefile: "dev:\n\thelm upgrade web chart" })).toEqual([scaledAt(TEMPLATE)]);
  });
});

describe("the user's settings", () => {
  const files = { "k8s/web.yaml": SCALED, "other/web.yaml": SCALED, "deploy.sh": "kubectl apply -f k8s" };
  const appliersOf = ({ findings }) => findings.map(({ file, applier, severity }) => `${file} ${applier} ${severity}`);

  test("a command leaves the other files as they were", async () => {
    expect(appliersOf(await lintFiles(files))).toEqual([
      "k8s/web.yaml kubectl-client error",
      "other/web.yaml kubectl-ssa error",
    ]);
  });

  test.each(["applier: flux", "appliers: [{paths: [k8s], applier: flux}]"])(
    "%s wins over a command",
    async (config) => {
      expect(appliersOf(await lintFiles({ ...files, ".ssa-lint.yaml": config }))[0]).toBe("k8s/web.yaml flux error");
    },
  );

  test("a finding says what shows its applier, and the report says once what is assumed", async () => {
    const text = formatText(await lintFiles({ ...files, "third/web.yaml": SCALED }), { hasColour: false, width: 200 });
    expect(text).toContain("Applier: `kubectl-client` (`kubectl apply` in `deploy.sh:1`).");
    expect(text.match(/`kubectl-ssa` is assumed/g)).toHaveLength(1);
  });
});

describe("files that are applied one by one", () => {
  test("an autoscaler reaches a workload that another command applies, in the command's namespace", async () => {
    const files = {
      "web.yaml": deployment({ replicas: 2 }),
      "hpa.yaml": autoscaler().replace("metadata: {", "metadata: {namespace: shop, "),
    };
    expect(await findingsIn({ ...files, "deploy.sh": "kubectl apply -f web.yaml" })).toEqual([]);
    expect(await findingsIn({ ...files, "deploy.sh": "kubectl apply -n shop -f web.yaml" })).toEqual([
      scaledAt("web.yaml"),
    ]);
  });

  test("a file that no command applies may share the namespace of one that a command does", async () => {
    const files = { "web.yaml": deployment({ replicas: 2 }), "hpa.yaml": autoscaler() };
    const apply = "kubectl apply -n shop -f web.yaml";
    expect(await findingsIn({ ...files, "up.sh": apply })).toEqual([scaledAt("web.yaml")]);
    expect(await findingsIn({ ...files, "up.sh": `${apply}\nkubectl apply -n other -f hpa.yaml` })).toEqual([]);
  });

  test("an object keeps its base version when a new command names its namespace", async () => {
    const change = { "job.yaml": job("b"), "up.sh": "kubectl apply -n shop -f job.yaml" };
    const { findings } = await lintChange({ "job.yaml": job("a") }, change);
    expect(findings).toMatchObject([{ rule: "immutable-field" }]);
  });

  test.each([
    ["yq 'del(.spec.replicas)' web.yaml | kubectl apply -f -", "warning"],
    ["sed -i /replicas/d web.yaml\nkubectl apply -f web.yaml", "warning"],
    ["yq -i '.spec.template.spec.containers[0].image = \"b\"' web.yaml\nkubectl apply -f web.yaml", "error"],
  ])("a fault under %j is a %s", async (command, severity) => {
    expect(await findingsIn({ "web.yaml": SCALED, "up.sh": command })).toEqual([scaledAt("web.yaml", severity)]);
  });

  test("a reset that the new command makes a conflict is new, and the conflict is what is shown", async () => {
    const base = { "web.yaml": SCALED, "up.sh": "kubectl apply -f web.yaml" };
    const { findings } = await lintChange(base, { "up.sh": "kubectl apply --server-side -f web.yaml" });
    expect(findings).toMatchObject([{ outcome: "conflict", isNew: true }]);
    const both = await lintFiles({ ...base, "z.sh": "kubectl apply --server-side -f web.yaml" });
    expect(both.findings).toMatchObject([{ outcome: "conflict" }]);
  });

  test("a change of the command alone has them checked again", async () => {
    const twice = deployment().replace("image:", "env: [{name: A}, {name: A}], image:");
    const base = { "k8s/web.yaml": twice, "deploy.sh": "kubectl apply -f k8s" };
    const report = await lintChange(base, { "deploy.sh": "kubectl apply --server-side -f k8s" });
    expect(report.findings).toMatchObject([{ rule: "repeated-list-key", severity: "error", isNew: true }]);
    expect(report.coverage).toEqual([{ file: "deploy.sh", status: "checked" }]);
  });

  test.each([
    ["kubectl apply -f job.yaml", "failed"],
    ["kubectl delete -f job.yaml\nkubectl apply -f job.yaml", "passed"],
    ["kubectl replace --force -f job.yaml", "passed"],
    ["if kubectl get job migrate; then kubectl delete job/migrate; fi\nkubectl apply -f job.yaml", "passed"],
    ["kubectl delete job other\nkubectl apply -f job.yaml", "failed"],
    ["case $1 in down) kubectl delete -f job.yaml;; up) kubectl apply -f job.yaml;; esac", "failed"],
  ])("a Job with a new image under %j has %s", async (command, verdict) => {
    const { summary } = await lintChange({ "job.yaml": job("a"), "deploy.sh": command }, { "job.yaml": job("b") });
    expect(summary.verdict).toBe(verdict);
  });

  test.each([
    ["", "orphan"],
    ["--prune -l app=web", "delete"],
  ])("a deleted file under %j is planned as %s", async (flags, action) => {
    const base = { "k8s/a.yaml": job("a"), "k8s/b.yaml": deployment(), "deploy.sh": `kubectl apply -f k8s ${flags}` };
    expect((await lintChange(base, { "k8s/a.yaml": null })).plan).toMatchObject([{ action }]);
  });
});

describe("Helm's values", () => {
  const [found, doubted] = [[scaledAt(TEMPLATE)], [scaledAt(TEMPLATE, "warning")]];
  test.each([
    ["-f values-dev.yaml", [], []],
    ["-f values-dev.yaml,values-prod.yaml", found, []],
    ["-f values-$ENV.yaml", found, []],
    ["--set autoscaling=false -f values-prod.yaml", [], []],
    ["--set 'a={1,2},autoscaling=true'", found, []],
    ["--set-json '{\"autoscaling\": true}'", found, []],
    ["-f <(envsubst < values-prod.yaml) --set image.tag=$SHA", found, []],
    ["-f https://me:hunter2@example.com/v.yaml", doubted, ["deploy.sh:1 partial"]],
    ["\\\n --set autoscaling=$ON", doubted, ["deploy.sh:2 partial"]],
    ["-f values-prod.yaml -f secrets.yaml", doubted, ["deploy.sh:1 partial"]],
  ])("%s", async (flags, findings, gaps) => {
    const report = await lintFiles({ ...CHART, "deploy.sh": `helm upgrade web chart ${flags}` });
    expect([headlines(report), gapsOf(report)]).toEqual([findings, gaps]);
    expect(JSON.stringify(report.coverage)).not.toContain("hunter2");
  });

  test("a chart that refuses a placeholder is checked without it", async () => {
    const files = { ...CHART, "chart/templates/check.yaml": '{{ $_ := semver (.Values.version | default "1.0.0") }}' };
    const command = "helm upgrade web chart -f values-prod.yaml --set version=$V";
    expect(await findingsIn({ ...files, "deploy.sh": command })).toEqual(doubted);
  });

  test("a values file that is renamed under a command is reported", async () => {
    const base = {
      ...chartIn("chart"),
      "a.yaml": "autoscaling: false",
      "deploy.sh": "helm upgrade web chart -f a.yaml",
    };
    const report = await lintChange(base, { "a.yaml": null, "b.yaml": base["a.yaml"] });
    expect(headlines(report)).toContain("deploy.sh:1 warning render-failed");
    expect(gapsOf(report)).toContain("deploy.sh:1 partial");
  });

  test("the advice under Helm 3's `--force` is for Helm", async () => {
    const { findings } = await lintFiles({
      ...CHART,
      "deploy.sh": "helm3 upgrade web chart -f values-prod.yaml --force",
    });
    expect(findings).toMatchObject([{ applier: "replace", help: expect.stringMatching(/^Stop forcing the upgrade/) }]);
  });

  test("a new `--set` is checked against the release as it was", async () => {
    const base = { ...CHART, "deploy.sh": "helm upgrade web chart" };
    const report = await lintChange(base, { "deploy.sh": "\nhelm upgrade web chart --set autoscaling=true" });
    expect(headlines(report)).toEqual(found);
    expect(report.plan).toMatchObject([{ action: "create", object: { kind: "HorizontalPodAutoscaler" } }]);
  });

  test("new values for a remote chart are not passed in silence", async () => {
    const command = "helm repo add shop https://charts.example.com\nhelm upgrade web shop/web -f values-dev.yaml";
    const base = { "values-dev.yaml": "a: 1", "deploy.sh": command };
    expect(gapsOf(await lintChange(base, { "values-dev.yaml": "a: 2" }))).toEqual(["values-dev.yaml unchecked"]);
    expect(gapsOf(await lintChange(base, { "deploy.sh": `echo\n${command}` }))).toEqual([]);
  });
});

describe("what only running a command would show", () => {
  const heredoc = (name) => `echo\nkubectl apply -f - <<EOF\nkind: ${name}\nEOF\n`;

  test("is a gap on its line, and no finding", async () => {
    const report = await lintFiles({ "deploy.sh": `${heredoc("A")}./generate | kubectl apply -f -` });
    expect([report.findings, gapsOf(report)]).toEqual([[], ["deploy.sh:2:5 partial"]]);
  });

  test("is a gap of a change only if the change touches it", async () => {
    const gapsAfter = async (text) => gapsOf(await lintChange({ "deploy.sh": heredoc("A") }, { "deploy.sh": text }));
    expect(await gapsAfter(`echo\n${heredoc("A")}`)).toEqual([]);
    expect(await gapsAfter(heredoc("B"))).toEqual(["deploy.sh:2 partial"]);
  });
});

describe("manifests that an earlier step generates", () => {
  const base = { ".gitignore": "out\n", "gen.py": "a", ...running("python gen.py", "kubectl apply -f out") };

  test("are checked where they exist, unless only prose has changed", async () => {
    const findingsAfter = async (change) =>
      headlines(await lintIn(createChange(base, change).write({ "out/web.yaml": SCALED }), { base: "main" }));
    expect(await findingsAfter({ "gen.py": "b" })).toEqual([scaledAt("out/web.yaml")]);
    expect(await findingsAfter({ "README.md": "b" })).toEqual([]);
  });

  test("leave their program unchecked where they do not", async () => {
    expect(gapsOf(await lintChange(base, { "gen.py": "b" }))).toEqual(["gen.py unchecked"]);
  });

  test("are not read through a link that leaves the repository", async () => {
    const outside = createRepo({ "web/web.yaml": SCALED });
    const repo = createRepo({ ".gitignore": "out\n", "up.sh": "kubectl apply -f out/web" });
    expect((await lintIn(repo.write({ out: { linkTo: outside.root } }))).summary.objects).toBe(0);
  });
});

test("Helm 4 in place of Helm 3 makes an old `--force` a new error, on the flag's line", async () => {
  const using = (version) =>
    running({ uses: "azure/setup-helm@v4", with: { version } }, "helm upgrade web chart \\\n  --force\n");
  const { findings } = await lintChange({ ...CHART, ...using("v3.19.0") }, using("v4.2.0"));
  expect(findings).toMatchObject([
    { rule: "refused-flags", severity: "error", isNew: true, excerpt: { text: expect.stringMatching(/^ +--force$/) } },
  ]);
});

test("a template that is YAML only once it is filled in is a gap, and no error", async () => {
  const files = { "web.tpl": `${deployment()}$MORE\n`, "up.sh": "envsubst < web.tpl | kubectl apply -f -" };
  const report = await lintFiles(files);
  expect([report.findings, gapsOf(report)]).toEqual([[], expect.arrayContaining(["up.sh:1 partial"])]);
});

test("a line that may hold a secret is not quoted", async () => {
  const { findings } = await lintFiles({ ...CHART, "up.sh": "KEY=hunter2 helm3 upgrade web chart --force-conflicts" });
  expect(findings).toMatchObject([{ rule: "refused-flags" }]);
  expect(JSON.stringify(findings)).not.toContain("hunter2");
});

test("the advice for a claim that `--prune` deletes has its step", async () => {
  const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}";
  const base = { "k8s/a.yaml": claim, "k8s/b.yaml": deployment(), "up.sh": "kubectl apply --prune --all -f k8s" };
  const { findings } = await lintChange(base, { "k8s/a.yaml": null });
  expect(findings).toMatchObject([{ rule: "data-loss", help: expect.stringContaining("take `--prune` off") }]);
});

test.each([
  ["helm version --short", ["refused-flags"]],
  ["helm version --short | grep -q v3 &&", []],
  ['[[ "$(helm version --short)" == v3* ]] &&', []],
])("`--force` after `%s` gives %j", async (start, rules) => {
  const files = { ...CHART, ".tool-versions": "helm 4.2.0", "up.sh": `${start}\nhelm upgrade web chart --force` };
  expect((await lintFiles(files)).findings.map(({ rule }) => rule)).toEqual(rules);
});

test("the scripts that are past the limit of steps are gaps", async () => {
  const loops = `${"for x in 1 2 3 4 5 6 7 8; do ".repeat(8)} :; ${"done; ".repeat(8)}\n`;
  const files = Object.fromEntries(
    Array.from("abcdefghijklm", (name) => [`${name}.sh`, `kubectl apply -f k8s\n${loops}`]),
  );
  expect(gapsOf(await lintFiles({ ...MANIFESTS, ...files }))).toContain("m.sh:1 partial");
});
