id: cluster-api-replicas
summary: A Cluster API node group sets the replica count that an autoscaler manages.
description: >
  The cluster autoscaler scales a node group that has both its minimum and its maximum size annotation. The annotation
  `replicas-managed-by` hands a MachinePool's count to the cloud's own autoscaler. If the manifest omits the count,
  Cluster API keeps it within the annotations' range, so deleting it is safe. In a Cluster's topology, Cluster API's
  webhook refuses a node group that has both a count and either size annotation.
severity: error
evidence:
  - https://github.com/kubernetes/autoscaler/tree/master/cluster-autoscaler/cloudprovider/clusterapi
  - https://cluster-api.sigs.k8s.io/developer/core/controllers/machine-pool

claims:
  - target: [MachineDeployment.cluster.x-k8s.io, MachineSet.cluster.x-k8s.io, MachinePool.cluster.x-k8s.io]
    field: .spec.replicas
    subresource: scale
    mentions: autoscaler-node-group-
    variables:
      min: double(annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size"])
      max: double(annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"])
    when: >
      ["min", "max"].all(end, "cluster.x-k8s.io/cluster-api-autoscaler-node-group-" + end + "-size" in annotations)
    unless: value == variables.min && value == variables.max
    onlyIfSet: true
    manager: cluster-autoscaler
    says: The cluster autoscaler sets the number of machines in ${title}.
  - target: MachinePool.cluster.x-k8s.io
    field: .spec.replicas
    mentions: replicas-managed-by
    when: annotations["cluster.x-k8s.io/replicas-managed-by"] != "false"
    onlyIfSet: true
    says: An autoscaler outside the cluster sets the number of machines in ${title}.
    advice: Delete `replicas`. The count can read 1 until the provider reports the real one again.
    fix: {safeWhen: "false"}

faults:
  - target: Cluster.cluster.x-k8s.io
    field: [".spec.topology.workers.machineDeployments[*].replicas", ".spec.topology.workers.machinePools[*].replicas"]
    when: >
      ["min", "max"].exists(end,
        "cluster.x-k8s.io/cluster-api-autoscaler-node-group-" + end + "-size" in item.metadata.annotations)
    says: Cluster API refuses ${title}, as this node group has both a count and the autoscaler's annotations.

advice: >
  Delete `replicas`. This assumes that Cluster API's webhook keeps the live count within the autoscaler's sizes. Older
  versions put 1 in its place.
fix: {}

examples:
  wrong:
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: machinedeployments.cluster.x-k8s.io}
          spec:
            group: cluster.x-k8s.io
            names: {kind: MachineDeployment, plural: machinedeployments}
            scope: Namespaced
            versions:
              - name: v1beta1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                subresources: {scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
      manifests: |
        apiVersion: cluster.x-k8s.io/v1beta1
        kind: MachineDeployment
        metadata:
          name: workers
          annotations:
            cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
            cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "9"
        spec: {clusterName: shop, replicas: 3}
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: machinepools.cluster.x-k8s.io}
          spec:
            group: cluster.x-k8s.io
            names: {kind: MachinePool, plural: machinepools}
            scope: Namespaced
            versions:
              - name: v1beta1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: cluster.x-k8s.io/v1beta1
        kind: MachinePool
        metadata:
          name: workers
          annotations: {cluster.x-k8s.io/replicas-managed-by: ""}
        spec: {clusterName: shop, replicas: 3}
  right:
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: machinedeployments.cluster.x-k8s.io}
          spec:
            group: cluster.x-k8s.io
            names: {kind: MachineDeployment, plural: machinedeployments}
            scope: Namespaced
            versions:
              - name: v1beta1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                subresources: {scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
      manifests: |
        apiVersion: cluster.x-k8s.io/v1beta1
        kind: MachineDeployment
        metadata:
          name: workers
          annotations:
            cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "1"
            cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "9"
        spec: {clusterName: shop}
