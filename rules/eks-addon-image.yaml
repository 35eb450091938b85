id: eks-addon-image
summary: On EKS, a manifest sets the image of a managed add-on.
description: >
  Where CoreDNS, kube-proxy or the VPC CNI is installed as a managed add-on, EKS owns its image, among other fields. The
  manifests do not show whether the add-on is managed, so this is a warning. It applies with
  `platform: eks`, and as a warning where the repository's objects show that platform.
severity: warning
evidence:
  - https://docs.aws.amazon.com/eks/latest/userguide/kubernetes-field-management.html

claims:
  - platform: eks
    inferPlatform: true
    target: [Deployment.apps, DaemonSet.apps]
    field: .spec.template.spec.containers[*].image
    when: object.metadata.namespace == "kube-system" && object.metadata.name in ["coredns", "kube-proxy", "aws-node"]
    writes: '"example.com/add-on:2"'
    manager: eks
    says: If it is a managed add-on, EKS sets the image of ${title}.

advice: >
  Configure it through the add-on, and turn off pruning for this object before you stop deploying it. Or remove the
  add-on, and tell EKS to preserve its objects. Deleting them takes DNS or networking from the whole cluster.

examples:
  wrong:
    - platform: eks
      manifests: |
        apiVersion: apps/v1
        kind: DaemonSet
        metadata:
          name: aws-node
          namespace: kube-system
        spec:
          selector: {matchLabels: {app: aws-node}}
          template:
            metadata: {labels: {app: aws-node}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
  right:
    - about: The rule is off unless its platform is named, or other objects show it.
      manifests: |
        apiVersion: apps/v1
        kind: DaemonSet
        metadata:
          name: aws-node
          namespace: kube-system
        spec:
          selector: {matchLabels: {app: aws-node}}
          template:
            metadata: {labels: {app: aws-node}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
