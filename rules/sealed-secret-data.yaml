id: sealed-secret-data
summary: A Secret sets data that a SealedSecret writes.
description: >
  The controller takes over an existing Secret that is annotated as managed and replaces its data, or, if it is
  annotated for patching, writes only the sealed keys. Without either it refuses to touch the Secret, so the sealed
  values never arrive.
severity: error
evidence:
  - https://github.com/bitnami-labs/sealed-secrets/blob/main/pkg/controller/controller.go

claims:
  - target: Secret
    source:
      kinds: SealedSecret.bitnami.com
      refersTo: '{"name": source.metadata.name}'
      at: .spec.encryptedData
    field: .data[*]
    when: >
      annotations[?"sealedsecrets.bitnami.com/patch"].orValue("") == "true" ?
      key in source.spec.encryptedData : annotations["sealedsecrets.bitnami.com/managed"] == "true"
    doubt:
      when: "!(key in source.spec.encryptedData)"
      says: It deletes this key, so the apply may pass, but the key never lasts.
    manager: controller
    says: The Sealed Secrets controller writes ${sourceTitle} into ${title}.

advice: >
  Delete the key${value == null || value == "" ? "" : ", once nothing depends on this value"}. The object can stay, with no data.
fix:
  safeWhen: value == null || value == ""

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata:
          name: login
          annotations: {sealedsecrets.bitnami.com/managed: "true"}
        data: {password: ""}
        ---
        apiVersion: bitnami.com/v1alpha1
        kind: SealedSecret
        metadata: {name: login}
        spec: {encryptedData: {password: AgBy3i4O}}
  right:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata:
          name: login
          annotations: {sealedsecrets.bitnami.com/patch: "true"}
        data: {user: d2Vi}
        ---
        apiVersion: bitnami.com/v1alpha1
        kind: SealedSecret
        metadata: {name: login}
        spec: {encryptedData: {password: AgBy3i4O}}
