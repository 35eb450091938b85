id: rollout-workload-replicas
summary: A Deployment sets replicas although its Rollout scales it down.
description: >
  With `scaleDown: onsuccess` or `progressively`, a Rollout takes over from the Deployment in its `workloadRef` and
  scales that Deployment to zero. It does so only once. If a later deploy overwrites the count, the old pods come back
  and stay.
severity: error
evidence:
  - https://github.com/argoproj/argo-rollouts/blob/master/rollout/scale_utils.go

claims:
  - target: Deployment.apps
    source:
      kinds: Rollout.argoproj.io
      when: source.spec.workloadRef.scaleDown in ["onsuccess", "progressively"]
      refersTo: source.spec.workloadRef
      at: .spec.workloadRef
    field: .spec.replicas
    default: 1
    unless: value == 0
    writes: "0"
    manager: rollouts-controller
    says: ${sourceTitle} scales ${title} down to zero as it takes over.
    harm: The Rollout does not scale it down a second time, so the old pods stay.

snippets:
  scaleToZero: >
    Once the Rollout has taken over and is healthy in every cluster, set `replicas: 0`. Before that, zero would stop the only
    pods. Do not delete the field, which can bring one pod back.

advice: ${snippets.scaleToZero}
adviceFor:
  helm-release: ${snippets.scaleToZero}

examples:
  wrong:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web, scaleDown: onsuccess}
  right:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 0
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web, scaleDown: onsuccess}
    - about: Without `scaleDown`, the Deployment is left alone.
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
