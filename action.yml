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
  fail-on:
    description: What fails the step. error (default), warning or never.
  config:
    description: The configuration file. .ssa-lint.yaml by default.
  config-from:
    description: Whose configuration counts. head (default) or base; always base on pull_request_target.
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
