name: ssa-lint
description: Finds ownership conflicts, objects that the API server refuses, and data that a merge deletes in Kubernetes manifests.
branding:
  icon: git-merge
  color: blue

# Defaults live in the code: one given here would override the configuration file.
inputs:
  paths:
    description: Files, folders or globs to report on, one per line. The whole repository by default.
  exclude:
    description: Globs of files not to read, one per line. They add to `exclude` in the configuration file.
  applier:
    description: >-
      How the manifests are deployed: kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa, kubectl-client, argocd,
      helm3, kapp, replace, update or create. Detected when not given.
  field-manager:
    description: The field manager that deploys them. By default, the name that the applier uses.
  allow-remote:
    description: >
      Where rendering may fetch remote charts and bases from, one entry per line. base allows the repositories that the
      base branch already uses, a URL allows the addresses under it, and * allows any. Nothing is fetched by default.
  platform:
    description: aks, eks, gke or openshift. Turns on the rules for that platform's own controllers.
  snapshot:
    description: A file from `ssa-lint snapshot`, or from `kubectl get --show-managed-fields`, to predict conflicts from.
  fail-on:
    description: The lowest severity at which a new finding fails the step. One of error (default), warning or never.
  fail-on-unchecked:
    description: Whether a file that could not be checked in full fails the step. true or false (default).
  accept:
    description: >-
      The breaks that the change intends, one per line, as RULE or RULE:Kind/name. Only findings about the change can be
      accepted. They stay in the report, and do not fail the step.
  accept-label:
    description: The pull request's label that accepts every finding about the change. ssa-lint:accept by default.
  config:
    description: The configuration file. .ssa-lint.yaml by default.
  config-from:
    description: The revision to read the configuration from, head (default) or base. Always base on pull_request_target.
  dry-run:
    description: >-
      Where to dry-run the manifests. One of off (default), kind, local (a control plane without Docker) or cluster (your
      own, which is never written to).
  crds:
    description: Files or folders with CRDs that the repository lacks, one per line. A dry run needs them for custom resources.
  kubernetes-version:
    description: >-
      Your cluster's Kubernetes version, in quotes, such as "1.34.3". It decides which API versions count as removed, what
      charts see in .Capabilities, and what a dry run on kind or local starts. By default, that of the bundled schemas.
  kind-image:
    description: The node image for a dry run on kind.
  kubeconfig:
    description: The path of the kubeconfig for a dry run on your cluster. By default, the one that kubectl uses.
  context:
    description: The kubeconfig's context for a dry run on your cluster. By default, the current context.
  cluster-on-forks:
    description: Whether a pull request from a fork may be dry-run on your cluster. true or false (default).
  timeout:
    description: >-
      The time limit for checking, in seconds. 600 by default. The step then fails, and reports the findings so far. A fetch
      of the history is stopped after this long without progress.
  cache:
    description: Whether to reuse the output of Helm and Kustomize from the runner's cache folder. true (default) or false.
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
    description: The GitHub token that fetches the history and posts the review and the check run.
    default: ${{ github.token }}

outputs:
  errors:
    description: The number of errors in the report.
  warnings:
    description: The number of warnings in the report.
  passed:
    description: true if the check ran and did not fail under fail-on or fail-on-unchecked, and otherwise false.
  verdict:
    description: passed, failed, or incomplete if nothing failed but a file could not be checked in full.
  report:
    description: The path of the JSON report.

runs:
  using: node24
  main: dist/action.js
  post: dist/post.js
  post-if: always()
