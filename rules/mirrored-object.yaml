id: mirrored-object
summary: A mirror sets the content that Reflector or kubernetes-replicator copies into it.
description: >
  Reflector and kubernetes-replicator fill an object, the mirror, with the content of the original that its annotation
  names. Content in the mirror's manifest competes with that copy. The annotations on the original, which allow the
  copying, cause no finding.
severity: error
evidence:
  - https://github.com/emberstack/kubernetes-reflector
  - https://github.com/mittwald/kubernetes-replicator/tree/master/replicate

claims:
  - &reflector
    target: [Secret, ConfigMap]
    field: [".data[*]", ".binaryData[*]"]
    mentions: emberstack.com/reflects
    when: annotations["reflector.v1.k8s.emberstack.com/reflects"] != ""
    says: Reflector replaces the data of ${title} with its original's.
  - <<: *reflector
    field:
      - .metadata.annotations["reflector.v1.k8s.emberstack.com/reflected-version"]
      - .metadata.annotations["reflector.v1.k8s.emberstack.com/reflected-at"]
    onlyIfSet: true
    says: Reflector keeps its own record in this annotation of ${title}.
    advice: Delete the annotation.
    fix: {}
  - &replicator
    target: [Secret, ConfigMap]
    field: [".data[*]", ".binaryData[*]"]
    mentions: replicate-from
    variables:
      original: annotations["replicator.v1.mittwald.de/replicate-from"]
      text: 'object.kind == "Secret" ? dyn(decode(value)) : value'
    when: size(variables.original) > 0
    except:
      kinds: [Secret, ConfigMap]
      when: >
        source.kind == object.kind && size(source.data) > 0 && !(key in source.data) &&
        !(key in source.?binaryData.orValue({})) &&
        variables.original == source.metadata.?namespace.orValue("default") + "/" + source.metadata.name
    doubt:
      when: key != "" && !(variables.text in [null, "", "{}"])
      says: This holds only if the original has this key.
    manager: replicator
    says: kubernetes-replicator fills ${title} from its original.
  - <<: *replicator
    target: Role.rbac.authorization.k8s.io
    field: .rules
    writes: '[{"apiGroups": ["example.com"], "resources": ["copied"], "verbs": ["get"]}]'
  - <<: *replicator
    target: RoleBinding.rbac.authorization.k8s.io
    field: .subjects
    writes: '[{"kind": "ServiceAccount", "name": "copied"}]'
  - <<: *replicator
    target: ServiceAccount
    field: .imagePullSecrets
    writes: '[{"name": "copied"}]'

snippets:
  ifDeleted: >
    Otherwise the copy is empty, and may stay so until its original changes.
advice: >
  Delete it${value == null || size(value) == 0 ? "" : ", once the original has all that you need"}, and leave the object
  empty.
fix:
  safeWhen: value == null || size(value) == 0

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata:
          name: web-tls
          annotations: {reflector.v1.k8s.emberstack.com/reflects: certs/web-tls}
        data: {tls.crt: ""}
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings
          annotations: {replicator.v1.mittwald.de/replicate-from: shared/original}
        data: {mode: ""}
    - manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata:
          name: reader
          annotations: {replicator.v1.mittwald.de/replicate-from: shared/original}
        rules: []
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings
          annotations:
            reflector.v1.k8s.emberstack.com/reflects: shared/original
            reflector.v1.k8s.emberstack.com/reflected-version: "12"
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata:
          name: reader
          annotations: {replicator.v1.mittwald.de/replicate-from: shared/original}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
        subjects: []
        ---
        apiVersion: v1
        kind: ServiceAccount
        metadata:
          name: web
          annotations: {replicator.v1.mittwald.de/replicate-from: shared/original}
        imagePullSecrets: []
  right:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata:
          name: web-tls
          annotations: {reflector.v1.k8s.emberstack.com/reflects: certs/web-tls}
    - about: This object is the original, not a mirror.
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: settings
          annotations: {replicator.v1.mittwald.de/replication-allowed: "true"}
        data: {mode: fast}
