id: keda-replicas
summary: A workload sets the replica count that a KEDA ScaledObject manages.
description: >
  KEDA itself scales a ScaledObject's target to and from zero, and creates a HorizontalPodAutoscaler for all other
  scaling. Both write `spec.replicas`. KEDA also writes it while the ScaledObject is paused with the `paused-replicas`
  annotation. A ScaledJob scales no workload, so it causes no finding. Argo CD's `managedFieldsManagers` must list
  `kube-controller-manager`, and also `keda` if the count can be zero, idle, paused or below the minimum.
severity: error
evidence:
  - https://github.com/kedacore/keda/blob/main/controllers/keda/scaledobject_controller.go
  - https://github.com/kedacore/keda/blob/main/pkg/scaling/executor/scale_scaledobjects.go

claims:
  - source:
      kinds: ScaledObject.keda.sh
      refersTo: >
        {"name": source.spec.scaleTargetRef.name,
         "kind": source.spec.scaleTargetRef.?kind.orValue("Deployment"),
         "apiVersion": source.spec.scaleTargetRef.?apiVersion.orValue("apps/v1")}
      at: .spec.scaleTargetRef
    field: .spec.replicas
    subresource: scale
    default: 1
    variables:
      pausedAt: double(source.metadata.annotations["autoscaling.keda.sh/paused-replicas"])
      isFixed: >
        value == source.spec.minReplicaCount && value == source.spec.maxReplicaCount &&
        !has(source.spec.idleReplicaCount)
      minimum: source.spec.?minReplicaCount.orValue(0.0)
      # CPU and memory triggers are always active, so with those alone KEDA never scales to zero.
      canReachZero: >
        variables.minimum == 0.0 && source.spec.triggers.exists(trigger, !(trigger.type in ["cpu", "memory"]))
      kedaWrites: >
        variables.canReachZero != false || has(source.spec.idleReplicaCount) || variables.pausedAt != null ||
        value == 0.0 || value < variables.minimum
    unless: "variables.pausedAt == null ? variables.isFixed == true : value == variables.pausedAt"
    doubt:
      when: variables.pausedAt == null && source.metadata.annotations["autoscaling.keda.sh/paused"] == "true"
      says: Scaling is paused, so this starts when it is resumed.
    manager: "${variables.kedaWrites == false ? 'kube-controller-manager' : 'keda'}"
    otherManagers: kube-controller-manager
    says: KEDA's ${sourceTitle} sets the replica count of ${title}, itself or through its autoscaler.

advice: Delete `${path.name}`, but not as the first step, or the workload can drop to one pod.
adviceFor:
  helm3: Do not just delete `${path.name}`, or the workload drops to one pod.
fix:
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
        apiVersion: keda.sh/v1alpha1
        kind: ScaledObject
        metadata: {name: web}
        spec:
          scaleTargetRef: {name: web}
          triggers: [{type: cpu, metadata: {value: "60"}}]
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
        apiVersion: keda.sh/v1alpha1
        kind: ScaledObject
        metadata: {name: web}
        spec:
          scaleTargetRef: {name: web}
          triggers: [{type: cpu, metadata: {value: "60"}}]
    - about: The ScaledObject is paused at the same count that the manifest sets.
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
        apiVersion: keda.sh/v1alpha1
        kind: ScaledObject
        metadata:
          name: web
          annotations: {autoscaling.keda.sh/paused-replicas: "2"}
        spec:
          scaleTargetRef: {name: web}
          triggers: [{type: cpu, metadata: {value: "60"}}]
