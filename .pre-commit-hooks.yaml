# No file names are passed: a changed autoscaler or kustomization causes findings in files that the commit does not touch.
- id: ssa-lint
  name: ssa-lint
  description: Finds ownership conflicts and objects that the API server refuses, in all Kubernetes manifests.
  language: node
  entry: ssa-lint
  files: (?i)\.(ya?ml|json|tpl)$
  pass_filenames: false
- id: ssa-lint-changed
  name: ssa-lint (what the commit changes)
  description: Fails only on the findings that the commit adds or causes.
  language: node
  entry: ssa-lint
  args: [--base, HEAD]
  pass_filenames: false
  # A commit that only deletes files gives pre-commit none to match.
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
