id: volume-binding
summary: A PersistentVolumeClaim or a PersistentVolume has an empty field that Kubernetes fills in when it binds them.
description: >
  Kubernetes binds a PersistentVolumeClaim by writing the claim's `volumeName`, and the claim's `uid` into the volume's
  `claimRef`. A manifest that sets one of these to an empty value competes for the field. A `volumeName` that names a
  volume is not reported.
severity: error
evidence:
  - https://github.com/kubernetes/kubernetes/blob/master/pkg/controller/volume/persistentvolume/pv_controller.go

claims:
  - &binder
    target: PersistentVolumeClaim
    field: .spec.volumeName
    onlyIfSet: true
    when: value == null || value == ""
    manager: kube-controller-manager
    kapp: kept-if-omitted
    says: Kubernetes fills in this field of ${title} when it binds the volume.
    harm: The server refuses that for a bound claim.
  - <<: *binder
    target: PersistentVolume
    field: [.spec.claimRef.uid, .spec.claimRef.resourceVersion]
    kapp: null
    harm: That unbinds the volume for a moment.

snippets:
  ifDeleted: >
    Otherwise the server refuses the upgrade of a bound claim, and a volume is unbound for a moment.
advice: Delete the line. Even an empty value claims the field.
fix: {}

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: data}
        spec:
          storageClassName: manual
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          hostPath: {path: /data}
        ---
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec:
          volumeName: ""
          storageClassName: manual
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 1Gi}}
    - manifests: |
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: data}
        spec:
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          hostPath: {path: /data}
          claimRef: {namespace: default, name: data, uid: ""}
  right:
    - manifests: |
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: data}
        spec:
          storageClassName: manual
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          hostPath: {path: /data}
        ---
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec:
          storageClassName: manual
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 1Gi}}
    - about: Binding by name is fine.
      manifests: |
        apiVersion: v1
        kind: PersistentVolume
        metadata: {name: data}
        spec:
          storageClassName: manual
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          hostPath: {path: /data}
        ---
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec:
          volumeName: data
          storageClassName: manual
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 1Gi}}
