id: update-cannot-create
summary: The change adds an object that a plain update cannot create.
description: >
  A PUT creates a missing object only for a few kinds, such as Services and RBAC roles. For the others, and for all
  custom resources, it answers NotFound. The list of kinds comes from probing an API server.
severity: error
evidence:
  - https://github.com/kubernetes/apiserver/blob/master/pkg/registry/generic/registry/store.go

messages:
  default: This change adds ${title}, and a plain update cannot create this kind. The ${deploy} fails with NotFound.

advice: Use server-side apply, which creates what is missing, or create the object once before the first update.

examples:
  wrong:
    - applier: update
      before: |
        # nothing yet
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast}
  right:
    - about: An update creates a missing Service.
      applier: update
      before: |
        # nothing yet
      manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {ports: [{port: 80}]}
