name: ssa-lint
on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled] # a label accepts an intended break
  merge_group:
concurrency: ssa-lint-${{ github.ref }}
permissions:
  contents: read
  pull-requests: write
  checks: write
jobs:
  manifests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: org/ssa-lint@v1
        with:
          allow-remote: base # for GitOps repositories: fetch the charts and bases that the base branch already uses
