id: not-checked
summary: Something was not checked, and why.
description: >
  What could not be checked is reported, so that it does not pass for clean. A notice never fails the gate.
severity: notice

messages:
  template: This file holds template syntax and does not parse as it stands, so it was not checked.
  dryRun: ${what} could not be tried on ${server}, as ${reason}.

snippets:
  dryRun: The rules were still applied. To try custom resources whose CRD is not in the repository, name it with `--crds`.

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
