name: CI
on:
  push:
    branches: [main]
  pull_request:
  merge_group:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # The tests and `npm run lint` install the programs that they need with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # act runs in a network namespace, which Ubuntu otherwise lets only root set up.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
  # What the tests cannot reach: a real kind node, and the official downloads.
  dry-run:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        target: [kind, local]
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # The runner has kind and Docker, and no control plane.
      - name: The server confirms both conflicts in the examples
        run: |
          node dist/cli.js examples --dry-run "$TARGET" --fail-on never --format json > "$RUNNER_TEMP/report.json"
          jq --exit-status '[.findings[] | select(.evidence == "server") | .rule]
            | contains(["aggregated-clusterrole-rules", "autoscaled-replicas"])' "$RUNNER_TEMP/report.json"
      - name: Nothing is left
        run: |
          test -z "$(kind get clusters)"
          test -z "$(pgrep 'etcd|kube-')"
          test -z "$(find /tmp -maxdepth 1 -name 'ssa-lint-*')"
