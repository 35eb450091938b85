id: immutable-field
summary: The change edits a field that cannot be changed on a live object.
description: >
  A first install passes, but the API server refuses the change in every cluster where the object already exists. Values
  are compared by meaning, so spelling out a default or writing `1024Mi` for `1Gi` is not a change. Nothing is reported
  if the deploy tool is told to recreate the object. In a custom resource, a field is immutable if its CRD has the
  validation rule `self == oldSelf` for it.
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
    field: [.spec.selector, .spec.podFailurePolicy, .spec.successPolicy, .spec.backoffLimitPerIndex, .spec.managedBy]
    doubt:
      when: applierIsAssumed || has(before.spec.ttlSecondsAfterFinished)
      says: That does not matter if the old Job has been deleted by then.
  - {<<: *job, field: .spec.template, when: before.spec.?suspend.orValue(false) != true}
  # A suspended Job that has never started may change its scheduling fields, and on newer clusters its resources.
  # So only the fields that can never change are listed for it.
  - <<: *job
    field: [".spec.template.spec.containers[*].image", ".spec.template.spec.containers[*].command", ".spec.template.spec.containers[*].args", ".spec.template.spec.containers[*].env"]
    when: before.spec.suspend == true
  - {<<: *job, field: .spec.completionMode, default: NonIndexed}
  - {<<: *job, field: .spec.completions, default: 1, when: 'object.spec.?completionMode.orValue("") != "Indexed"'}
  - &pod
    <<: *immutable
    target: Pod
    field:
      - .spec.containers[*].name
      - .spec.containers[*].command
      - .spec.containers[*].args
      - .spec.containers[*].env
      - .spec.containers[*].envFrom
      - .spec.containers[*].ports
      - .spec.containers[*].resources.limits
      - .spec.containers[*].volumeMounts
      - .spec.containers[*].securityContext
      - .spec.containers[*].workingDir
      - .spec.initContainers[*].name
      - .spec.initContainers[*].command
      - .spec.initContainers[*].args
      - .spec.initContainers[*].env
      - .spec.hostAliases
      - .spec.hostNetwork
      - .spec.hostname
      - .spec.securityContext
      - .spec.volumes
    doubt: {when: applierIsAssumed, says: That does not matter if the old Pod has been deleted by then.}
  - {<<: *pod, field: .spec.restartPolicy, default: Always}
  - {<<: *pod, field: .spec.serviceAccountName, default: default, when: '!has(before.spec.serviceAccount) && !has(object.spec.serviceAccount)'}
  - {<<: *pod, field: .spec.nodeSelector, when: '!has(before.spec.schedulingGates)'}

  - {<<: *immutable, target: [RoleBinding.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io], field: .roleRef}

  - <<: *immutable
    target: Service
    field: .spec.clusterIP
    # The server keeps the address if the manifest leaves it out, and an ExternalName Service has none to change.
    when: '!(value in [null, ""]) && before.spec.?type.orValue("") != "ExternalName"'
    doubt:
      when: previous in [null, ""] && value != "None"
      says: It is harmless only where this is the address that the Service already has.
  - <<: *immutable
    target: Service
    field: .spec.loadBalancerClass
    when: object.spec.type == "LoadBalancer" && before.spec.type == "LoadBalancer"

  - <<: *immutable
    target: Service
    field: .spec.healthCheckNodePort
    when: value > 0 && previous > 0
  - <<: *immutable
    target: Service
    field: .spec.ipFamilies
    when: value[0] != previous[0] && object.spec.?clusterIP.orValue("") != "None"

  - {<<: *immutable, target: ConfigMap, field: [.data, .binaryData], when: before.immutable == true}
  - {<<: *immutable, target: [ConfigMap, Secret], field: .immutable, when: before.immutable == true}
  - <<: *immutable
    target: Secret
    field: .data[*]
    # A key that is dropped from `stringData` stays, so nothing changes.
    when: before.immutable == true && !(value == null && key in before.?stringData.orValue({}))
  - {<<: *immutable, target: Secret, field: .type, default: Opaque}

  - {<<: *immutable, target: PersistentVolumeClaim, field: [.spec.accessModes, .spec.selector, .spec.volumeMode, .spec.dataSource, .spec.dataSourceRef]}
  - <<: *immutable
    target: PersistentVolumeClaim
    field: .spec.storageClassName
    when: value != null && previous != null
  # kapp is not listed under this fault, because it keeps the live class when the manifest drops it.
  - <<: *immutable
    target: PersistentVolumeClaim
    field: .spec.storageClassName
    when: value == null
    under: [kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa, kubectl-client, argocd, helm3, replace, update]
  - <<: *immutable
    target: PersistentVolumeClaim
    field: .spec.volumeName
    when: '!(value in [null, ""]) && !(previous in [null, ""])'
  - <<: *immutable
    target: PersistentVolumeClaim
    field: .spec.resources.requests.storage
    when: quantity(value) < quantity(previous)
    says: This change shrinks ${title}, and a claim can only grow. The ${deploy} fails wherever it exists.
  - <<: *immutable
    target: PersistentVolume
    field: [.spec.hostPath, .spec.local, .spec.nfs, .spec.csi.driver, .spec.csi.volumeHandle, .spec.csi.fsType, .spec.csi.volumeAttributes, .spec.volumeMode]
  # Of a source that has defaults, only the fields without one are listed.
  - <<: *immutable
    target: PersistentVolume
    field:
      - .spec.csi.readOnly
      - .spec.csi.controllerPublishSecretRef
      - .spec.csi.nodePublishSecretRef
      - .spec.csi.nodeStageSecretRef
      - .spec.awsElasticBlockStore
      - .spec.azureDisk.diskURI
      - .spec.azureFile
      - .spec.cephfs
      - .spec.fc
      - .spec.flexVolume
      - .spec.gcePersistentDisk
      - .spec.iscsi.iqn
      - .spec.iscsi.lun
      - .spec.iscsi.targetPortal
      - .spec.rbd.image
      - .spec.rbd.monitors
  - {<<: *immutable, target: PersistentVolume, field: .spec.nodeAffinity, when: previous != null}
  - {<<: *immutable, target: VolumeAttributesClass.storage.k8s.io, field: [.driverName, .parameters]}
  - {<<: *immutable, target: CSIDriver.storage.k8s.io, field: .spec.volumeLifecycleModes, default: [Persistent]}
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
  - <<: *immutable
    target: CustomResourceDefinition.apiextensions.k8s.io
    field: .spec.versions
    when: previous.exists(old, old.storage == true && !value.exists(kept, kept.name == old.name))
    says: This change drops the version in which ${title} stores its objects. The ${deploy} fails wherever it exists.
  - {<<: *immutable, target: ResourceQuota, field: .spec.scopes, when: 'value == null || previous == null || size(value) != size(previous) || value.exists(scope, !(scope in previous))'}
  - {<<: *immutable, target: [ResourceClaim.resource.k8s.io, ResourceClaimTemplate.resource.k8s.io], field: .spec, when: object.apiVersion == before.apiVersion}

