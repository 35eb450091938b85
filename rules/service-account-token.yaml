id: service-account-token
summary: A token Secret sets a key that Kubernetes fills.
description: >
  In a Secret of the type `kubernetes.io/service-account-token`, the token controller fills in `token` and `namespace`
  if they are empty, and always writes the cluster's own `ca.crt`. A manifest that sets those keys conflicts with the
  controller or overwrites its values.
severity: error
evidence:
  - https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/serviceaccount/tokens_controller.go

claims:
  - target: Secret
    field: .data
    keys: '["token", "namespace", "ca.crt"]'
    mentions: service-account-token
    when: object.type == "kubernetes.io/service-account-token"
    unless: key != "ca.crt" && value != null && value != ""
    doubt:
      when: value != null && value != ""
      says: It is harmless only in the cluster whose CA this is.
    manager: kube-controller-manager
    says: Kubernetes fills in this key of ${title}.

snippets:
  ifDeleted: >
    Otherwise Kubernetes issues a new token, and every copy of the old one stops working.
advice: >
  Delete the key${value == null || value == "" ? "" : ", once nothing depends on this value"}.
  The object can stay, with no data.
fix:
  safeWhen: value == null || value == ""

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata:
          name: robot
          annotations: {kubernetes.io/service-account.name: default}
        type: kubernetes.io/service-account-token
        data: {token: ""}
  right:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata:
          name: robot
          annotations: {kubernetes.io/service-account.name: default}
        type: kubernetes.io/service-account-token
