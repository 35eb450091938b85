id: external-secret-data
summary: A Secret sets data that an ExternalSecret writes.
description: >
  An ExternalSecret owns all the data of its Secret, unless its `creationPolicy` is `Merge` or `CreateOrMerge`. With
  those policies a manifest for the Secret is expected, and only the keys that the ExternalSecret also writes are
  reported. Keys that come from `dataFrom` cannot be known from the manifests.
severity: error
evidence:
  - https://github.com/external-secrets/external-secrets/tree/main/pkg/controllers/externalsecret

claims:
  - target: Secret
    source:
      kinds: ExternalSecret.external-secrets.io
      when: >
        source.spec.?target.?creationPolicy.orValue("Owner") != "None" &&
        source.spec.?target.?immutable.orValue(false) != true
      refersTo: '{"name": source.spec.?target.?name.orValue(source.metadata.name)}'
      at: .spec.target
    field: .data[*]
    variables:
      merges: source.spec.target.creationPolicy in ["Merge", "CreateOrMerge"]
      isTemplated: size(source.spec.target.template.data) > 0
      isProduced: >
        key in source.spec.target.template.data ||
        ((variables.isTemplated != true || source.spec.target.template.mergePolicy == "Merge") &&
         source.spec.data.exists(entry, entry.secretKey == key))
    when: variables.merges != true || variables.isProduced == true
    doubt:
      when: variables.isProduced != true
      says: Unless the store has this key too, it is deleted, so the apply may pass but the key does not stay.
    # External Secrets hashes a field manager name of more than 63 characters, so the finding then names no manager.
    manager: '${size(source.metadata.name) > 27 ? "" : "externalsecrets.external-secrets.io/" + source.metadata.name}'
    says: '${sourceTitle} writes ${variables.merges == true ? "this key" : "all the data"} of ${title}.'

snippets:
  ifDeleted: >
    Otherwise the key is missing for a while, and its return assumes that External Secrets can reach the store.
advice: >
  Delete the key${variables.isProduced == true ? "" :
  " if nothing depends on it, or set `creationPolicy: Merge` on the ExternalSecret's target to keep it"}.
fix:
  safeWhen: variables.isProduced == true && (value == null || value == "")

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        data: {password: ""}
        ---
        apiVersion: external-secrets.io/v1
        kind: ExternalSecret
        metadata: {name: login}
        spec:
          secretStoreRef: {name: vault}
          data: [{secretKey: password, remoteRef: {key: login}}]
  right:
    - about: The manifest and the ExternalSecret write different keys.
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        data: {user: d2Vi}
        ---
        apiVersion: external-secrets.io/v1
        kind: ExternalSecret
        metadata: {name: login}
        spec:
          target: {creationPolicy: Merge}
          secretStoreRef: {name: vault}
          data: [{secretKey: password, remoteRef: {key: login}}]
