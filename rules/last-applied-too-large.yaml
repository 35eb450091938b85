id: last-applied-too-large
summary: An object is too large for client-side apply.
description: >
  Client-side apply stores a copy of the object in the last-applied annotation, and an object's annotations may hold 256
  KiB in total. Large CRDs and dashboards exceed that, so the API server refuses them.
severity: error
evidence:
  - https://github.com/kubernetes/apimachinery/blob/master/pkg/api/validation/objectmeta.go

faults:
  - field: .metadata.annotations
    default: {}
    under: [kubectl-client, argocd]
    variables:
      bytes: annotationBytes(object)
    when: variables.bytes > 262144.0
    says: >
      ${title} takes ${int(variables.bytes / 1024.0)} KiB in the annotation in which ${applier} records it, and the limit is
      256 KiB. Every ${deploy} fails.

advice: Apply it with `kubectl apply --server-side`.
adviceFor:
  argocd: "Annotate it with `argocd.argoproj.io/sync-options: ServerSideApply=true`."

examples:
  wrong:
    - applier: kubectl-client
      manifests: |
        apiVersion: apps/v1
        kind: ControllerRevision
        metadata: {name: large}
        revision: 1
        data:
          a: &a xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
          b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
          c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
          d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
  right:
    - manifests: |
        apiVersion: apps/v1
        kind: ControllerRevision
        metadata: {name: large}
        revision: 1
        data:
          a: &a xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
          b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
          c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
          d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
