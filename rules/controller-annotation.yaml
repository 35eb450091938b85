id: controller-annotation
summary: A manifest holds an annotation that a controller keeps up to date.
description: >
  These annotations are a controller's own records, and get into Git when an object is copied from a cluster.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/deployment/util/deployment_util.go
  - https://github.com/kubernetes/ingress-gce/blob/master/pkg/neg/controller.go
  - https://github.com/rancher/rancher/tree/main/pkg/controllers/managementagent/endpoints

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
  - target: [Deployment.apps, DaemonSet.apps, StatefulSet.apps, Service, Ingress.networking.k8s.io]
    field: .metadata.annotations["field.cattle.io/publicEndpoints"]
    onlyIfSet: true
    says: Rancher lists the addresses of ${title} in this annotation.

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
  right:
    - about: This one is input.
      manifests: |
        apiVersion: v1
        kind: Service
        metadata:
          name: web
          annotations: {cloud.google.com/neg: '{"ingress": true}'}
        spec: {ports: [{port: 80}]}
