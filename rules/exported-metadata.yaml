id: exported-metadata
summary: A manifest that was saved from a cluster still has `managedFields`, `resourceVersion` or `uid`.
description: >
  The API server sets these fields, and they break a later deploy. A server-side apply must not send `managedFields`,
  even empty. A `resourceVersion` is stale after the next write, and a `uid` matches only one object in one cluster.
  Other exported fields, such as `creationTimestamp` and `status`, are harmless.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/

faults:
  - field: .metadata.managedFields
    under: [kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa]
    says: ${title} has `managedFields`, which ${applier} may not send. Every ${deploy} fails.
  - field: .metadata.resourceVersion
    when: value != "" && !isPlaceholder(value)
    under: [kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa, kubectl-client, argocd, helm3, replace]
    says: ${title} has a `resourceVersion`, which is stale as soon as the object is written. From then on every ${deploy} fails.
  - field: .metadata.uid
    when: value != "" && !isPlaceholder(value)
    under: [kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa, kubectl-client, argocd, helm3, replace, update]
    says: ${title} has a `uid`, so the ${deploy} fails wherever the object is new or has been recreated.

snippets:
  ifDeleted: Otherwise the server refuses the upgrade, as this kind cannot be updated without a version.
advice: Delete the field.
fix: {}

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
          managedFields: []
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
          resourceVersion: "48213"
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
          uid: 3f6c1d1e-52b1-4c0b-9f43-0d4f4a6f1a11
    - about: This kind also refuses the client-side patch that takes the version away.
      manifests: |
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata:
          name: web
          resourceVersion: "48213"
        spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}
  right:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
          creationTimestamp: null
          resourceVersion: ""
