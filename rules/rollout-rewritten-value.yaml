id: rollout-rewritten-value
summary: A Rollout has a value that its controller writes back in another form.
description: >
  The Argo Rollouts controller reads a Rollout into Go types and can write it back in a normalised form: `1000m` becomes
  `1`, and a probe's `initialDelaySeconds: 0` is dropped. A Rollout's list of containers is atomic, so the controller
  then owns the whole list. Whether this happens depends on the controller's version.
severity: warning
severityOnReset: notice
evidence:
  - https://github.com/argoproj/argo-rollouts/issues/3281
  - https://github.com/argoproj/argo-rollouts/pull/4505

claims:
  - &rewriting
    target: Rollout.argoproj.io
    field: .spec.template.spec.containers[*].resources[*].cpu
    when: value.matches("^[0-9]+000m$")
    onlyIfSet: true
    writes: string(int(quantity(value)))
    manager: rollouts-controller
    says: The Argo Rollouts controller can write this value of ${title} back differently, and then owns the whole list of containers.
    advice: Write it as `"${int(quantity(value))}"`, in quotes.
  - <<: *rewriting
    field:
      - .spec.template.spec.containers[*].livenessProbe.initialDelaySeconds
      - .spec.template.spec.containers[*].readinessProbe.initialDelaySeconds
      - .spec.template.spec.containers[*].startupProbe.initialDelaySeconds
    when: value == 0
    writes: null
    advice: null

advice: Delete the line. Zero is the default.
fix: {}

examples:
  wrong:
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: rollouts.argoproj.io}
          spec:
            group: argoproj.io
            names: {kind: Rollout, plural: rollouts}
            scope: Namespaced
            versions:
              - name: v1alpha1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          template:
            spec:
              containers:
                - name: main
                  image: example.com/web:1
                  resources: {requests: {cpu: 1000m}}
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: rollouts.argoproj.io}
          spec:
            group: argoproj.io
            names: {kind: Rollout, plural: rollouts}
            scope: Namespaced
            versions:
              - name: v1alpha1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          template:
            spec:
              containers:
                - name: main
                  image: example.com/web:1
                  readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 0}
  right:
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: rollouts.argoproj.io}
          spec:
            group: argoproj.io
            names: {kind: Rollout, plural: rollouts}
            scope: Namespaced
            versions:
              - name: v1alpha1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          template:
            spec:
              containers:
                - name: main
                  image: example.com/web:1
                  resources: {requests: {cpu: "1"}}
