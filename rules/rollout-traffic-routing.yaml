id: rollout-traffic-routing
summary: A manifest sets the routes that an Argo Rollout steers.
description: >
  A Rollout writes the route weights of a VirtualService, the pod hashes in a DestinationRule's subsets, and the action
  annotation of an ALB Ingress. Istio's lists are atomic, so the controller then owns each whole list. The weights
  differ from the manifest only during a rollout, but the subsets always differ.
severity: error
evidence:
  - https://github.com/argoproj/argo-rollouts/blob/master/docs/features/traffic-management/istio.md
  - https://github.com/argoproj/argo-rollouts/blob/master/rollout/trafficrouting/istio/istio.go

claims:
  - target: VirtualService.networking.istio.io
    source:
      kinds: Rollout.argoproj.io
      refersTo: >
        cel.bind(istio, source.spec.strategy.canary.trafficRouting.istio,
          (has(istio.virtualService) ? [istio.virtualService] : istio.virtualServices).map(service,
            {"name": service.name.split(".")[0], "namespace": service.name.split(".")[?1].orValue("")}))
      at: .spec.strategy.canary.trafficRouting
    field: [.spec.http, .spec.tls, .spec.tcp]
    parts: [".spec.http[*].route[*].weight", ".spec.tls[*].route[*].weight", ".spec.tcp[*].route[*].weight"]
    onlyIfSet: true
    when: value.exists(entry, size(entry.route) > 1)
    manager: rollouts-controller
    says: ${sourceTitle} writes the weights in ${title}, and so owns the whole list.
    doubt: {says: This holds only for a deploy while a rollout is under way.}
  - target: DestinationRule.networking.istio.io
    source:
      kinds: Rollout.argoproj.io
      refersTo: '{"name": source.spec.strategy.canary.trafficRouting.istio.destinationRule.name}'
      at: .spec.strategy.canary.trafficRouting
    field: .spec.subsets
    parts: .spec.subsets[*].labels.rollouts-pod-template-hash
    manager: rollouts-controller
    says: ${sourceTitle} adds pod hashes to the subsets of ${title}, and so owns the whole list.
  - target: Ingress.networking.k8s.io
    source:
      kinds: Rollout.argoproj.io
      refersTo: >
        cel.bind(alb, source.spec.strategy.canary.trafficRouting.alb,
          (has(alb.ingress) ? [alb.ingress] : alb.ingresses).map(name, {"name": name,
            "action": alb.?annotationPrefix.orValue("alb.ingress.kubernetes.io") + "/actions." +
              (has(alb.rootService) ? alb.rootService : source.spec.strategy.canary.stableService)}))
      at: .spec.strategy.canary.trafficRouting
    field: .metadata.annotations
    keys: "[reference.action]"
    manager: rollouts-controller
    says: ${sourceTitle} writes this action of ${title}.
    advice: >
      Delete the annotation. If the Rollout has not changed it yet, the deploy removes the action from the load balancer.
      This assumes that the Rollout then writes it again, so do it when a short gap does no harm.
    fix: {safeWhen: "false"}

advice: >
  Keep the field, with weights of 100 and 0 and no hashes. Have your deployer ignore it, or apply the object only when
  it is created.

examples:
  wrong:
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: virtualservices.networking.istio.io}
          spec:
            group: networking.istio.io
            names: {kind: VirtualService, plural: virtualservices}
            scope: Namespaced
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: networking.istio.io/v1
        kind: VirtualService
        metadata: {name: web}
        spec:
          hosts: [web]
          http:
            - route:
                - {destination: {host: web-stable}, weight: 100}
                - {destination: {host: web-canary}, weight: 0}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          strategy:
            canary:
              trafficRouting:
                istio: {virtualService: {name: web}}
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: destinationrules.networking.istio.io}
          spec:
            group: networking.istio.io
            names: {kind: DestinationRule, plural: destinationrules}
            scope: Namespaced
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: networking.istio.io/v1
        kind: DestinationRule
        metadata: {name: web}
        spec:
          host: web
          subsets: [{name: stable, labels: {app: web}}, {name: canary, labels: {app: web}}]
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          strategy:
            canary:
              trafficRouting:
                istio: {destinationRule: {name: web}}
    - manifests: |
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata:
          name: web
          annotations: {alb.ingress.kubernetes.io/actions.web: "{}"}
        spec: {defaultBackend: {service: {name: web, port: {name: use-annotation}}}}
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          strategy:
            canary:
              stableService: web
              trafficRouting: {alb: {ingress: web, servicePort: 80}}
  right:
    - about: The Rollout names a different DestinationRule.
      with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: destinationrules.networking.istio.io}
          spec:
            group: networking.istio.io
            names: {kind: DestinationRule, plural: destinationrules}
            scope: Namespaced
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: networking.istio.io/v1
        kind: DestinationRule
        metadata: {name: web}
        spec:
          host: web
          subsets: [{name: stable, labels: {app: web}}, {name: canary, labels: {app: web}}]
        ---
        apiVersion: argoproj.io/v1alpha1
        kind: Rollout
        metadata: {name: web}
        spec:
          workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          strategy:
            canary:
              trafficRouting:
                istio: {destinationRule: {name: other}}
