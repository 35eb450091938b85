id: eks-aws-auth
summary: A manifest sets `mapRoles` in `aws-auth`, to which EKS adds the roles of its nodes.
description: >
  EKS adds an entry whenever a managed node group or a Fargate profile is created. All entries are in one string, so EKS
  then owns the whole of it. The manifests do not show whether the cluster has such nodes, so this is a warning. Only EKS
  has this ConfigMap, so the rule needs no `platform`.
severity: warning
evidence:
  - https://docs.aws.amazon.com/eks/latest/userguide/auth-configmap.html
  - https://github.com/gavinbunney/terraform-provider-kubectl/issues/139

claims:
  - target: ConfigMap
    field: .data.mapRoles
    when: object.metadata.name == "aws-auth" && object.metadata.?namespace.orValue("kube-system") == "kube-system"
    manager: vpcLambda
    says: EKS adds the role of each new managed node group or Fargate profile to ${field} of ${title}.
    harm: Nodes whose role is missing then lose their access to the cluster.

advice: >
  Grant access with EKS access entries instead, and turn off pruning for this object before you stop deploying it. Until
  then, copy each role that EKS adds into the manifest before the next deploy. Do not just delete the key, because the
  nodes need their entries.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: aws-auth
          namespace: kube-system
        data:
          mapRoles: |
            - {rolearn: "arn:aws:iam::123456789012:role/operators", username: operator}
  right:
    - about: EKS adds no users.
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: aws-auth
          namespace: kube-system
        data:
          mapUsers: |
            - {userarn: "arn:aws:iam::123456789012:user/deploy", username: deploy}
