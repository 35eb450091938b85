id: trust-manager-bundle
summary: A ConfigMap or Secret sets the key that a trust-manager Bundle writes.
description: >
  trust-manager writes a Bundle into a ConfigMap or a Secret of the same name, in every namespace that the Bundle
  selects.
severity: error
evidence:
  - https://github.com/cert-manager/trust-manager/blob/main/pkg/bundle/internal/target/target.go

claims:
  - &bundle
    target: [ConfigMap, Secret]
    source:
      kinds: Bundle.trust.cert-manager.io
      refersTo: >
        [["ConfigMap", "configMap"], ["Secret", "secret"]].filter(pair, pair[1] in source.spec.target).map(pair,
          {"kind": pair[0], "name": source.metadata.name, "namespace": "*", "key": source.spec.target[pair[1]].key,
           "labels": source.spec.target.?namespaceSelector.?matchLabels.orValue({})})
      at: .spec.target
    field: .data
    keys: "[reference.key]"
    except:
      kinds: Namespace
      when: >
        source.metadata.name == object.metadata.namespace && reference.labels.exists(label, reference.labels[label] !=
          (label == "kubernetes.io/metadata.name" ? source.metadata.name : source.metadata.?labels[?label].orValue("")))
    doubt:
      when: has(source.spec.target.namespaceSelector)
      says: This holds only if the Bundle selects this namespace.
    manager: trust-manager
    says: trust-manager writes ${sourceTitle} into ${title}.
  - <<: *bundle
    field: [.data, .binaryData]
    keys: '["jks", "pkcs12"].map(format, source.spec.target.?additionalFormats[?format].?key.orValue(""))'
    onlyIfSet: true

snippets:
  ifDeleted: >
    Otherwise the bundle is missing for a while, and its return assumes that trust-manager is running.
advice: >
  Delete the key${value == null || value == "" ? "" : ", once nothing depends on this value"}.
  The object can stay, with no data.
fix:
  safeWhen: value == null || value == ""

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: roots}
        data: {roots.pem: ""}
        ---
        apiVersion: trust.cert-manager.io/v1alpha1
        kind: Bundle
        metadata: {name: roots}
        spec:
          sources: [{useDefaultCAs: true}]
          target: {configMap: {key: roots.pem}}
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: roots}
        binaryData: {roots.jks: ""}
        ---
        apiVersion: trust.cert-manager.io/v1alpha1
        kind: Bundle
        metadata: {name: roots}
        spec:
          sources: [{useDefaultCAs: true}]
          target:
            configMap: {key: roots.pem}
            additionalFormats: {jks: {key: roots.jks}}
  right:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: roots}
        data: {note: kept}
        ---
        apiVersion: trust.cert-manager.io/v1alpha1
        kind: Bundle
        metadata: {name: roots}
        spec:
          sources: [{useDefaultCAs: true}]
          target: {configMap: {key: roots.pem}}
