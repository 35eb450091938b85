id: object-declared-twice
summary: One object is declared twice, differently.
description: >
  If one object has two different declarations, both are applied and the last one wins, or two deployers keep undoing
  each other. Copies in different folders, or in files that are named after different environments, are taken to be for
  different clusters and are not reported. Plain files that look like alternatives, such as samples, get a single notice
  for all of them.
severity: warning
evidence:
  - https://github.com/fluxcd/kustomize-controller/issues/732

messages:
  default: ${title} is declared twice, with different content. If both are deployed, each overwrites the other.
  alternatives: ${title} has ${times} declarations, in files that seem to be alternatives. Deploy only one of them.

advice: >
  Keep one, or rename one. If they are alternatives, put them in folders of their own. If two deployers have it, first
  turn off pruning for it in the one that gives it up, which would otherwise delete the live object.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: safe}
  right:
    - path: staging/config.yaml
      with:
        prod/config.yaml: |
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: web}
          data: {mode: safe}
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast}
