id: field-left-behind
summary: A field that is gone from the manifest stays in the cluster, because another manager owns it too.
description: >
  When a manifest drops a field, a server-side apply removes it only if no other manager owns it. After a move from
  another tool, or a manual apply, the old manager often still does. The setting then stays in force although Git no
  longer shows it. This rule needs a snapshot.
severity: warning
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management

messages:
  default: "${where}, ${manager} owns ${field} of ${title}. The manifest no longer has it, but it stays in the cluster."

snippets:
  takeBack: >
    After the deploy, remove it with `kubectl edit ${target.resource}${target.namespaceFlag}`, in each cluster. That ends
    every manager's claim on it, and assumes that ${manager} no longer deploys it.

advice: If ${manager} is meant to keep it, there is nothing to do. Otherwise stop it from writing the field, and remove it by hand.

examples:
  wrong:
    - snapshot: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
          namespace: default
          managedFields:
            - {manager: kubectl, operation: Apply, fieldsV1: {"f:data": {"f:mode": {}, "f:debug": {}}}}
            - {manager: helm, operation: Apply, fieldsV1: {"f:data": {"f:debug": {}}}}
        data: {mode: fast, debug: "true"}
      before: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast, debug: "true"}
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast}
  right:
    - about: The deploy tool is the field's only owner, so the field is removed.
      snapshot: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
          namespace: default
          managedFields:
            - {manager: kubectl, operation: Apply, fieldsV1: {"f:data": {"f:mode": {}, "f:debug": {}}}}
        data: {mode: fast, debug: "true"}
      before: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast, debug: "true"}
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {mode: fast}
