id: openshift-namespace-fields
summary: A Namespace sets a label or an annotation that OpenShift manages.
description: >
  OpenShift overwrites a namespace's pod security labels only if the namespace has the label
  `security.openshift.io/scc.podSecurityLabelSync: "true"`. It assigns the ID ranges in the `openshift.io/sa.scc.*`
  annotations once, when the namespace is created. A manifest may set them from the start, but adding them later
  conflicts with the assigned values.
severity: warning
evidence:
  - https://github.com/openshift/cluster-policy-controller/tree/main/pkg/psalabelsyncer
  - https://github.com/openshift/cluster-policy-controller/tree/main/pkg/security/controller

claims:
  - target: Namespace
    field: .metadata.labels[*]
    mentions: scc.podSecurityLabelSync
    when: >
      labels["security.openshift.io/scc.podSecurityLabelSync"] == "true" &&
      key.startsWith("pod-security.kubernetes.io/")
    writes: 'value == "baseline" ? "restricted" : key.endsWith("-version") ? "v1.24" : "baseline"'
    manager: pod-security-admission-label-synchronization-controller
    says: OpenShift sets the pod security labels of ${title}, as its sync label asks.
    doubt: {says: This holds only if OpenShift arrives at another value.}
    advice: Drop the sync label to keep these labels. Or delete them, and OpenShift chooses the level.

faults:
  - target: Namespace
    field: .metadata.annotations[*]
    changed: true
    when: >
      key.matches("^openshift[.]io/sa[.]scc[.](uid-range|supplemental-groups|mcs)$") && previous == null &&
      !before.metadata.?annotations[?"openshift.io/sa.scc.uid-range"].hasValue()
    under: [kubectl-ssa, helm4]
    outcome: conflict
    manager: cluster-policy-controller
    says: >
      OpenShift has already allotted ${field} to ${title}, so ${applier} conflicts with `cluster-policy-controller`
      unless the values agree.
    doubt: {says: The live value cannot be seen from here.}

advice: >
  Copy the live value, which differs from cluster to cluster. Forcing a new range means restarting the pods that run under
  the old one, and assumes that they can still use the files in their volumes.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Namespace
        metadata:
          name: shop
          labels:
            security.openshift.io/scc.podSecurityLabelSync: "true"
            pod-security.kubernetes.io/enforce: privileged
  right:
    - manifests: |
        apiVersion: v1
        kind: Namespace
        metadata:
          name: shop
          labels: {pod-security.kubernetes.io/enforce: privileged}
