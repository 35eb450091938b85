id: inconsistent-fields
summary: Two fields of an object do not fit together, so the API server refuses it.
description: >
  Each field is valid alone, but not beside the other. A selector misses the labels of its own pods, a mount names no
  volume, a request exceeds its limit, two ports have one name, or two fields exclude each other. A chart
  that lets a value choose the update strategy, but always prints `rollingUpdate`, gets a warning.
severity: error
evidence:
  - https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go
  - https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/apps/validation/validation.go

validations:
  - in: &workloads [apps.v1.DeploymentSpec, apps.v1.StatefulSetSpec, apps.v1.DaemonSetSpec, apps.v1.ReplicaSetSpec]
    field: .template.metadata.labels
    when: missesLabels(self.selector, value)
    says: does not match `.spec.selector`
  - in: *workloads
    field: .template.metadata.labels
    required: true
    when: 'has(self.template.spec) && missesLabels(self.selector, {})'
    says: is missing, but must match `.spec.selector`
  - in: core.v1.PodSpec
    field: [".containers[*].volumeMounts[*].name", ".initContainers[*].volumeMounts[*].name"]
    # A volume with no name is reported by itself.
    when: >
      !self.?volumes.orValue([]).exists(volume, volume.name == value || volume.name == "" || isPlaceholder(volume.name)) &&
      !object.spec.?volumeClaimTemplates.orValue([]).exists(claim, claim.metadata.name == value || isPlaceholder(claim.metadata.name))
    says: is ${code(value)}, and the pod has no volume of that name
  - in: core.v1.ResourceRequirements
    field: .requests[*]
    when: key in self.?limits.orValue({}) && quantity(value) > quantity(self.limits[key])
    says: is ${code(value)}, which is more than its limit of ${code(self.limits[key])}
  # A device cannot be shared, so no pod may get more of it than it requests.
  - in: core.v1.ResourceRequirements
    field: .requests[*]
    when: >
      (key.contains("/") && !key.contains("kubernetes.io/") || key.startsWith("hugepages-")) && !isPlaceholder(key) &&
      (!(key in self.?limits.orValue({})) || quantity(value) < quantity(self.limits[key]))
    says: needs a limit of the same amount
  - in: core.v1.PodSpec
    field: .initContainers[*].name
    when: self.containers.exists(container, container.name == value)
    says: is ${code(value)}, which is also the name of a container
  - in: core.v1.PodSpec
    field: [".initContainers[*].livenessProbe", ".initContainers[*].readinessProbe", ".initContainers[*].startupProbe", ".initContainers[*].lifecycle"]
    when: '!has(item.restartPolicy)'
    says: "is allowed in an init container only with `restartPolicy: Always`"
  # In a template the server compares the two only if the host's port is set.
  - in: core.v1.PodSpec
    field: .containers[*].ports[*].hostPort
    when: self.hostNetwork == true && value != 0.0 && item.containerPort > 0.0 && value != item.containerPort
    says: must equal `containerPort`, as the pod has `hostNetwork`
  - {in: core.v1.PodSpec, field: .shareProcessNamespace, when: value == true && self.hostPID == true, says: "cannot be true beside `hostPID: true`"}
  - {in: core.v1.PodSpec, field: [.hostPID, .hostIPC], when: value == true && self.hostUsers == false, says: "cannot be true beside `hostUsers: false`"}
  - in: core.v1.PodSpec
    field: .containers[*].lifecycle.preStop.sleep.seconds
    when: 'value > self.?terminationGracePeriodSeconds.orValue(30.0)'
    says: is more than the pod's `terminationGracePeriodSeconds`, which defaults to 30
  - {in: core.v1.Container, field: .readinessProbe.terminationGracePeriodSeconds, when: "true", says: is not allowed in a readiness probe}
  - in: core.v1.Container
    field: .volumeMounts[*].mountPropagation
    when: 'value == "Bidirectional" && self.?securityContext.?privileged.orValue(false) == false'
    says: can be `Bidirectional` only in a privileged container
  - {in: core.v1.TopologySpreadConstraint, field: .minDomains, when: self.whenUnsatisfiable == "ScheduleAnyway", says: is allowed only with `DoNotSchedule`}
  - {in: [core.v1.TopologySpreadConstraint, core.v1.PodAffinityTerm], field: .matchLabelKeys, when: size(value) > 0 && !has(self.labelSelector), says: needs a `labelSelector` beside it}
  - {in: *workloads, field: .template.spec.activeDeadlineSeconds, when: "true", says: is allowed only in a Job or a Pod}
  - {in: [core.v1.Container, core.v1.ServiceSpec], field: .ports, unique: name}
  - {in: core.v1.SecurityContext, field: .privileged, when: value == true && self.allowPrivilegeEscalation == false, says: "cannot be true beside `allowPrivilegeEscalation: false`"}
  - {in: [core.v1.SeccompProfile, core.v1.AppArmorProfile], field: .localhostProfile, when: 'self.type in ["RuntimeDefault", "Unconfined"]', says: is allowed only with the type `Localhost`}
  - {in: core.v1.Toleration, field: .value, when: self.operator == "Exists", says: must be empty with the operator `Exists`}
  - {in: core.v1.Toleration, field: .tolerationSeconds, when: 'self.?effect.orValue("") in ["", "NoSchedule", "PreferNoSchedule"]', says: is allowed only with the effect `NoExecute`}
  - in: [core.v1.NodeSelectorRequirement, meta.v1.LabelSelectorRequirement]
    field: .values
    when: 'self.operator in ["Exists", "DoesNotExist"] && size(value) > 0 && object.kind != "HorizontalPodAutoscaler"'
    says: must be empty with the operator ${code(self.operator)}

  - {in: core.v1.EnvVar, exclusive: [value, valueFrom]}
  - {in: core.v1.EnvVarSource, exclusive: [fieldRef, resourceFieldRef, configMapKeyRef, secretKeyRef]}
  - {in: core.v1.EnvFromSource, exclusive: [configMapRef, secretRef]}
  - {in: [core.v1.Probe, core.v1.LifecycleHandler], exclusive: [exec, httpGet, tcpSocket, grpc, sleep]}
  - {in: core.v1.VolumeMount, exclusive: [subPath, subPathExpr]}
  - {in: core.v1.VolumeProjection, exclusive: [secret, configMap, downwardAPI, serviceAccountToken]}
  - in: [core.v1.Volume, core.v1.PersistentVolumeSpec]
    exclusive: [emptyDir, hostPath, configMap, secret, persistentVolumeClaim, projected, downwardAPI, ephemeral, csi, nfs, local, iscsi, fc, rbd, cephfs, azureDisk, azureFile, awsElasticBlockStore, gcePersistentDisk]
  - {in: policy.v1.PodDisruptionBudgetSpec, exclusive: [minAvailable, maxUnavailable]}
  - {in: networking.v1.IngressBackend, exclusive: [service, resource]}
  - {in: networking.v1.ServiceBackendPort, exclusive: [name, number]}
  - {in: networking.v1.NetworkPolicyPort, field: .endPort, when: '!has(self.port) || value < self.port', says: needs a `port` that is not above it}
  - {in: networking.v1.NetworkPolicyPeer, exclusive: [ipBlock, podSelector]}
  - {in: networking.v1.NetworkPolicyPeer, exclusive: [ipBlock, namespaceSelector]}
  - {in: autoscaling.v2.ResourceMetricSource, field: .target, exclusive: [averageUtilization, averageValue]}
  - {in: autoscaling.v2.ExternalMetricSource, field: .target, exclusive: [value, averageValue]}
  - {in: [admissionregistration.v1.WebhookClientConfig, apiextensions.v1.WebhookClientConfig], exclusive: [url, service]}
  - {in: rbac.v1.PolicyRule, exclusive: [resources, nonResourceURLs]}
  - {in: rbac.v1.PolicyRule, exclusive: [apiGroups, nonResourceURLs], when: '!has(self.resources)'}
  - {in: rbac.v1.Role, field: ".rules[*].nonResourceURLs", when: size(value) > 0, says: is allowed only in a ClusterRole}
  - {in: core.v1.ConfigMap, field: ".binaryData[*]", when: key in self.data, says: is also a key of `data`}

  - {in: apps.v1.DeploymentStrategy, field: .rollingUpdate, when: self.type == "Recreate", says: "cannot be set together with `type: Recreate`"}
  - {in: apps.v1.StatefulSetUpdateStrategy, field: .rollingUpdate, when: self.type == "OnDelete", says: "cannot be set together with `type: OnDelete`"}
  - {in: apps.v1.RollingUpdateDeployment, field: .maxUnavailable, when: 'value in [0.0, "0%"] && self.maxSurge in [0.0, "0%"]', says: cannot be 0 while `maxSurge` is 0}
  - in: apps.v1.DaemonSetUpdateStrategy
    field: .rollingUpdate.maxSurge
    when: >
      self.?type.orValue("") in ["", "RollingUpdate"] && !(value in [0.0, "0%"]) &&
      !(self.rollingUpdate.?maxUnavailable.orValue(1.0) in [0.0, "0%"]) && !isPlaceholder(self.rollingUpdate)
    says: "needs `maxUnavailable: 0` in a DaemonSet"
  - in: apps.v1.DaemonSetUpdateStrategy
    field: .rollingUpdate.maxUnavailable
    when: 'self.?type.orValue("") in ["", "RollingUpdate"] && value in [0.0, "0%"] && self.rollingUpdate.?maxSurge.orValue(0.0) in [0.0, "0%"]'
    says: cannot be 0 unless `maxSurge` is more than 0
  - {in: apps.v1.DeploymentSpec, field: .minReadySeconds, when: value >= 600.0 && !has(self.progressDeadlineSeconds), says: "must be less than `progressDeadlineSeconds`, which defaults to 600"}
  - {in: batch.v1.JobSpec, field: [.backoffLimitPerIndex, .maxFailedIndexes, .successPolicy], when: 'self.?completionMode.orValue("NonIndexed") == "NonIndexed"', says: "needs `completionMode: Indexed`"}
  - {in: batch.v1.JobSpec, field: .template.spec.restartPolicy, when: value == "OnFailure" && has(self.podFailurePolicy), says: must be `Never` beside a `podFailurePolicy`}
  - {in: batch.v1.CronJobSpec, field: .jobTemplate.spec.selector, when: "true", says: "is not allowed, as the server makes each Job's selector"}
  - in: core.v1.LimitRangeItem
    field: [".min[*]", ".default[*]", ".defaultRequest[*]"]
    when: key in self.?max.orValue({}) && quantity(value) > quantity(self.max[key])
    says: is ${code(value)}, which is more than the `max` of ${code(self.max[key])}
  - in: core.v1.LimitRangeItem
    field: .defaultRequest[*]
    when: key in self.?default.orValue({}) && quantity(value) > quantity(self.default[key])
    says: is ${code(value)}, which is more than the `default` limit of ${code(self.default[key])}
  - {in: core.v1.LimitRangeItem, field: [.default, .defaultRequest], when: self.type == "Pod" && size(value) > 0, says: is not allowed with the type `Pod`}
  - {in: apps.v1.DeploymentSpec, field: .progressDeadlineSeconds, when: 'value <= self.?minReadySeconds.orValue(0.0)', says: must be more than `minReadySeconds`}
  - {in: [autoscaling.v1.HorizontalPodAutoscalerSpec, autoscaling.v2.HorizontalPodAutoscalerSpec], field: .minReplicas, when: self.maxReplicas > 0.0 && value > self.maxReplicas, says: is more than `maxReplicas`}
  - in: autoscaling.v2.MetricSpec
    field: .type
    when: 'size(self) > 1 && !({"Resource": "resource", "ContainerResource": "containerResource", "Pods": "pods", "Object": "object", "External": "external"}[value] in self)'
    says: is ${code(value)}, and the metric has no block of that name

  - {in: core.v1.ServiceSpec, field: ".ports[*].nodePort", when: 'value != 0.0 && self.?type.orValue("") in ["", "ClusterIP"]', says: is allowed only with the type `NodePort` or `LoadBalancer`}
  - {in: core.v1.ServiceSpec, field: .clusterIP, when: 'value == "None" && self.type in ["NodePort", "LoadBalancer"]', says: "cannot be `None` with the type ${code(self.type)}"}
  - {in: core.v1.ServiceSpec, field: [.clusterIP, .ipFamilyPolicy], when: self.type == "ExternalName", says: is not allowed with the type `ExternalName`}
  - in: core.v1.ServiceSpec
    field: .healthCheckNodePort
    when: 'value > 0.0 && (self.?type.orValue("") in ["", "ClusterIP", "NodePort"] || self.?externalTrafficPolicy.orValue("") in ["", "Cluster"])'
    says: "is allowed only with the type `LoadBalancer` and `externalTrafficPolicy: Local`"
  - in: core.v1.ServiceSpec
    field: .externalTrafficPolicy
    when: 'self.?type.orValue("") in ["", "ClusterIP", "ExternalName"] && size(self.?externalIPs.orValue([])) == 0'
    says: is allowed only with the type `NodePort` or `LoadBalancer`, or with `externalIPs`
  - in: core.v1.ServiceSpec
    field: [.loadBalancerSourceRanges, .loadBalancerClass, .allocateLoadBalancerNodePorts]
    when: 'self.?type.orValue("") in ["", "ClusterIP", "NodePort"] && value != []'
    says: is allowed only with the type `LoadBalancer`

  - in: apiextensions.v1.CustomResourceDefinition
    field: .metadata.name
    when: 'self.spec.names.plural != "" && self.spec.group != "" && value != self.spec.names.plural + "." + self.spec.group && !isPlaceholder([self.spec.names.plural, self.spec.group])'
    says: must be the plural and the group, ${code(self.spec.names.plural + "." + self.spec.group)}
  - in: apiextensions.v1.CustomResourceDefinitionSpec
    field: .versions
    when: 'size(value) > 0 && size(value.filter(version, version.?storage.orValue(false))) != 1'
    says: "must have exactly one version with `storage: true`"
  - {in: apiextensions.v1.CustomResourceConversion, field: .webhook.clientConfig, when: self.strategy == "None", says: "is allowed only with `strategy: Webhook`"}
  - {in: apiextensions.v1.JSONSchemaProps, field: .additionalProperties, when: value != true && size(self.properties) > 0, says: cannot be set together with `properties`}
  - {in: apiextensions.v1.JSONSchemaProps, field: .default, when: 'size(self.enum) > 0 && !(value in self.enum)', says: is not one of the values in `enum`}
  - in: apiextensions.v1.JSONSchemaProps
    field: .default
    when: '!("x-kubernetes-int-or-string" in self) && type(value) != {"string": string, "integer": double, "number": double, "boolean": bool, "array": list, "object": map}[self.type]'
    says: does not have the field's type, ${code(self.type)}
  - in: apiextensions.v1.JSONSchemaProps
    field: '["x-kubernetes-list-map-keys"][*]'
    when: '!(value in self.items.?required.orValue([])) && !("default" in self.items.properties[value])'
    says: is ${code(value)}, so that field must be required or have a default
  - in: apiregistration.v1.APIService
    field: .metadata.name
    when: 'value != self.spec.version + "." + self.spec.group && !isPlaceholder([self.spec.version, self.spec.group])'
    says: must be the version and the group, ${code(self.spec.version + "." + self.spec.group)}
  - {in: apiregistration.v1.APIServiceSpec, field: .insecureSkipTLSVerify, when: 'value == true && self.caBundle != "" && !isPlaceholder(self.caBundle)', says: cannot be true beside a `caBundle`}

messages:
  default: The API server will refuse ${title}, because ${field} ${says}.
  strategy: The API server will refuse ${title} if the chart is installed with ${setting}, because ${field} is printed whatever the type is.

snippets:
  strategy: Print `rollingUpdate` only if the type is `RollingUpdate`.

advice: >
  ${path.name == "labels" ?
  "Give the pods the labels that the selector asks for. The selector of an existing workload cannot be changed." :
  "Correct one of the two fields, or delete the one that you do not mean."}

examples:
  wrong:
    - manifests: |
        apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: agent}
        spec:
          selector: {matchLabels: {app: agent, tier: node}}
          template:
            metadata:
              labels: {app: agent}
            spec: {containers: [{name: main, image: "example.com/agent:1"}]}
    - manifests: |
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: web}
        spec:
          minAvailable: 1
          maxUnavailable: 1
  right:
    - about: A StatefulSet's claim templates are volumes too.
      manifests: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          selector: {matchLabels: {app: db}}
          volumeClaimTemplates:
            - metadata: {name: data}
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
          template:
            metadata: {labels: {app: db}}
            spec:
              containers:
                - {name: main, image: "example.com/db:1", volumeMounts: [{name: data, mountPath: /data}]}
