id: undeclared-field
summary: A manifest has a field that its kind does not have.
description: >
  Server-side apply refuses a field that is not in the kind's schema, whereas older tools silently dropped it. Your
  cluster may have a newer schema than the one ssa-lint knows, so the finding is an error only if the field is clearly
  misspelt or misplaced. A Flux Kustomization drops such a field from most built-in kinds, which is a warning.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/api-concepts/#field-validation
  - https://github.com/fluxcd/pkg/blob/main/ssa/normalize/normalize.go

messages:
  default: ${field} of ${title} is not a field of ${schema}, so every ${deploy} fails. ${hint}
  newer: ${field} of ${title} is not a field of ${schema}. Unless your cluster has a newer schema, every ${deploy} fails.
  dropped: ${field} of ${title} is not a field of ${schema}, so it has no effect, and server-side apply would refuse it. ${hint}
  removed: ${field} of ${title} is not a field of ${schema}, so ${applier} drops it before applying, and it has no effect. ${hint}
  removedUnlessNewer: ${field} of ${title} is not a field of ${schema}. Unless ${applier} is built for a newer Kubernetes that has the field, it drops it before applying.

advice: Correct it, move it or delete it. Mind that a corrected field takes effect for the first time.

examples:
  wrong:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - name: main
                  image: example.com/web:1
                  imagePullSecrets: [{name: registry}]
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - name: main
                  image: example.com/web:1
                  imagePullPolcy: Always
  right:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - name: main
                  image: example.com/web:1
                  imagePullPolicy: Always
