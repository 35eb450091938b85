id: immutable-field
summary: The change edits a field that cannot be changed on a live object.
description: >
  The first install passes, and the change is refused wherever the object exists. Values are compared by meaning, so
  spelling out a default or writing `1024Mi` for `1Gi` is no change. Nothing is reported where the deployer recreates
  the object.
severity: error
evidence:
  - https://github.com/kubernetes/kubernetes/tree/master/pkg/apis

faults:
  - &immutable
    target: [Deployment.apps, ReplicaSet.apps, DaemonSet.apps, StatefulSet.apps]
    field: .spec.selector
    changed: true
    says: This change edits ${field} of ${title}, which is immutable. The ${deploy} fails wherever the object exists.
  - {<<: *immutable, target: StatefulSet.apps, field: [.spec.serviceName, .spec.volumeClaimTemplates]}
  - {<<: *immutable, target: StatefulSet.apps, field: .spec.podManagementPolicy, default: OrderedReady}

  - &job
    <<: *immutable
    target: Job.batch
    field: [.spec.template, .spec.selector, .spec.podFailurePolicy, .spec.successPolicy, .spec.backoffLimitPerIndex, .spec.managedBy]
    # Parts of a Job that has never started may be changed.
    when: before.spec.?suspend.orValue(false) != true
    doubt:
      when: applierIsAssumed || has(before.spec.ttlSecondsAfterFinished)
      says: That is no matter if the old Job has been deleted by then.
  - {<<: *job, field: .spec.completionMode, default: NonIndexed}
  - {<<: *job, field: .spec.completions, default: 1, when: 'object.spec.?completionMode.orValue("") != "Indexed"'}
  - <<: *immutable
    target: Pod
    field: [".spec.containers[*].command", ".spec.containers[*].args", ".spec.containers[*].env", ".spec.containers[*].ports", .spec.volumes]
    doubt: {when: applierIsAssumed, says: That is no matter if the old Pod has been deleted by then.}

  - {<<: *immutable, target: [RoleBinding.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io], field: .roleRef}

  - <<: *immutable
    target: Service
    field: .spec.clusterIP
    # An address that is left out is kept, and an ExternalName has none.
    when: '!(value in [null, ""]) && before.spec.?type.orValue("") != "ExternalName"'
    doubt:
      when: previous in [null, ""] && value != "None"
      says: It is harmless only where this is the address that the Service already has.
  - <<: *immutable
    target: Service
    field: .spec.loadBalancerClass
    when: object.spec.type == "LoadBalancer" && before.spec.type == "LoadBalancer"

  - {<<: *immutable, target: [ConfigMap, Secret], field: [.data, .binaryData, .immutable], when: before.immutable == true}
  - {<<: *immutable, target: Secret, field: .type, default: Opaque}

  - {<<: *immutable, target: PersistentVolumeClaim, field: [.spec.accessModes, .spec.selector, .spec.volumeMode, .spec.dataSource, .spec.dataSourceRef]}
  - <<: *immutable
    target: PersistentVolumeClaim
    field: [.spec.storageClassName, .spec.volumeName]
    when: '!(value in [null, ""]) && !(previous in [null, ""])'
  - <<: *immutable
    target: PersistentVolumeClaim
    field: .spec.resources.requests.storage
    when: quantity(value) < quantity(previous)
    says: This change shrinks ${title}, and a claim can only grow. The ${deploy} fails wherever it exists.
  - {<<: *immutable, target: PersistentVolume, field: [.spec.hostPath, .spec.local, .spec.nfs, .spec.csi.driver, .spec.csi.volumeHandle, .spec.volumeMode]}
  - {<<: *immutable, target: StorageClass.storage.k8s.io, field: [.provisioner, .parameters]}
  - {<<: *immutable, target: StorageClass.storage.k8s.io, field: .reclaimPolicy, default: Delete}
  - {<<: *immutable, target: StorageClass.storage.k8s.io, field: .volumeBindingMode, default: Immediate}
  - {<<: *immutable, target: CSIDriver.storage.k8s.io, field: .spec.attachRequired, default: true}

  - {<<: *immutable, target: PriorityClass.scheduling.k8s.io, field: .value}
  - {<<: *immutable, target: PriorityClass.scheduling.k8s.io, field: .preemptionPolicy, default: PreemptLowerPriority}
  - {<<: *immutable, target: IngressClass.networking.k8s.io, field: .spec.controller}
  - {<<: *immutable, target: RuntimeClass.node.k8s.io, field: .handler}
  - {<<: *immutable, target: EndpointSlice.discovery.k8s.io, field: .addressType}
  - {<<: *immutable, target: CustomResourceDefinition.apiextensions.k8s.io, field: [.spec.scope, .spec.names.kind]}

