id: not-checked
summary: Something could not be checked, and the finding says why.
description: >
  ssa-lint reports what it could not check, so that a run with no findings is not mistaken for a complete check. These
  findings are notices, which never fail the run.
severity: notice

messages:
  template: This file holds template syntax and does not parse as it stands, so it was not checked.
  malformed: This object ${reason}, so it was not checked.
  dryRun: ${what} could not be tried on ${server}, as ${reason}.
  unlisted: No kustomization lists this file, so it is not deployed, and was not checked.
  defaults: "${unit} does not render, which may be on purpose: ${quotedReason}. Its other values were checked."
  otherVersion: "The dependency ${reason}."
  upgrade: "The chart's next upgrade was not checked, because ${reason}."
  remoteChart: "Fetching ${reasons} is not allowed, so ${isChange ? 'what this change does to the release' : 'what is deployed from there'} was not checked."
  plugin: Kustomize plugins are never run, so ${units} was built without ${reasons}.
  elsewhere: "${isChange ? 'This change' : 'This'} was not checked: ${reason}."
  command: "Part of this deploy could not be checked: ${reason}."
  unresolved: "Part of this could not be checked: ${reason}."

snippets:
  snapshot: The rules were still applied. The export needs the right to `list` each kind, and a manifest must name the namespace that it is deployed to.
  malformed: Give each object a document of its own, with `apiVersion`, `kind` and `metadata.name`. If the file is not deployed as it is, add it to `exclude`.
  unlisted: If it is meant to be deployed, add it to `resources`.
  defaults: To check more combinations, add a `ci/*-values.yaml` file to the chart, or a value set to `.ssa-lint.yaml`.
  otherVersion: To check the version that is asked for, pass `--allow-remote`, or put that version into the chart's `charts/` folder.
  upgrade: The template may need what only a cluster has, such as a `status` or a Secret that you create. To try it, install the chart in a cluster and upgrade it there.
  plugin: To check what a plugin makes, build it yourself and pipe the output to `ssa-lint -`.
  elsewhere: To check it, render it yourself and pipe the output to `ssa-lint -`.
  command: To check it, pipe what it deploys to `ssa-lint -`. If this file deploys nothing that matters, add it to `exclude`.
  unresolved: To check it, render it yourself and pipe the output to `ssa-lint -`.
  dryRun: The rules were still applied.
  nameCrd: The rules were still applied. To try custom resources whose CRD is not in the repository, name it with `--crds`.

advice: To check it, pipe the rendered output to `ssa-lint -`.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: {{ app_name }}
  right:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast}
