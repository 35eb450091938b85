id: replace-resets-field
summary: A replace resets a controller's field even though the manifest leaves it out.
description: >
  A replace or a plain update sends the whole object, so a field that the manifest leaves out is erased or goes back to
  its default. No way of writing the manifest avoids that. Server-side apply touches only the fields that it is given.
severity: error
evidence:
  - https://github.com/fabric8io/kubernetes-client/blob/main/kubernetes-client-api/src/main/java/io/fabric8/kubernetes/client/dsl/ServerSideApplicable.java

messages:
  default: This manifest leaves ${field} out, but ${applier} sends the whole object, so the field is reset on every ${deploy}.

snippets:
  helm: >
    Stop forcing the upgrade, so that Helm patches each object and no longer replaces it. Remove `--force` or
    `--force-replace`, Terraform's `force_update`, or helmfile's `force`. If the chart sets ${field}, run ssa-lint again
    afterwards, which then says whether it can be deleted, and how.

advice: |
  Move to server-side apply. If the manifest sets ${field}, first check it with `--applier kubectl-ssa`, which says
  whether it can be deleted, and how.
  ```text
  kubectl    kubectl apply --server-side -f FILE
  fabric8    client.resource(object).fieldManager("my-deployer").serverSideApply()
  client-go  dynamicClient.Resource(gvr).Namespace(ns).Apply(ctx, name, object, metav1.ApplyOptions{FieldManager: "my-deployer"})
  ```
  The old manager still owns the fields that it wrote, so the first deploy that changes one must force conflicts.

examples:
  wrong:
    - applier: replace
      manifests: |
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
    - applier: replace
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: monitoring}
        aggregationRule:
          clusterRoleSelectors:
            - matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}
  right:
    - applier: kubectl-ssa
      manifests: |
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
    - about: Nothing else writes the count.
      applier: replace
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