advice: >
  ${object.kind in ["PersistentVolumeClaim", "PersistentVolume", "CustomResourceDefinition"] ?
  "Undo the edit, or move to a new object with a new name. Do not delete this one to get past the error: its data goes with it." :
  object.kind == "StatefulSet" ?
  "Undo the edit, or delete the StatefulSet with `--cascade=orphan` just before the deploy, which keeps its pods and their claims. Existing claims keep their size, and a new selector must match the old pods." :
  object.kind in ["Deployment", "ReplicaSet", "DaemonSet", "Service"] ?
  "Undo the edit, or deploy it under a new name beside the old one and remove that afterwards. Deleting it first means downtime." :
  "Give the object a new name, delete it just before the deploy, or have your deployer recreate it."}

examples:
  wrong:
    - before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: shop}}
          template:
            metadata: {labels: {app: shop}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
    - before: |
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - {name: main, image: "example.com/migrate:1"}
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - {name: main, image: "example.com/migrate:2"}
    - before: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: web}
        spec:
          volumeClaimTemplates:
            - metadata: {name: data}
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
      manifests: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: web}
        spec:
          volumeClaimTemplates:
            - metadata: {name: data}
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
    - before: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: web}
        roleRef: {kind: Role, name: reader}
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: web}
        roleRef: {kind: Role, name: writer}
    - before: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {ports: [{port: 80}]}
      manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {clusterIP: None, ports: [{port: 80}]}
    - before: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        immutable: true
        data: {mode: fast}
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        immutable: true
        data: {mode: safe}
    - before: |
        apiVersion: v1
        kind: Secret
        metadata: {name: web}
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: web}
        type: example.com/custom
    - before: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec:
          storageClassName: manual
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 1Gi}}
      manifests: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec:
          storageClassName: fast
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 1Gi}}
    - before: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec:
          storageClassName: manual
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 2Gi}}
      manifests: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec:
          storageClassName: manual
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 1Gi}}
    - before: |
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: fast}
        provisioner: example.com/disk
        parameters: {type: ssd}
      manifests: |
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: fast}
        provisioner: example.com/disk
        parameters: {type: hdd}
    - before: |
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: fast}
        provisioner: example.com/disk
      manifests: |
        apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: fast}
        provisioner: example.com/disk
        volumeBindingMode: WaitForFirstConsumer
    - before: |
        apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: {name: high}
        value: 10
      manifests: |
        apiVersion: scheduling.k8s.io/v1
        kind: PriorityClass
        metadata: {name: high}
        value: 20
  right:
    - about: The two mean the same.
      before: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: web}
        spec:
          volumeClaimTemplates:
            - metadata: {name: data}
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
      manifests: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: web}
        spec:
          volumeClaimTemplates:
            - metadata: {name: data}
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
    - about: A default is spelled out.
      before: |
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - {name: main, image: "example.com/migrate:1"}
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate}
        spec:
          template:
            spec:
              restartPolicy: Never
              dnsPolicy: ClusterFirst
              containers:
                - {name: main, image: "example.com/migrate:1"}
