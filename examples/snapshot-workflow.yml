name: ssa-lint snapshot
on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:
permissions:
  contents: write
concurrency: ssa-lint-snapshot
jobs:
  snapshot:
    runs-on: ubuntu-latest
    # Limit this environment to the default branch, so that no pull request can read its secret.
    environment: snapshot
    steps:
      - uses: actions/checkout@v7
      - uses: actions/checkout@v7
        with:
          repository: org/ssa-lint
          ref: v1
          path: .ssa-lint-tool
          sparse-checkout: dist
          persist-credentials: false
      - name: Export
        env:
          KUBECONFIG_TEXT: ${{ secrets.SNAPSHOT_KUBECONFIG }}
        run: |
          mv .ssa-lint-tool "$RUNNER_TEMP/ssa-lint"
          (umask 077 && printf '%s\n' "$KUBECONFIG_TEXT" > "$RUNNER_TEMP/kubeconfig")
          node "$RUNNER_TEMP/ssa-lint/dist/cli.js" snapshot --kubeconfig "$RUNNER_TEMP/kubeconfig"
      - name: Commit
        run: |
          git add ssa-lint.snapshot.json
          git config user.name ssa-lint
          git config user.email "41898282+github-actions[bot]@users.noreply.github.com"
          git commit -m "Update the snapshot"
          git pull --rebase
          git push
