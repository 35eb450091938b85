id: flagger-fields
summary: A manifest sets a field that Flagger writes on a Canary's Service, DaemonSet or ScaledObject.
description: >
  Flagger manages the Services that are named after a Canary, and sets their selectors to send traffic to its primary
  copy of the workload. It stops a DaemonSet by adding a key to its `nodeSelector`, which is atomic, so Flagger then
  owns the whole selector. It pauses a ScaledObject with an annotation.
severity: error
evidence:
  - https://github.com/fluxcd/flagger/blob/main/pkg/router/kubernetes_default.go
  - https://github.com/fluxcd/flagger/tree/main/pkg/canary

claims:
  - &service
    target: Service
    source:
      kinds: Canary.flagger.app
      when: source.spec.targetRef.kind != "Service"
      refersTo: >
        ["", "-primary", "-canary"].map(suffix,
          {"name": source.spec.?service.?name.orValue(source.spec.targetRef.name) + suffix, "suffix": suffix})
      at: .spec.service
    field: .spec.selector
    variables:
      selectsAsFlagger: >
        size(object.spec.selector) == 1 && object.spec.selector.all(label,
          !object.spec.selector[label].endsWith("-canary") &&
          object.spec.selector[label].endsWith("-primary") == (reference.suffix != "-canary"))
      wanted: source.spec.service
    unless: variables.selectsAsFlagger == true
    manager: flagger
    says: Flagger manages ${title} for ${sourceTitle}, and sets its selector and ports.
    harm: Traffic can then go to the canary, which has no pods between analyses.
  - <<: *service
    field: .spec.ports
    when: variables.wanted.port > 0
    # If the selector is already reported, a port's name or target is not reported too, as the advice is the same.
    unless: >
      value.all(port, port.port != variables.wanted.port ? variables.wanted.?portDiscovery.orValue(false) == true :
        (has(object.spec.selector) && variables.selectsAsFlagger != true) ||
        ((!has(port.name) || port.name == variables.wanted.?portName.orValue("http")) &&
         (!has(port.targetPort) || port.targetPort == variables.wanted.?targetPort.orValue(port.port))))
    onlyIfSet: true
    writes: >
      [{"name": dyn(variables.wanted.?portName.orValue("http")), "port": variables.wanted.port,
        "targetPort": variables.wanted.?targetPort.orValue(variables.wanted.port)}]
    doubt:
      when: value.all(port, port.port != variables.wanted.port)
      says: Flagger deletes a port that the Canary lacks, so the apply may pass, but the port does not stay.
    harm: null
  - target: DaemonSet.apps
    source:
      kinds: Canary.flagger.app
      refersTo: source.spec.targetRef
      at: .spec.targetRef
    field: .spec.template.spec.nodeSelector
    patchMerges: "true"
    parts: .spec.template.spec.nodeSelector["flagger.app/scale-to-zero"]
    writes: 'merged(value, {"flagger.app/scale-to-zero": "true"})'
    manager: flagger
    says: Flagger stops ${title} between analyses by adding a key to its node selector, and so owns the whole selector.
    advice: Choose the nodes with `affinity.nodeAffinity` in place of `nodeSelector`.
  - target: ScaledObject.keda.sh
    source:
      kinds: Canary.flagger.app
      refersTo: source.spec.autoscalerRef
      at: .spec.autoscalerRef
    field: .metadata.annotations["autoscaling.keda.sh/paused-replicas"]
    onlyIfSet: true
    manager: flagger
    says: Flagger pauses and resumes ${title} through this annotation.
    advice: Delete the annotation.
    fix: {}

advice: >
  Describe the Service under `service` in the Canary, and stop deploying it. First turn off pruning for it, in a deploy
  of its own, or your deployer deletes the live Service. This assumes that Flagger is running and keeps the Service.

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
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {selector: {app: web-primary}, ports: [{port: 80, targetPort: 9090}]}
        ---
        apiVersion: flagger.app/v1beta1
        kind: Canary
        metadata: {name: web}
        spec:
          targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          service: {port: 80, targetPort: 8080}
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: scaledobjects.keda.sh}
          spec:
            group: keda.sh
            names: {kind: ScaledObject, plural: scaledobjects}
            scope: Namespaced
            versions:
              - name: v1alpha1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: keda.sh/v1alpha1
        kind: ScaledObject
        metadata:
          name: web
          annotations: {autoscaling.keda.sh/paused-replicas: "0"}
        spec: {scaleTargetRef: {name: web}}
        ---
        apiVersion: flagger.app/v1beta1
        kind: Canary
        metadata: {name: web}
        spec:
          targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          autoscalerRef: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject, name: web}
  right:
    - about: Flagger does not manage a Service with another name.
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
