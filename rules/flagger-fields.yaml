id: flagger-fields
summary: A manifest sets a field that Flagger writes on a Canary's Service, DaemonSet or ScaledObject.
description: >
  Flagger owns the Services that are named after a Canary, and points them at its primary. It stops a DaemonSet by
  adding to its `nodeSelector`, which is atomic, and pauses a ScaledObject by annotation.
severity: error
evidence:
  - https://github.com/fluxcd/flagger/blob/main/pkg/router/kubernetes_default.go
  - https://github.com/fluxcd/flagger/tree/main/pkg/canary

claims:
  - target: Service
    source:
      kinds: Canary.flagger.app
      when: source.spec.targetRef.kind != "Service"
      refersTo: '["", "-primary", "-canary"].map(suffix, {"name": source.spec.?service.?name.orValue(source.spec.targetRef.name) + suffix})'
      at: .spec.service
    field: .spec.selector
    unless: >
      size(value) == 1 &&
      value.all(name, value[name] == source.spec.targetRef.name + (object.metadata.name.endsWith("-canary") ? "" : "-primary"))
    manager: flagger
    says: Flagger manages ${title} for ${sourceTitle}, and sets its selector and ports.
    harm: Traffic then goes to the canary, which has no pods between analyses.
  - target: DaemonSet.apps
    source:
      kinds: Canary.flagger.app
      refersTo: source.spec.targetRef
      at: .spec.targetRef
    field: .spec.template.spec.nodeSelector
    patchMerges: "true"
    writes: '{"flagger.app/scale-to-zero": "true"}'
    manager: flagger
    says: Flagger stops ${title} between analyses by adding a key to its node selector, and so takes all of it.
  - target: ScaledObject.keda.sh
    source:
      kinds: Canary.flagger.app
      refersTo: source.spec.autoscalerRef
      at: .spec.autoscalerRef
    field: .metadata.annotations["autoscaling.keda.sh/paused-replicas"]
    onlyIfSet: true
    manager: flagger
    says: Flagger pauses and resumes ${title} through this annotation.

advice: >
  ${object.kind == "Service" ? "Describe the Service under `service` in the Canary, and stop deploying it. Make sure that your deployer does not then prune it." :
  object.kind == "DaemonSet" ? "Choose the nodes with `affinity.nodeAffinity` in place of `nodeSelector`." : "Delete the annotation."}

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {selector: {app: web}, ports: [{port: 80}]}
        ---
        apiVersion: flagger.app/v1beta1
        kind: Canary
        metadata: {name: web}
        spec:
          targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          service: {port: 80}
    - manifests: |
        apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              nodeSelector: {pool: edge}
              containers:
                - {name: main, image: example.com/web:1}
        ---
        apiVersion: flagger.app/v1beta1
        kind: Canary
        metadata: {name: web}
        spec:
          targetRef: {apiVersion: apps/v1, kind: DaemonSet, name: web}
          service: {port: 80}
  right:
    - about: Other names are not Flagger's.
      manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web-admin}
        spec: {selector: {app: web}, ports: [{port: 80}]}
        ---
        apiVersion: flagger.app/v1beta1
        kind: Canary
        metadata: {name: web}
        spec:
          targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          service: {port: 80}
