id: flagger-replicas
summary: A Deployment sets the replica count although it is a Flagger Canary's target.
description: >
  Flagger serves traffic from a copy of the Deployment, and scales the original to zero between canary analyses. It does
  so with or without an autoscaler, so a manifest that sets `replicas` conflicts with Flagger or scales the original up
  again.
severity: error
evidence:
  - https://github.com/fluxcd/flagger/tree/main/pkg/canary

claims:
  - target: Deployment.apps
    source:
      kinds: Canary.flagger.app
      refersTo: source.spec.targetRef
      at: .spec.targetRef
    field: .spec.replicas
    default: 1
    writes: "value == 0 ? 1 : 0"
    manager: flagger
    says: Flagger scales ${title}, the target of ${sourceTitle}, to zero between analyses.

advice: >
  `replicas` has to go, but Flagger copies that count to the primary. So first give the Canary an `autoscalerRef` whose
  minimum is the count that you want, or the next promotion can leave one pod. Until the Canary is initialized, this
  Deployment's own pods serve the traffic.
adviceFor:
  helm3: >
    Do not just delete `replicas`. Flagger copies that count to the primary, so first give the Canary an `autoscalerRef`
    whose minimum is the count that you want, or the next promotion can leave one pod.
fix:
  safeWhen: "false"
  notFor: [helm3]
  firstDo: replicas-handover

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
        apiVersion: flagger.app/v1beta1
        kind: Canary
        metadata: {name: web}
        spec:
          targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          service: {port: 80}
  right:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: flagger.app/v1beta1
        kind: Canary
        metadata: {name: web}
        spec:
          targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          service: {port: 80}
