id: strategy-switch
summary: The change turns rolling updates off, but cannot remove their defaulted settings.
description: >
  The API server fills in `rollingUpdate` with defaults when a manifest leaves it out. No manager owns that block, so a
  server-side apply cannot remove it, not even by setting it to null. When the strategy changes to `Recreate` or
  `OnDelete`, the block is still there, and the server refuses the combination.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management

faults:
  - target: Deployment.apps
    field: .spec.strategy.type
    changed: true
    default: RollingUpdate
    when: value == "Recreate" && !("rollingUpdate" in before.spec.?strategy.orValue({}))
    under: &applies [kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa]
    says: &says >
      The live ${title} has a defaulted `rollingUpdate` block, which ${applier} cannot remove and the server refuses
      beside ${code(value)}. Every ${deploy} fails.
  # A StatefulSet gets the block only if it names no strategy at all.
  - target: StatefulSet.apps
    field: .spec.updateStrategy.type
    changed: true
    when: value == "OnDelete" && previous == null && !("rollingUpdate" in before.spec.?updateStrategy.orValue({}))
    under: *applies
    says: *says
  # A client-side patch clears a Deployment's block by itself, and a StatefulSet's only when told to with null.
  - target: StatefulSet.apps
    field: .spec.updateStrategy.type
    changed: true
    when: >
      value == "OnDelete" && previous == null && !("rollingUpdate" in before.spec.?updateStrategy.orValue({})) &&
      !("rollingUpdate" in object.spec.updateStrategy)
    under: [kubectl-client, argocd, helm3]
    says: *says

advice: |
  Switch the live object just before the deploy, in each cluster, with any automatic sync paused:
  ```sh
  kubectl patch ${target.resource}${target.namespaceFlag} --type=merge -p '{${path.open}"${value}","rollingUpdate":null${path.close}}'
  ```
  `kubectl-patch` then owns the type too, so a server-side apply that switches it back must be forced once.
  Or first deploy a change that only adds `rollingUpdate: {}`, which takes ownership of the block, and then this one. That
  works only if the same applier created the object.

examples:
  wrong:
    - before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          strategy: {type: Recreate}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
    - before: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
      manifests: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: web}
        spec:
          updateStrategy: {type: OnDelete}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
  right:
    - about: The earlier manifest set `rollingUpdate`, so the apply owns the block and removes it.
      before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          strategy: {rollingUpdate: {}}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          strategy: {type: Recreate}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
