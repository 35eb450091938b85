id: invalid-value
summary: A field of a built-in kind has a value that the API server refuses.
description: >
  The value is not one of the field's choices, lies outside its range, or is not the quantity, port, address, path or
  schedule that it must be. A placeholder that another tool fills in, such as `$VAR`, is not checked. Only the common
  validations are known offline; `--dry-run` has a server run them all.
severity: error
evidence:
  - https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go

validations:
  - {in: api.resource.Quantity, format: quantity}
  - {in: core.v1.ResourceRequirements, field: [".limits[*]", ".requests[*]"], when: quantity(value) < 0.0, says: is negative}
  - {in: core.v1.PersistentVolumeClaimSpec, field: .resources.requests.storage, when: quantity(value) <= 0.0, says: must be more than 0}
  - in: core.v1.ResourceRequirements
    field: .limits[*]
    when: 'key.contains("/") && !key.contains("kubernetes.io/") && quantity(value) > 0.0 && double(int(quantity(value))) != quantity(value)'
    says: is ${code(value)}, but must be a whole number
  - in: core.v1.ResourceFieldSelector
    field: .divisor
    when: 'self.resource.endsWith(".cpu") && quantity(value) > 0.0 && !(quantity(value) in [0.001, 1.0])'
    says: is ${code(value)}, but must be `1` or `1m` for CPU
  - in: core.v1.ResourceFieldSelector
    field: .divisor
    when: 'self.resource.endsWith(".memory") && quantity(value) > 0.0 && quantity(value) < 1.0'
    says: is ${code(value)}, but must be one unit of memory, such as `1`, `1M` or `1Mi`

  - {in: [apps.v1.DeploymentSpec, apps.v1.StatefulSetSpec, apps.v1.DaemonSetSpec, apps.v1.ReplicaSetSpec], field: .template.spec.restartPolicy, enum: [Always]}
  - {in: batch.v1.JobSpec, field: .template.spec.restartPolicy, enum: [Never, OnFailure]}
  - {in: core.v1.PodSpec, field: [.restartPolicy, .dnsPolicy, .preemptionPolicy], enum: openapi}
  - {in: core.v1.Container, field: [.imagePullPolicy, .terminationMessagePolicy], enum: openapi}
  - {in: [core.v1.ContainerPort, core.v1.ServicePort, core.v1.EndpointPort, discovery.v1.EndpointPort, networking.v1.NetworkPolicyPort], field: .protocol, enum: openapi}
  - {in: core.v1.HTTPGetAction, field: .scheme, enum: openapi}
  - {in: [core.v1.SeccompProfile, core.v1.AppArmorProfile, core.v1.HostPathVolumeSource, apps.v1.DeploymentStrategy, apps.v1.DaemonSetUpdateStrategy, apps.v1.StatefulSetUpdateStrategy], field: .type, enum: openapi}
  - {in: core.v1.PodSecurityContext, field: [.fsGroupChangePolicy, .supplementalGroupsPolicy], enum: openapi}
  - {in: core.v1.SecurityContext, field: .procMount, enum: openapi}
  - {in: core.v1.PodOS, field: .name, enum: [linux, windows]}
  - {in: core.v1.ContainerResizePolicy, field: .restartPolicy, enum: [NotRequired, RestartContainer]}
  - {in: batch.v1.PodFailurePolicyRule, field: [.action, .onExitCodes.operator], enum: openapi}
  - {in: core.v1.ServiceSpec, field: .trafficDistribution, enum: [PreferClose, PreferSameZone, PreferSameNode]}
  - {in: core.v1.ResourceQuotaSpec, field: ".scopes[*]", enum: openapi}
  - {in: core.v1.LimitRangeItem, field: .type, enum: [Container, Pod, PersistentVolumeClaim], when: '!value.contains("/")'}
  - {in: apiextensions.v1.CustomResourceConversion, field: .strategy, enum: [None, Webhook]}
  - {in: core.v1.VolumeMount, field: .mountPropagation, enum: openapi}
  - {in: core.v1.NodeSelectorRequirement, field: .operator, enum: openapi}
  - {in: meta.v1.LabelSelectorRequirement, field: .operator, enum: [In, NotIn, Exists, DoesNotExist], when: 'object.kind != "HorizontalPodAutoscaler"'}
  # Kubernetes 1.35 adds two operators, behind a feature gate.
  - {in: core.v1.Toleration, field: [.operator, .effect], enum: openapi, when: '!(value in ["Gt", "Lt"])'}
  - {in: core.v1.TopologySpreadConstraint, field: [.whenUnsatisfiable, .nodeAffinityPolicy, .nodeTaintsPolicy], enum: openapi}
  - {in: apps.v1.StatefulSetSpec, field: .podManagementPolicy, enum: openapi}
  - {in: apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy, field: [.whenDeleted, .whenScaled], enum: [Retain, Delete]}
  - {in: batch.v1.CronJobSpec, field: .concurrencyPolicy, enum: openapi}
  - {in: batch.v1.JobSpec, field: [.completionMode, .podReplacementPolicy], enum: openapi}
  - {in: core.v1.ServiceSpec, field: [.type, .sessionAffinity, .externalTrafficPolicy, .internalTrafficPolicy, .ipFamilyPolicy, ".ipFamilies[*]"], enum: openapi}
  - {in: [core.v1.PersistentVolumeClaimSpec, core.v1.PersistentVolumeSpec], field: [".accessModes[*]", .volumeMode, .persistentVolumeReclaimPolicy], enum: openapi}
  - {in: storage.v1.StorageClass, field: .reclaimPolicy, enum: [Delete, Retain]}
  - {in: storage.v1.StorageClass, field: .volumeBindingMode, enum: openapi}
  - {in: discovery.v1.EndpointSlice, field: .addressType, enum: openapi}
  - {in: networking.v1.HTTPIngressPath, field: .pathType, enum: openapi}
  - {in: networking.v1.NetworkPolicySpec, field: ".policyTypes[*]", enum: openapi}
  - {in: policy.v1.PodDisruptionBudgetSpec, field: .unhealthyPodEvictionPolicy, enum: openapi}
  - {in: scheduling.v1.PriorityClass, field: .preemptionPolicy, enum: openapi}
  - {in: rbac.v1.RoleBinding, field: .roleRef.kind, enum: [Role, ClusterRole]}
  - {in: rbac.v1.ClusterRoleBinding, field: .roleRef.kind, enum: [ClusterRole]}
  - {in: rbac.v1.RoleRef, field: .apiGroup, enum: [rbac.authorization.k8s.io]}
  - {in: rbac.v1.Subject, field: .kind, enum: [ServiceAccount, User, Group]}
  - {in: rbac.v1.Subject, field: .apiGroup, enum: [rbac.authorization.k8s.io], when: 'self.kind in ["User", "Group"]'}
  - {in: rbac.v1.Subject, field: .apiGroup, when: self.kind == "ServiceAccount", says: must be empty for a ServiceAccount}
  - {in: autoscaling.v2.MetricSpec, field: .type, enum: [Resource, ContainerResource, Pods, Object, External]}
  - {in: autoscaling.v2.MetricTarget, field: .type, enum: [Utilization, Value, AverageValue]}
  - {in: autoscaling.v2.HPAScalingPolicy, field: .type, enum: [Pods, Percent]}
  - {in: autoscaling.v2.HPAScalingRules, field: .selectPolicy, enum: [Max, Min, Disabled]}
  - {in: &webhooks [admissionregistration.v1.MutatingWebhook, admissionregistration.v1.ValidatingWebhook], field: [.failurePolicy, .matchPolicy], enum: openapi}
  - {in: *webhooks, field: .sideEffects, enum: [None, NoneOnDryRun]}
  - {in: admissionregistration.v1.MutatingWebhook, field: .reinvocationPolicy, enum: [Never, IfNeeded]}
  - {in: [admissionregistration.v1.RuleWithOperations, admissionregistration.v1.NamedRuleWithOperations], field: ".operations[*]", enum: openapi}
  - {in: admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec, field: ".validationActions[*]", enum: [Deny, Warn, Audit]}
  - {in: admissionregistration.v1.RuleWithOperations, field: .scope, enum: [Cluster, Namespaced, "*"]}
  - {in: apiextensions.v1.CustomResourceDefinitionSpec, field: .scope, enum: [Namespaced, Cluster]}
  - {in: apiextensions.v1.JSONSchemaProps, field: .type, enum: [object, array, string, integer, number, boolean]}
  - {in: apiextensions.v1.CustomResourceColumnDefinition, field: .type, enum: [integer, number, string, boolean, date]}
  - in: core.v1.EnvVarSource
    field: .fieldRef.fieldPath
    enum: [metadata.name, metadata.namespace, metadata.uid, spec.nodeName, spec.serviceAccountName, status.hostIP, status.hostIPs, status.podIP, status.podIPs]
    when: '!value.matches("^metadata[.](labels|annotations)[\\[]|^spec[.]host$")'
  - {in: core.v1.ObjectFieldSelector, field: .apiVersion, enum: [v1]}
  - in: core.v1.ObjectFieldSelector
    field: .fieldPath
    when: value.matches("^metadata[.](labels|annotations)[[]") && !value.matches("[[]'.*']$")
    says: is ${code(value)}, but must have its key in single quotes
  - in: core.v1.DownwardAPIVolumeFile
    field: .fieldRef.fieldPath
    enum: [metadata.name, metadata.namespace, metadata.uid, metadata.labels, metadata.annotations]
    when: '!value.contains("[")'
  - in: core.v1.ResourceFieldSelector
    field: .resource
    enum: [limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory, requests.ephemeral-storage]
    when: '!value.contains(".hugepages-")'

  # Most fields take an empty string for "not set". These do not.
  - {in: networking.v1.IngressSpec, field: .ingressClassName, required: true, when: &isEmpty value == "", says: &leaveOut is empty. Leave it out to get the default}
  - {in: core.v1.ServiceSpec, field: [.ipFamilyPolicy, .internalTrafficPolicy, .trafficDistribution, .loadBalancerClass], required: true, when: *isEmpty, says: *leaveOut}
  - {in: batch.v1.CronJobSpec, field: .timeZone, required: true, when: *isEmpty, says: *leaveOut}
  - {in: networking.v1.NetworkPolicyPort, field: .protocol, required: true, when: *isEmpty, says: *leaveOut}
  - {in: storage.v1.StorageClass, field: .volumeBindingMode, required: true, when: *isEmpty, says: *leaveOut}
  - {in: scheduling.v1.PriorityClass, field: .preemptionPolicy, required: true, when: *isEmpty, says: *leaveOut}
  - {in: core.v1.PersistentVolumeClaimSpec, field: .volumeMode, required: true, when: *isEmpty, says: *leaveOut}
  - {in: policy.v1.PodDisruptionBudgetSpec, field: [.minAvailable, .maxUnavailable, .unhealthyPodEvictionPolicy], required: true, when: *isEmpty, says: *leaveOut}
  - {in: *webhooks, field: [.failurePolicy, .matchPolicy, .reinvocationPolicy], required: true, when: *isEmpty, says: *leaveOut}

  # A port of 0 means that none is set.
  - {in: core.v1.ContainerPort, field: [.containerPort, .hostPort], min: 0, max: 65535}
  - {in: core.v1.ServicePort, field: [.port, .targetPort, .nodePort], min: 0, max: 65535, format: port-name}
  - {in: [core.v1.HTTPGetAction, core.v1.TCPSocketAction, core.v1.GRPCAction, core.v1.EndpointPort], field: .port, min: 0, max: 65535, format: port-name}
  - {in: networking.v1.ServiceBackendPort, field: .number, min: 0, max: 65535}
  - {in: [networking.v1.NetworkPolicyPort, admissionregistration.v1.ServiceReference, apiregistration.v1.ServiceReference], field: [.port, .endPort], min: 1, max: 65535, format: port-name}

  - {in: [apps.v1.DeploymentSpec, apps.v1.ReplicaSetSpec, apps.v1.DaemonSetSpec], field: [.replicas, .minReadySeconds, .revisionHistoryLimit], min: 0}
  - {in: apps.v1.StatefulSetSpec, field: [.replicas, .minReadySeconds, .ordinals.start, .updateStrategy.rollingUpdate.partition], min: 0}
  - {in: [apps.v1.RollingUpdateDeployment, apps.v1.RollingUpdateDaemonSet, policy.v1.PodDisruptionBudgetSpec], field: [.maxSurge, .maxUnavailable, .minAvailable], min: 0, format: percentage}
  - in: [apps.v1.RollingUpdateDeployment, apps.v1.RollingUpdateDaemonSet, policy.v1.PodDisruptionBudgetSpec]
    field: [.maxUnavailable, .minAvailable]
    when: type(value) == string && value.matches("^[0-9]+%$") && double(value.split("%")[0]) > 100.0
    says: is ${code(value)}, but must be at most 100%
  - {in: batch.v1.JobSpec, field: [.parallelism, .completions, .backoffLimit, .activeDeadlineSeconds, .ttlSecondsAfterFinished], min: 0}
  - {in: batch.v1.CronJobSpec, field: [.startingDeadlineSeconds, .successfulJobsHistoryLimit, .failedJobsHistoryLimit], min: 0}
  - {in: core.v1.PodSpec, field: .activeDeadlineSeconds, min: 1}
  - {in: core.v1.Probe, field: .terminationGracePeriodSeconds, min: 1}
  - {in: core.v1.PodDNSConfig, field: .nameservers, when: size(value) > 3, says: may have at most 3 entries}
  - {in: core.v1.ServiceSpec, field: .sessionAffinityConfig.clientIP.timeoutSeconds, min: 1, max: 86400, when: self.sessionAffinity == "ClientIP"}
  - {in: core.v1.Probe, field: [.initialDelaySeconds, .timeoutSeconds, .periodSeconds, .successThreshold, .failureThreshold], min: 0}
  - {in: core.v1.Container, field: [.livenessProbe.successThreshold, .startupProbe.successThreshold], max: 1}
  - {in: [core.v1.SecurityContext, core.v1.PodSecurityContext], field: [.runAsUser, .runAsGroup, .fsGroup, ".supplementalGroups[*]"], min: 0, max: 2147483647}
  - in: [core.v1.SecretVolumeSource, core.v1.ConfigMapVolumeSource, core.v1.ProjectedVolumeSource, core.v1.DownwardAPIVolumeSource, core.v1.KeyToPath, core.v1.DownwardAPIVolumeFile]
    field: [.defaultMode, .mode]
    min: 0
    max: 511
    says: is ${value}, but must be from 0 to 511, which is 0777 in octal
  - {in: core.v1.ServiceAccountTokenProjection, field: .expirationSeconds, min: 600}
  - {in: [core.v1.WeightedPodAffinityTerm, core.v1.PreferredSchedulingTerm], field: .weight, min: 0, max: 100}
  - {in: core.v1.TopologySpreadConstraint, field: .maxSkew, min: 0}
  # A feature gate lets an autoscaler's minimum be 0, for a metric that is not measured on the pods.
  - {in: [autoscaling.v1.HorizontalPodAutoscalerSpec, autoscaling.v2.HorizontalPodAutoscalerSpec], field: .minReplicas, min: 1, when: 'value < 0.0 || !self.?metrics.orValue([]).exists(metric, metric.type in ["Object", "External"])'}
  - {in: [autoscaling.v1.HorizontalPodAutoscalerSpec, autoscaling.v2.HorizontalPodAutoscalerSpec], field: .maxReplicas, min: 0}
  - {in: autoscaling.v2.MetricTarget, field: .averageUtilization, min: 1}
  - {in: autoscaling.v2.HPAScalingRules, field: .stabilizationWindowSeconds, min: 0, max: 3600}
  - {in: autoscaling.v2.HPAScalingPolicy, field: .periodSeconds, min: 0, max: 1800}
  - {in: *webhooks, field: .timeoutSeconds, min: 1, max: 30}
  - {in: scheduling.v1.PriorityClass, field: .value, max: 1000000000, when: '!self.metadata.name.startsWith("system-")'}

  - {in: batch.v1.CronJobSpec, field: .schedule, format: cron}
  - {in: batch.v1.CronJobSpec, field: .timeZone, format: time-zone}
  - {in: core.v1.VolumeMount, field: [.subPath, .subPathExpr], format: relative-path}
  - {in: [core.v1.KeyToPath, core.v1.DownwardAPIVolumeFile, core.v1.ServiceAccountTokenProjection], field: .path, format: relative-path}
  - {in: [core.v1.HostPathVolumeSource, core.v1.LocalVolumeSource], field: .path, format: path}
  - {in: [core.v1.NFSVolumeSource, admissionregistration.v1.ServiceReference], field: .path, format: absolute-path}
  - {in: networking.v1.HTTPIngressPath, field: .path, format: absolute-path}
  - in: networking.v1.HTTPIngressPath
    field: .path
    when: 'self.pathType in ["Exact", "Prefix"] && value.matches("//|/[.][.]?(/|$)|%2[fF]")'
    says: is ${code(value)}, but may not have `//`, `/./`, `/../` or `%2F`
  - {in: networking.v1.IngressClassSpec, field: .controller, when: '!value.contains("/")', says: "must be a domain with a path, such as `example.com/ingress`"}
  - {in: [admissionregistration.v1.WebhookClientConfig, apiextensions.v1.WebhookClientConfig], field: .url, when: 'value.startsWith("http://")', says: "must start with `https://`"}
  - in: [admissionregistration.v1.RuleWithOperations, admissionregistration.v1.NamedRuleWithOperations]
    field: [.operations, .apiGroups, .apiVersions]
    when: size(value) > 1 && "*" in value
    says: may have nothing else beside `*`
  - {in: core.v1.PersistentVolumeClaimSpec, field: .accessModes, when: '"ReadWriteOncePod" in value && value.exists(mode, mode != "ReadWriteOncePod")', says: may have nothing else beside `ReadWriteOncePod`}
  - {in: apiextensions.v1.CustomResourceDefinitionSpec, field: .group, when: '!value.contains(".")', says: must be a domain with at least one dot}
  - {in: apiextensions.v1.JSONSchemaProps, field: .uniqueItems, when: value == true, says: "cannot be true. Use `x-kubernetes-list-type: set`"}
  - {in: apiextensions.v1.JSONSchemaProps, field: '["x-kubernetes-preserve-unknown-fields"]', when: value == false, says: must be true or left out}
  - {in: networking.v1.IngressRule, field: .host, when: 'value.matches("^[0-9]{1,3}([.][0-9]{1,3}){3}$")', says: "is an IP address, but must be a host name"}
  - {in: core.v1.ServiceSpec, field: [.clusterIP, ".externalIPs[*]"], format: ip, when: value != "None"}
  - {in: [core.v1.HostAlias, core.v1.EndpointAddress], field: .ip, format: ip}
  - {in: core.v1.PodDNSConfig, field: ".nameservers[*]", format: ip}
  - {in: core.v1.ServiceSpec, field: ".loadBalancerSourceRanges[*]", format: cidr}
  - {in: networking.v1.IPBlock, field: [.cidr, ".except[*]"], format: cidr}
  - {in: core.v1.Secret, field: ".data[*]", format: base64}
  - {in: core.v1.ConfigMap, field: ".binaryData[*]", format: base64, says: must be base64}

  - {field: .metadata.annotations, when: &tooLarge 'dataBytes(value) + keyBytes(value) > 262144.0', says: &annotationLimit holds more than the 256 KiB that annotations may have}
  - {in: core.v1.PodTemplateSpec, field: .metadata.annotations, when: *tooLarge, says: *annotationLimit}
  - {in: core.v1.ConfigMap, field: .data, when: dataBytes(value) > 1048576.0, says: holds more than the 1 MiB that a ConfigMap may have}
  - {in: core.v1.Secret, field: .stringData, when: dataBytes(value) > 1048576.0, says: holds more than the 1 MiB that a Secret may have}

messages:
  default: The API server will refuse ${title}, because ${field} ${says}.

advice: Correct the value.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec:
          accessModes: [ReadWriteOnce]
          resources: {requests: {storage: 10GiB}}
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec:
          ports:
            - {port: 80, protocol: HTTP}
  right:
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec:
          ports:
            - {port: 80, protocol: TCP, appProtocol: http}