messages:
  default: This change edits ${field} of ${title}, which its CRD makes immutable. The ${deploy} fails wherever the object exists.

snippets:
  StatefulSet: |
    Undo the edit, or delete the StatefulSet without its pods and claims just before the deploy, with any automatic sync paused:
    ```sh
    kubectl delete ${target.resource}${target.namespaceFlag} --cascade=orphan
    ```
    Existing claims keep their size, and a new selector must match the old pods. Set `replicas` to the live count for that
    deploy, or the new StatefulSet removes the pods above its own.
advice: >
  ${path.name == "versions" ?
  "Keep the version until its objects are stored in another one and it is gone from `status.storedVersions`." :
  object.kind == "CustomResourceDefinition" ?
  "Undo the edit, or define a new kind beside this one. Do not delete the CRD to get past the error: all its objects go with it." :
  object.kind in ["PersistentVolumeClaim", "PersistentVolume"] ?
  "Undo the edit, or deploy it under a new name beside the old one, and copy the data. Keep the old one in the manifests until then: if it is deleted or pruned, its data goes with it." :
  object.kind in ["Deployment", "ReplicaSet", "DaemonSet", "Service"] ?
  "Undo the edit, or deploy it under a new name beside the old one, and remove that in a later deploy. Deleting it first means downtime." :
  object.kind in ["RoleBinding", "ClusterRoleBinding"] ?
  "Deploy it under a new name beside the old one, and remove that in a later deploy. Deleting it first takes the access away, which may be your deployer's own." :
  object.kind in ["Secret", "ConfigMap"] ?
  "Deploy it under a new name beside the old one, and remove that once nothing uses it. Deleting it loses any keys that only the cluster has." :
  object.kind in ["Job", "Pod"] ?
  "Give it a new name, or have your deployer recreate it. Either way it runs again, and the old one is stopped if it is deleted or pruned." :
  object.kind in ["StorageClass", "PriorityClass", "RuntimeClass", "IngressClass"] ?
  "Give it a new name, or delete it just before the deploy. Existing volumes and pods stay, but nothing new can use the class while it is gone." :
  "Undo the edit, or deploy it under a new name beside the old one. Before you remove that, find out what its controller deletes with it."}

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
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: web}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: writer}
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
        type: Opaque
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
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: widgets.example.com}
          spec:
            group: example.com
            names: {kind: Widget, plural: widgets}
            scope: Namespaced
            versions:
              - name: v1
                served: true
                storage: true
                schema:
                  openAPIV3Schema:
                    type: object
                    properties:
                      size: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}
      before: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: first}
        size: 1
      manifests: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: first}
        size: 2
  right:
    - about: The old and the new quantity are equal.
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
    - about: The change only spells out a default value.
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
