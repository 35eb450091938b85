id: autoscaled-replicas
summary: A workload sets the replica count that an autoscaler manages.
description: >
  A HorizontalPodAutoscaler takes over `spec.replicas` the first time that it changes the count. From then on a
  server-side apply of the manifest fails with a conflict, and any other applier scales the workload back to the
  manifest's count, whatever the load. A count that the autoscaler could never change is not reported, as when it equals
  both `minReplicas` and `maxReplicas`.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#transferring-ownership

claims:
  - source:
      kinds: [HorizontalPodAutoscaler.autoscaling]
      refersTo: source.spec.scaleTargetRef
      at: .spec.scaleTargetRef
    field: .spec.replicas
    default: 1
    manager: kube-controller-manager
    subresource: scale
    variables:
      min: "source.spec.?minReplicas.orValue(null) == null ? 1.0 : source.spec.minReplicas"
      max: source.spec.maxReplicas
      neverUp: value == variables.max || source.spec.behavior.scaleUp.selectPolicy == "Disabled"
      neverDown: value == variables.min || source.spec.behavior.scaleDown.selectPolicy == "Disabled"
    # A count of zero switches the autoscaler off.
    unless: >
      (value == 0 && variables.min != 0) ||
      (variables.neverUp == true && variables.neverDown == true && variables.min <= value && value <= variables.max)
    writes: >
      value < variables.min ? variables.min : value < variables.max ? value + 1.0 :
      value > variables.max ? variables.max : variables.min
    says: ${sourceTitle} sets the replica count of ${title}.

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
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: web}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          minReplicas: 4
          maxReplicas: 10
    - applier: kubectl-client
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
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: web}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          minReplicas: 4
          maxReplicas: 10
    - about: The count is in range today, and conflicts after the first scaling.
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 4
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: web}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          minReplicas: 4
          maxReplicas: 10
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
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: web}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          minReplicas: 4
          maxReplicas: 10
    - about: The count equals both bounds, so the autoscaler can never change it.
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 3
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: web}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          minReplicas: 3
          maxReplicas: 3
    - about: An autoscaler does not scale a workload that has zero replicas.
      manifests: |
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
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: web}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          minReplicas: 4
          maxReplicas: 10
