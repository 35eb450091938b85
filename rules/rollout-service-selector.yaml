id: rollout-service-selector
summary: A Service sets the selector that an Argo Rollout steers.
description: >
  A Rollout moves traffic by adding a pod hash to the selectors of the Services that it names. A selector is atomic, so
  the controller then owns the whole selector. A client-side patch keeps the hash, but every other applier either
  conflicts or removes it. The Service needs its selector, so deleting the field is not a fix.
severity: error
evidence:
  - https://github.com/argoproj/argo-rollouts/blob/master/rollout/service.go
  - https://github.com/fluxcd/flux2/issues/5898

claims:
  - target: Service
    source:
      kinds: Rollout.argoproj.io
      refersTo: >
        [source.spec.strategy.?blueGreen.?activeService, source.spec.strategy.?blueGreen.?previewService,
         source.spec.strategy.?canary.?stableService, source.spec.strategy.?canary.?canaryService,
         source.spec.strategy.?canary.?pingPong.?pingService, source.spec.strategy.?canary.?pingPong.?pongService]
          .map(name, {"name": name.orValue("")})
      at: .spec.strategy
    field: .spec.selector
    patchMerges: '!("rollouts-pod-template-hash" in value)'
    parts: .spec.selector.rollouts-pod-template-hash
    writes: 'merged(value, {"rollouts-pod-template-hash": "5d8f"})'
    manager: rollouts-controller
    says: ${sourceTitle} adds a pod hash to the selector of ${title}, and so owns the whole selector.
    harm: Without the hash, traffic reaches every version at once.

advice: >
  Never commit the hash, and do not delete the selector. Create the Service once, or apply it client-side, which keeps
  keys that the manifest lacks.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {selector: {app: web}, ports: [{port: 80}]}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          strategy: {blueGreen: {activeService: web}}
  right:
    - applier: kubectl-client
      manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {selector: {app: web}, ports: [{port: 80}]}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          strategy: {blueGreen: {activeService: web}}
    - about: The Rollout does not name this Service.
      manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web-all}
        spec: {selector: {app: web}, ports: [{port: 80}]}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          strategy: {blueGreen: {activeService: web}}
