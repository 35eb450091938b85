name: ssa-lint
description: Finds the fields in Kubernetes manifests that will fight the cluster, on the line that causes it.
branding:
  icon: git-merge
  color: blue

# Defaults live in the code: one given here would override the configuration file.
inputs:
  paths:
    description: Files, folders or globs to report on, one a line. The whole repository by default.
  exclude:
    description: Globs not to read, one a line. They add to those of the configuration file.
  applier:
    description: >-
      How the manifests are deployed: kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa, kubectl-client, argocd,
      helm3, kapp, replace, update or create. Detected when not given.
  field-manager:
    description: The field manager that deploys them. The applier's own by default.
  allow-remote:
    description: URL prefixes that rendering may fetch remote bases and charts from, one a line; * for any. None by default.
  platform:
    description: aks, eks, gke or openshift. Turns on the rules for that platform's own controllers.
  snapshot:
    description: A file from `ssa-lint snapshot`, or from `kubectl get --show-managed-fields`, to predict conflicts from.
  fail-on:
    description: What fails the step. error (default), warning or never.
  config:
    description: The configuration file. .ssa-lint.yaml by default.
  config-from:
    description: Whose configuration counts. head (default) or base; always base on pull_request_target.
  dry-run:
    description: >-
      The API server to ask. off (default), kind, local (a control plane without Docker) or cluster (your own, which is
      never written to).
  crds:
    description: Files or folders with CRDs that the repository lacks, one a line.
  kubernetes-version:
    description: For kind and local, such as "1.34.3".
  kind-image:
    description: For kind, the node image.
  kubeconfig:
    description: For cluster, the path of a kubeconfig. kubectl's own by default.
  context:
    description: For cluster, the kubeconfig's context. Its current one by default.
  cluster-on-forks:
    description: Whether a pull request from a fork may be dry-run on your cluster. true or false (default).
  timeout:
    description: The seconds that checking may take. 600 by default.
  review:
    description: 'Whether to comment on a pull request. true (default) or false. Needs "pull-requests: write".'
  check:
    description: 'Whether to post a check run. true (default) or false. Needs "checks: write".'
  check-name:
    description: The name of the check run. ssa-lint by default; give each job of a matrix its own.
  resolve-threads:
    description: 'Whether to resolve the thread of a fixed finding. true or false (default). Needs "contents: write".'
  sarif-file:
    description: Where to write a SARIF report. None by default.
  token:
    description: The token for GitHub.
    default: ${{ github.token }}

outputs:
  errors:
    description: The number of errors in the report.
  warnings:
    description: The number of warnings in the report.
  passed:
    description: Whether the gate passed, true or false.
  report:
    description: The path of the JSON report.

runs:
  using: node24
  main: dist/action.js
  post: dist/post.js
  post-if: always()
