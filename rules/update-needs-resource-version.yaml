id: update-needs-resource-version
summary: A plain update of this kind is refused without a `resourceVersion`.
description: >
  Some kinds accept a PUT that carries no `metadata.resourceVersion`. The others, and all custom resources, answer
  "must be specified for an update". The list of kinds comes from probing an API server.
severity: error
evidence:
  - https://github.com/kubernetes/apiserver/blob/master/pkg/registry/generic/registry/store.go

messages:
  default: >
    The API server refuses a plain update of ${title}: this kind needs the live object's `metadata.resourceVersion`, and
    the manifest has none. Every ${deploy} fails.

advice: >
  Use server-side apply, which needs no version, or read the live object and copy its `resourceVersion` just before the
  update, which then overwrites what others have written. Do not commit a version: it is stale after the next write.

examples:
  wrong:
    - applier: update
      before: |
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec:
          minAvailable: 1
          selector: {matchLabels: {app: web}}
      manifests: |
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec:
          minAvailable: 2
          selector: {matchLabels: {app: web}}
  right:
    - about: A ConfigMap accepts an unconditional update.
      applier: update
      before: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast}
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: safe}
    - applier: replace
      before: |
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec:
          minAvailable: 1
          selector: {matchLabels: {app: web}}
      manifests: |
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec:
          minAvailable: 2
          selector: {matchLabels: {app: web}}
