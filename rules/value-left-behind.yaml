id: value-left-behind
summary: The change drops a field whose live value the server keeps, so an upgrade differs from an install.
description: >
  The server keeps a Service's `clusterIP` when an update leaves it out, so a headless Service stays headless. It also
  copies a pod template's `serviceAccountName` into the deprecated `serviceAccount`, and fills it in again from there.
severity: warning
evidence:
  - https://github.com/kubernetes/kubernetes/blob/master/pkg/registry/core/service/storage/storage.go
  - https://github.com/kubernetes/kubernetes/blob/master/pkg/apis/core/v1/conversion.go

faults:
  - target: Service
    field: .spec.clusterIP
    changed: true
    when: previous == "None" && value in [null, ""] && object.spec.?type.orValue("ClusterIP") == "ClusterIP"
    outcome: left-behind
    says: >
      ${title} stays headless wherever it exists, although this change drops `clusterIP: None`. Only a new install gives
      it an address.
  - target: [Deployment.apps, StatefulSet.apps, DaemonSet.apps]
    field: .spec.template.spec.serviceAccountName
    changed: true
    when: >
      value in [null, ""] && !(previous in [null, "", "default"]) && !has(before.spec.template.spec.serviceAccount) &&
      !has(object.spec.template.spec.serviceAccount)
    under: [kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa, kubectl-client, argocd, helm3]
    outcome: left-behind
    says: >
      ${title} keeps the account ${code(previous)} wherever it exists, although this change drops `serviceAccountName`.
      If the account is deleted, no new pod starts.

snippets:
  Service: >
    Keep this Service headless. Add a second one under another name, which gets an address, and move the clients there.

advice: "Write `serviceAccountName: default` instead of leaving the field out."

examples:
  wrong:
    - before: |
        apiVersion: v1
        kind: Service
        metadata: {name: peers}
        spec: {clusterIP: None, selector: {app: web}, ports: [{port: 80}]}
      manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: peers}
        spec: {selector: {app: web}, ports: [{port: 80}]}
  right:
    - about: An address that the server would have chosen anyway.
      before: |
        apiVersion: v1
        kind: Service
        metadata: {name: peers}
        spec: {clusterIP: "", selector: {app: web}, ports: [{port: 80}]}
      manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: peers}
        spec: {selector: {app: web}, ports: [{port: 80}]}
