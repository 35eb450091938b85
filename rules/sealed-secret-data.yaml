id: sealed-secret-data
summary: A Secret sets data that a SealedSecret writes.
description: >
  What the Sealed Secrets controller does to an existing Secret depends on the Secret's annotations. With
  `sealedsecrets.bitnami.com/managed`, it replaces the Secret's data, labels and annotations. With
  `sealedsecrets.bitnami.com/patch`, it writes only what the SealedSecret has. With neither, it refuses to touch a
  Secret that it did not create, so the sealed values never reach the Secret.
severity: error
evidence:
  - https://github.com/bitnami-labs/sealed-secrets/blob/main/pkg/controller/controller.go

claims:
  - &unsealing
    target: Secret
    source:
      kinds: SealedSecret.bitnami.com
      refersTo: '{"name": source.metadata.name}'
      at: .spec.encryptedData
    field: .data[*]
    variables:
      patches: annotations[?"sealedsecrets.bitnami.com/patch"].orValue("") == "true"
      manages: annotations[?"sealedsecrets.bitnami.com/managed"].orValue("") == "true"
      isSealed: key in source.spec.?encryptedData.orValue({}) || key in source.spec.?template.?data.orValue({})
      label: source.spec.template.metadata.labels[key]
      annotation: source.spec.template.metadata.annotations[key]
    when: "variables.patches ? variables.isSealed : variables.manages"
    doubt:
      when: variables.isSealed != true
      says: It deletes this key, so the apply may pass, but the key does not stay.
    manager: controller
    says: The Sealed Secrets controller writes ${sourceTitle} into ${title}.
  - <<: *unsealing
    when: "!variables.patches && !variables.manages"
    says: ${title} is also the Secret of ${sourceTitle}.
    doubt:
      says: >
        This holds only if the controller created the Secret. If this manifest did, the controller refuses to touch it, and the
        sealed values never arrive.
    advice: >
      Stop deploying this Secret, without pruning it, and annotate the live one with
      `sealedsecrets.bitnami.com/managed: "true"`. The controller then deletes every key that is not sealed. To keep such
      keys, annotate it with `sealedsecrets.bitnami.com/patch: "true"` instead, and delete only the sealed ones. It acts
      on either when the SealedSecret next changes, or when it restarts.
  - &label
    <<: *unsealing
    field: .metadata.labels[*]
    when: "variables.patches ? variables.label != null : variables.manages"
    unless: value == variables.label
    doubt:
      when: variables.label == null
      says: It deletes what the SealedSecret's `template` lacks, so the apply may pass, but this entry does not stay.
    advice: Put it in the SealedSecret's `spec.template.metadata`, with the same value.
  - <<: *label
    field: .metadata.annotations[*]
    when: "variables.patches ? variables.annotation != null : variables.manages"
    # These annotations only matter until the Secret is applied, so it does no harm if the controller deletes them.
    unless: >
      value == variables.annotation ||
      key.matches("^(sealedsecrets[.]bitnami[.]com|helm[.]sh|argocd[.]argoproj[.]io|.*[.]fluxcd[.]io)/")
    doubt:
      when: variables.annotation == null
      says: It deletes what the SealedSecret's `template` lacks, so the apply may pass, but this entry does not stay.

snippets:
  ifDeleted: >
    Otherwise the key is missing until the SealedSecret changes or its controller restarts.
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
          name: login
          annotations: {sealedsecrets.bitnami.com/managed: "true"}
        data: {password: ""}
        ---
        apiVersion: bitnami.com/v1alpha1
        kind: SealedSecret
        metadata: {name: login}
        spec: {encryptedData: {password: AgBy3i4O}}
    - about: The Secret has no annotation that lets the controller take it over.
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        data: {password: ""}
        ---
        apiVersion: bitnami.com/v1alpha1
        kind: SealedSecret
        metadata: {name: login}
        spec:
          encryptedData: {password: AgBy3i4O}
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata:
          name: login
          labels: {team: shop}
          annotations:
            sealedsecrets.bitnami.com/managed: "true"
            owner: shop
        ---
        apiVersion: bitnami.com/v1alpha1
        kind: SealedSecret
        metadata: {name: login}
        spec:
          encryptedData: {password: AgBy3i4O}
          template:
            metadata: {labels: {team: web}, annotations: {owner: web}}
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
