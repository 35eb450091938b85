id: render-failed
summary: A chart or a kustomization cannot be rendered.
description: >
  ssa-lint cannot check what it cannot render, so it reports the failure. The finding is an error if the same chart or
  kustomization rendered before the change, and otherwise a warning. The bases of a failed kustomization, and a chart's
  other sets of values, are still checked. With a base, the rule also reports a folder, chart or values file that a
  Flux or Argo CD deployer names and that the change leaves missing. That is a warning if the deployer is new, or if it
  may read another repository or branch.
severity: warning

messages:
  failed: "${unit} ${isBroken ? 'rendered before this change, but now fails' : 'cannot be rendered'}: ${quotedReason}"
  path: "${deployer} needs the ${what} ${path}, which ${wasRemoved ? 'this change removes' : 'is not in this repository'}."
  tool: ${reasons} is not installed, so ${units} could not be rendered.

snippets:
  path: "Correct the path, or ${wasRemoved ? 'restore' : 'add'} the ${what}. Until then, nothing new is deployed from it."
  tool: Install it, or put it on PATH. `kubectl` will do in place of `kustomize`. Or render elsewhere, and pipe the output to `ssa-lint -`.

advice: >
  Correct the fault. If a chart needs values, give them in a `ci/*-values.yaml` file or under `charts` in
  `.ssa-lint.yaml`. If it is not meant to be rendered, add it to `exclude`.

examples:
  wrong:
    - path: chart/templates/config.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {host: {{ .Values.ingress.host }}}
  right:
    - path: chart/templates/config.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {host: {{ (.Values.ingress).host | default "localhost" }}}
