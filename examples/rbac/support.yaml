apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: support
aggregationRule:
  clusterRoleSelectors:
    - matchLabels:
        example.com/aggregate-to-support: "true"
rules: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: support-logs
  labels:
    example.com/aggregate-to-support: "true"
rules:
  - apiGroups: [""]
    resources: [pods, pods/log]
    verbs: [get, list]
