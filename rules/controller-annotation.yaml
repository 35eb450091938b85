id: controller-annotation
summary: A manifest holds an annotation that a controller keeps up to date.
description: >
  Controllers keep their own records in annotations such as `deployment.kubernetes.io/revision`. These get into Git when
  an object is copied from a cluster, and the manifest's stale value then conflicts with the controller's or overwrites
  it.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/deployment/util/deployment_util.go
  - https://github.com/kubernetes/ingress-gce/blob/master/pkg/neg/controller.go
  - https://github.com/rancher/rancher/tree/main/pkg/controllers/managementagent/endpoints
  - https://github.com/crossplane/crossplane-runtime/blob/main/pkg/meta/meta.go
  - https://github.com/crossplane/crossplane-runtime/blob/main/pkg/reconciler/managed/reconciler.go

claims:
  - target: Deployment.apps
    field: .metadata.annotations["deployment.kubernetes.io/revision"]
    onlyIfSet: true
    manager: kube-controller-manager
    subresource: status
    kapp: kept-if-omitted
    writes: value + "1"
    says: Kubernetes counts the rollouts of ${title} in this annotation.
  - target: Service
    field: .metadata.annotations["cloud.google.com/neg-status"]
    onlyIfSet: true
    says: GKE lists the endpoint groups of ${title} in this annotation.
  - mentions: field.cattle.io/publicEndpoints
    field: .metadata.annotations["field.cattle.io/publicEndpoints"]
    onlyIfSet: true
    says: Rancher lists the addresses of ${title} in this annotation.
  - mentions: crossplane.io/external-create-
    field: .metadata.annotations
    keys: '["pending", "succeeded", "failed"].map(stage, "crossplane.io/external-create-" + stage)'
    onlyIfSet: true
    says: Crossplane records its attempts to create ${title} in this annotation.
    doubt: {says: Crossplane writes it only when it creates the external resource.}
    advice: >
      Delete all the `external-create-` annotations at once, as a lone `pending` one can make Crossplane stop. Keep
      `crossplane.io/external-name`.

advice: Delete the annotation.
fix: {}

examples:
  wrong:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          annotations: {deployment.kubernetes.io/revision: "7"}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata:
          name: web
          annotations: {cloud.google.com/neg-status: "{}"}
        spec: {ports: [{port: 80}]}
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata:
          name: web
          annotations: {field.cattle.io/publicEndpoints: "[]"}
        spec: {ports: [{port: 80}]}
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: buckets.storage.example.com}
          spec:
            group: storage.example.com
            names: {kind: Bucket, plural: buckets}
            scope: Namespaced
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: storage.example.com/v1
        kind: Bucket
        metadata:
          name: photos
          annotations: {crossplane.io/external-create-succeeded: "2024-01-31T12:00:00Z"}
        spec: {forProvider: {region: north}}
  right:
    - about: The controller only reads this annotation.
      manifests: |
        apiVersion: v1
        kind: Service
        metadata:
          name: web
          annotations: {cloud.google.com/neg: '{"ingress": true}'}
        spec: {ports: [{port: 80}]}
