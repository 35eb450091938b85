id: missing-field
summary: An object lacks a field that the API server requires.
description: >
  The API server refuses a built-in object without certain fields, such as a container's image or an Ingress path's
  type. Nothing is reported for a patch, or for a server-side apply that plainly sets only a part of an existing object.
  Where a chart leaves a value empty for its installer to fill in, the finding is a warning.
severity: error
evidence:
  - https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go

validations:
  # A document with no name at all is no object, and is reported as not checked.
  - {field: .metadata.name, required: true, when: 'value == "" && !has(self.metadata.generateName)'}
  - in: [apps.v1.Deployment, apps.v1.StatefulSet, apps.v1.DaemonSet, apps.v1.ReplicaSet, batch.v1.Job, batch.v1.CronJob, batch.v1.JobTemplateSpec, core.v1.PodTemplateSpec]
    field: .spec
    required: true
  - in: [core.v1.Pod, core.v1.Service, core.v1.PersistentVolume, networking.v1.Ingress, autoscaling.v1.HorizontalPodAutoscaler, autoscaling.v2.HorizontalPodAutoscaler, apiregistration.v1.APIService, apiextensions.v1.CustomResourceDefinition, admissionregistration.v1.ValidatingAdmissionPolicy, admissionregistration.v1.ValidatingAdmissionPolicyBinding]
    field: .spec
    required: true
  - {in: core.v1.PersistentVolumeClaim, field: .spec, required: true, when: object.kind == "PersistentVolumeClaim"}
  - {in: [apps.v1.DeploymentSpec, apps.v1.StatefulSetSpec, apps.v1.DaemonSetSpec, apps.v1.ReplicaSetSpec], field: [.selector, .template], required: true}
  - {in: [apps.v1.DeploymentSpec, apps.v1.StatefulSetSpec, apps.v1.DaemonSetSpec, apps.v1.ReplicaSetSpec], field: .selector, when: 'size(value.?matchLabels.orValue({})) + size(value.?matchExpressions.orValue([])) == 0', says: is empty}
  - {in: batch.v1.JobSpec, field: .template, required: true}
  - {in: batch.v1.JobSpec, field: .template.spec.restartPolicy, required: true, when: has(self.template.spec), says: is missing. A Job needs `Never` or `OnFailure`}
  - {in: batch.v1.JobSpec, field: .completions, required: true, when: 'self.completionMode == "Indexed" && !has(self.completions) && has(self.parallelism)'}
  - {in: batch.v1.CronJobSpec, field: [.schedule, .jobTemplate], required: true}

  - {in: core.v1.PodSpec, field: .containers, required: true}
  - {in: core.v1.PodSpec, field: .dnsConfig.nameservers, required: true, when: self.dnsPolicy == "None"}
  - {in: core.v1.Container, field: [.name, .image], required: true}
  - {in: core.v1.ContainerPort, field: .containerPort, required: true}
  - {in: [core.v1.EnvVar, core.v1.Volume, core.v1.HTTPHeader, core.v1.Sysctl, core.v1.PodDNSConfigOption, core.v1.ConfigMapEnvSource, core.v1.SecretEnvSource, core.v1.ConfigMapVolumeSource, core.v1.ConfigMapProjection, core.v1.SecretProjection], field: .name, required: true}
  - {in: core.v1.EnvVarSource, anyOf: [fieldRef, resourceFieldRef, configMapKeyRef, secretKeyRef, fileKeyRef]}
  - {in: core.v1.EnvFromSource, anyOf: [configMapRef, secretRef]}
  - {in: [core.v1.ConfigMapKeySelector, core.v1.SecretKeySelector], field: [.name, .key], required: true}
  - {in: core.v1.ObjectFieldSelector, field: .fieldPath, required: true}
  - {in: core.v1.ResourceFieldSelector, field: .resource, required: true}
  - {in: core.v1.VolumeMount, field: [.name, .mountPath], required: true}
  - {in: core.v1.Probe, anyOf: [exec, httpGet, tcpSocket, grpc]}
  - {in: core.v1.LifecycleHandler, anyOf: [exec, httpGet, tcpSocket, sleep]}
  - {in: core.v1.ExecAction, field: .command, required: true}
  - {in: [core.v1.HTTPGetAction, core.v1.TCPSocketAction, core.v1.GRPCAction, core.v1.ServicePort, core.v1.EndpointPort], field: .port, required: true}
  - {in: [core.v1.SeccompProfile, core.v1.AppArmorProfile], field: .type, required: true}
  - {in: [core.v1.SeccompProfile, core.v1.AppArmorProfile], field: .localhostProfile, required: true, when: self.type == "Localhost" && !has(self.localhostProfile)}
  - {in: core.v1.SecretVolumeSource, field: .secretName, required: true}
  - {in: core.v1.PersistentVolumeClaimVolumeSource, field: .claimName, required: true}
  - {in: [core.v1.HostPathVolumeSource, core.v1.LocalVolumeSource, core.v1.DownwardAPIVolumeFile, core.v1.ServiceAccountTokenProjection], field: .path, required: true}
  - {in: core.v1.DownwardAPIVolumeFile, anyOf: [fieldRef, resourceFieldRef]}
  - {in: core.v1.DownwardAPIVolumeFile, field: .resourceFieldRef.containerName, required: true, when: has(self.resourceFieldRef)}
  - {in: core.v1.EphemeralVolumeSource, field: .volumeClaimTemplate.spec, required: true}
  - {in: core.v1.NFSVolumeSource, field: [.server, .path], required: true}
  - {in: core.v1.CSIVolumeSource, field: .driver, required: true}
  - {in: core.v1.CSIPersistentVolumeSource, field: [.driver, .volumeHandle], required: true}
  - {in: core.v1.KeyToPath, field: [.key, .path], required: true}
  - {in: core.v1.HostAlias, field: .ip, required: true}
  - {in: core.v1.NodeSelector, field: .nodeSelectorTerms, required: true}
  - {in: [core.v1.NodeSelectorRequirement, meta.v1.LabelSelectorRequirement], field: [.key, .operator], required: true, when: 'object.kind != "HorizontalPodAutoscaler"'}
  - {in: [core.v1.NodeSelectorRequirement, meta.v1.LabelSelectorRequirement], field: .values, required: true, when: 'self.operator in ["In", "NotIn", "Gt", "Lt"] && object.kind != "HorizontalPodAutoscaler"'}
  - {in: core.v1.PodAffinityTerm, field: .topologyKey, required: true}
  - {in: core.v1.WeightedPodAffinityTerm, field: [.weight, .podAffinityTerm], required: true}
  - {in: core.v1.PreferredSchedulingTerm, field: .weight, required: true}
  - {in: core.v1.TopologySpreadConstraint, field: [.maxSkew, .topologyKey, .whenUnsatisfiable], required: true}
  - {in: core.v1.Toleration, field: .key, required: true, when: 'self.?operator.orValue("") in ["", "Equal"]', says: is missing. Only the operator `Exists` works without one}

  - in: core.v1.ServiceSpec
    field: .ports
    required: true
    when: >
      self.?type.orValue("") in ["", "ClusterIP", "NodePort", "LoadBalancer"] && self.?clusterIP.orValue("") != "None" &&
      !("None" in self.?clusterIPs.orValue([])) && !isPlaceholder(self.?clusterIP.orValue(""))
  - {in: [core.v1.ServiceSpec, core.v1.EndpointSubset], field: ".ports[*].name", required: true, when: size(self.ports) > 1 && item != null, says: is missing. Each of several ports needs a name}
  - {in: core.v1.ServiceSpec, field: .externalName, required: true, when: self.type == "ExternalName"}
  - {in: core.v1.EndpointAddress, field: .ip, required: true}
  - {in: core.v1.EndpointSubset, anyOf: [addresses, notReadyAddresses]}
  - {in: discovery.v1.EndpointSlice, field: .addressType, required: true}
  - {in: networking.v1.IngressSpec, anyOf: [rules, defaultBackend]}
  - {in: networking.v1.HTTPIngressRuleValue, field: .paths, required: true}
  - {in: networking.v1.HTTPIngressPath, field: [.pathType, .backend], required: true}
  - {in: networking.v1.HTTPIngressPath, field: .path, required: true, when: 'self.pathType in ["Exact", "Prefix"]'}
  - {in: networking.v1.IngressBackend, anyOf: [service, resource]}
  - {in: networking.v1.IngressServiceBackend, field: [.name, .port], required: true}
  - {in: networking.v1.ServiceBackendPort, anyOf: [number, name]}
  - {in: networking.v1.IngressClassSpec, field: .controller, required: true}
  - {in: networking.v1.NetworkPolicyPeer, anyOf: [podSelector, namespaceSelector, ipBlock]}
  - {in: networking.v1.IPBlock, field: .cidr, required: true}

  - {in: core.v1.PersistentVolumeClaimSpec, field: [.accessModes, .resources.requests.storage], required: true, when: value != 0.0}
  - {in: core.v1.PersistentVolumeSpec, field: [.accessModes, .capacity.storage], required: true, when: value != 0.0}
  - {in: core.v1.PersistentVolumeSpec, field: .nodeAffinity, required: true, when: has(self.local)}
  - in: core.v1.PersistentVolume
    field: .spec
    when: >
      size(value) > 0 && value.all(name, name in ["accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity",
      "persistentVolumeReclaimPolicy", "storageClassName", "volumeAttributesClassName", "volumeMode"])
    says: needs a source, such as `csi`, `nfs` or `local`
  - {in: storage.v1.StorageClass, field: .provisioner, required: true}
  - {in: node.v1.RuntimeClass, field: .handler, required: true}
  - {in: core.v1.LimitRangeItem, field: .type, required: true}
  - in: core.v1.Secret
    field: .type
    when: 'value == "kubernetes.io/tls" && ["tls.crt", "tls.key"].exists(name, !(name in merged(self.?data.orValue({}), self.?stringData.orValue({}))))'
    says: is `kubernetes.io/tls`, which needs the keys `tls.crt` and `tls.key`
  - in: core.v1.Secret
    field: .type
    when: 'value == "kubernetes.io/dockerconfigjson" && !(".dockerconfigjson" in merged(self.?data.orValue({}), self.?stringData.orValue({})))'
    says: is `kubernetes.io/dockerconfigjson`, which needs the key `.dockerconfigjson`
  - in: core.v1.Secret
    field: '.data[".dockerconfigjson"]'
    required: true
    when: 'value == "" && self.type == "kubernetes.io/dockerconfigjson" && !has(self.stringData)'
    says: is empty, but must be JSON. `e30=` stands for an empty object
  - in: core.v1.Secret
    field: .type
    when: 'value == "kubernetes.io/basic-auth" && !["username", "password"].exists(name, name in merged(self.?data.orValue({}), self.?stringData.orValue({})))'
    says: is `kubernetes.io/basic-auth`, which needs the key `username` or `password`
  - in: core.v1.Secret
    field: .type
    when: 'value == "kubernetes.io/ssh-auth" && !("ssh-privatekey" in merged(self.?data.orValue({}), self.?stringData.orValue({})))'
    says: is `kubernetes.io/ssh-auth`, which needs the key `ssh-privatekey`
  - {in: core.v1.Secret, field: '.metadata.annotations["kubernetes.io/service-account.name"]', required: true, when: self.type == "kubernetes.io/service-account-token"}

  - {in: [rbac.v1.RoleBinding, rbac.v1.ClusterRoleBinding], field: .roleRef, required: true}
  - {in: [rbac.v1.RoleRef, rbac.v1.Subject, autoscaling.v1.CrossVersionObjectReference, autoscaling.v2.CrossVersionObjectReference], field: [.kind, .name], required: true}
  - {in: rbac.v1.ClusterRoleBinding, field: ".subjects[*].namespace", required: true, when: item.kind == "ServiceAccount"}
  - {in: rbac.v1.PolicyRule, field: .verbs, required: true}
  - {in: rbac.v1.PolicyRule, field: [.apiGroups, .resources], required: true, when: 'size(self.?nonResourceURLs.orValue([])) == 0'}
  - {in: rbac.v1.AggregationRule, field: .clusterRoleSelectors, required: true}

  - {in: [autoscaling.v1.HorizontalPodAutoscalerSpec, autoscaling.v2.HorizontalPodAutoscalerSpec], field: [.scaleTargetRef, .maxReplicas], required: true}
  - {in: [autoscaling.v2.MetricSpec, autoscaling.v2.MetricTarget], field: .type, required: true}
  - {in: autoscaling.v2.MetricSpec, anyOf: [resource, containerResource, pods, object, external]}
  - {in: [autoscaling.v2.ResourceMetricSource, autoscaling.v2.ContainerResourceMetricSource], field: [.name, .target], required: true}
  - {in: [autoscaling.v2.PodsMetricSource, autoscaling.v2.ObjectMetricSource, autoscaling.v2.ExternalMetricSource], field: [.metric.name, .target], required: true}
  - {in: autoscaling.v2.MetricTarget, anyOf: [averageUtilization, averageValue, value]}
  - {in: autoscaling.v2.ContainerResourceMetricSource, field: .container, required: true}
  - {in: autoscaling.v2.PodsMetricSource, field: .target.averageValue, required: true, when: has(self.target.value) || has(self.target.averageUtilization)}
  - {in: autoscaling.v2.ResourceMetricSource, field: .target, anyOf: [averageUtilization, averageValue], when: has(value.value)}
  - {in: autoscaling.v2.HPAScalingRules, field: .policies, required: true, when: 'value == []'}
  - {in: autoscaling.v2.HPAScalingPolicy, field: [.type, .value, .periodSeconds], required: true}

  - {in: [admissionregistration.v1.MutatingWebhook, admissionregistration.v1.ValidatingWebhook], field: [.name, .clientConfig, .sideEffects, .admissionReviewVersions], required: true}
  - {in: [admissionregistration.v1.WebhookClientConfig, apiextensions.v1.WebhookClientConfig], anyOf: [service, url]}
  - {in: [admissionregistration.v1.ServiceReference, apiextensions.v1.ServiceReference, apiregistration.v1.ServiceReference], field: [.name, .namespace], required: true}
  - {in: [admissionregistration.v1.RuleWithOperations, admissionregistration.v1.NamedRuleWithOperations], field: [.operations, .apiGroups, .apiVersions, .resources], required: true}
  - {in: admissionregistration.v1.ValidatingAdmissionPolicySpec, field: .matchConstraints.resourceRules, required: true}
  - {in: admissionregistration.v1.ValidatingAdmissionPolicySpec, anyOf: [validations, auditAnnotations]}
  - {in: [admissionregistration.v1.RuleWithOperations, admissionregistration.v1.NamedRuleWithOperations], field: [".apiVersions[*]", ".resources[*]"], required: true}
  - {in: admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec, field: [.policyName, .validationActions], required: true}
  - {in: [admissionregistration.v1.Validation, admissionregistration.v1.Variable, admissionregistration.v1.MatchCondition], field: .expression, required: true}
  - {in: apiregistration.v1.APIServiceSpec, field: [.version, .groupPriorityMinimum, .versionPriority], required: true}
  - {in: apiextensions.v1.CustomResourceDefinitionSpec, field: [.group, .names, .scope, .versions], required: true}
  - {in: apiextensions.v1.CustomResourceDefinitionNames, field: [.kind, .plural], required: true}
  - in: apiextensions.v1.CustomResourceDefinition
    field: '.metadata.annotations["api-approved.kubernetes.io"]'
    required: true
    when: 'self.spec.group.matches("(^|[.])(k8s|kubernetes)[.]io$")'
    says: is missing. A group under `k8s.io` or `kubernetes.io` needs it
  - {in: apiextensions.v1.CustomResourceConversion, field: .webhook, required: true, when: self.strategy == "Webhook"}
  - {in: apiextensions.v1.WebhookConversion, field: .conversionReviewVersions, required: true, when: object.spec.conversion.strategy == "Webhook"}
  - {in: apiextensions.v1.CustomResourceDefinitionVersion, field: [.name, .schema.openAPIV3Schema], required: true}
  - {in: apiextensions.v1.CustomResourceValidation, field: .openAPIV3Schema.type, required: true, when: '!("x-kubernetes-preserve-unknown-fields" in self.openAPIV3Schema)'}
  - in: apiextensions.v1.JSONSchemaProps
    field: .properties[*].type
    required: true
    when: '!("x-kubernetes-preserve-unknown-fields" in item || "x-kubernetes-int-or-string" in item)'
  - {in: apiextensions.v1.JSONSchemaProps, field: .items, required: true, when: 'self.?type.orValue("") == "array"'}
  - {in: apiextensions.v1.CustomResourceColumnDefinition, field: [.name, .type, .jsonPath], required: true}
  - {in: meta.v1.OwnerReference, field: [.apiVersion, .kind, .name, .uid], required: true, when: self in object.metadata.ownerReferences}

messages:
  default: The API server will refuse ${title}, because ${field} ${says}.

advice: Set the field, or delete the unfinished block around it.

examples:
  wrong:
    - manifests: |
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: web}
        spec:
          rules:
            - http:
                paths:
                  - path: /
                    backend: {service: {name: web, port: {number: 80}}}
  right:
    - manifests: |
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: web}
        spec:
          rules:
            - http:
                paths:
                  - path: /
                    pathType: Prefix
                    backend: {service: {name: web, port: {number: 80}}}
