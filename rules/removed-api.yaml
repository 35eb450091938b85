id: removed-api
summary: An object uses an API version that Kubernetes no longer serves.
description: >
  `--kubernetes-version` names the cluster's version. Without it, that of the bundled schemas is assumed, and an API
  version that one of the two releases before it still serves is a warning. A chart that picks its API version by
  `.Capabilities` gets the answers of that cluster. The release of each removal is read from Kubernetes' source.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/deprecation-guide/

messages:
  default: >
    Every ${deploy} of ${title} fails on Kubernetes ${removedIn} and later, which no longer serves that kind in
    ${apiVersion}.${successor == "" ? "" : " It is now in " + successor + "."}

advice: >
  ${successor == "" ? "No other version replaces it, so delete the object." : "Change `apiVersion` to " + successor + ", and check again, because some fields may differ."}${assumed == "" ? "" : " Kubernetes " + assumed + " was assumed. If your cluster is older, name its version with `--kubernetes-version`."}

examples:
  wrong:
    - manifests: |
        apiVersion: policy/v1beta1
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec:
          maxUnavailable: 1
          selector: {matchLabels: {app: web}}
  right:
    - manifests: |
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec:
          maxUnavailable: 1
          selector: {matchLabels: {app: web}}
