id: aggregated-clusterrole-rules
summary: An aggregated ClusterRole sets `rules`, which Kubernetes fills in.
description: >
  Kubernetes writes the `rules` of a ClusterRole that has an `aggregationRule`. A manifest that has a `rules` key
  competes for the field, even with `[]` or no value. The first server-side apply passes, and the next one conflicts. An
  applier that overwrites the field empties the role until the controller fills it again, and requests are denied in
  between.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/clusterroleaggregation/clusterroleaggregation_controller.go

claims:
  - target: [ClusterRole.rbac.authorization.k8s.io]
    when: object.aggregationRule != null
    mentions: [aggregationRule]
    field: .rules
    manager: clusterrole-aggregation-controller
    writes: '[{"apiGroups": ["example.com"], "resources": ["gathered"], "verbs": ["get"]}]'
    kapp: kept
    says: Kubernetes fills in the rules of ${title} from the roles that its `aggregationRule` selects.
    harm: Until the controller fills them in again, the role grants none of those permissions.

snippets:
  ifDeleted: >
    Otherwise the role grants nothing until Kubernetes has filled it in again.
advice: >
  Delete the `rules` key${value == null || size(value) == 0 ? "; even an empty one claims the field" :
  ". First move the permissions that you need into a ClusterRole of their own, with a label that the
  `aggregationRule` selects"}.
fix:
  # Rules in the manifest are in force until some role matches the selector, so only an empty list is safe to delete.
  safeWhen: value == null || size(value) == 0

examples:
  wrong:
    - manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: monitoring}
        aggregationRule:
          clusterRoleSelectors:
            - matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
        rules: []
    - about: A key with no value still sets the field.
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: monitoring}
        aggregationRule:
          clusterRoleSelectors:
            - matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
        rules:
    - applier: kubectl-ssa-force
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: monitoring}
        aggregationRule:
          clusterRoleSelectors:
            - matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
        rules: []
  right:
    - manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: monitoring}
        aggregationRule:
          clusterRoleSelectors:
            - matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
    - about: kapp keeps the live rules.
      applier: kapp
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: monitoring}
        aggregationRule:
          clusterRoleSelectors:
            - matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
        rules: []
