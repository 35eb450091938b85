id: invalid-name
summary: A name, a label or a key has a form that the API server refuses.
description: >
  Names, labels, annotations and the keys of ConfigMaps and Secrets allow only certain characters, up to a certain
  length. They are checked as they are rendered, so a prefix or a release name counts. The metadata of a custom resource
  is checked without its CRD. A placeholder that another tool fills in, such as `$VAR`, is not checked.
severity: error
evidence:
  - https://kubernetes.io/docs/concepts/overview/working-with-objects/names/
  - https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#syntax-and-character-set

validations:
  - {in: core.v1.Service, field: .metadata.name, format: service-name}
  - {in: [core.v1.Namespace, apps.v1.StatefulSet], field: .metadata.name, format: dns-label}
  - {in: batch.v1.CronJob, field: .metadata.name, maxLength: 52}
  # The server copies a Job's name into a label of its pods.
  - {in: batch.v1.Job, field: .metadata.name, maxLength: 63, when: 'self.spec.?manualSelector.orValue(false) != true'}
  # OpenShift and Calico serve some kinds from API servers of their own, which allow other names.
  - field: .metadata.name
    format: dns-subdomain
    when: >
      !self.apiVersion.matches("^(rbac[.]authorization|certificates|events|apiregistration)[.]k8s[.]io/|^policy/|openshift[.]io/|^projectcalico[.]org/") &&
      !(self.kind in ["Event", "IPAddress", "CSIDriver", "LeaseCandidate"])
  - {in: [rbac.v1.Role, rbac.v1.ClusterRole, rbac.v1.RoleBinding, rbac.v1.ClusterRoleBinding, policy.v1.PodDisruptionBudget], field: .metadata.name, format: path-segment}
  # The server drops the namespace of an object that has none.
  - {field: .metadata.namespace, format: dns-label, when: isNamespaced(self)}

  - {field: .metadata.labels, keys: label-key}
  - {field: ".metadata.labels[*]", format: label-value}
  - {field: .metadata.annotations, keys: annotation-key}
  - {field: ".metadata.finalizers[*]", format: label-key}
  - {in: core.v1.PodTemplateSpec, field: .metadata.labels, keys: label-key}
  - {in: core.v1.PodTemplateSpec, field: ".metadata.labels[*]", format: label-value}
  - {in: core.v1.PodTemplateSpec, field: .metadata.annotations, keys: annotation-key}
  - {in: meta.v1.LabelSelector, field: .matchLabels, keys: label-key, when: &validatesSelectors 'object.kind != "HorizontalPodAutoscaler"'}
  - {in: meta.v1.LabelSelector, field: ".matchLabels[*]", format: label-value, when: *validatesSelectors}
  - {in: meta.v1.LabelSelectorRequirement, field: ".values[*]", format: label-value, when: *validatesSelectors}
  - {in: core.v1.ServiceSpec, field: .selector, keys: label-key}
  - {in: core.v1.ServiceSpec, field: ".selector[*]", format: label-value}
  - {in: core.v1.PodSpec, field: .nodeSelector, keys: label-key}
  - {in: core.v1.PodSpec, field: ".nodeSelector[*]", format: label-value}
  - {in: [meta.v1.LabelSelectorRequirement, core.v1.NodeSelectorRequirement, core.v1.Toleration], field: .key, format: label-key, when: *validatesSelectors}
  - {in: core.v1.PodAffinityTerm, field: .topologyKey, format: label-key}
  - {in: core.v1.Toleration, field: .value, format: label-value}

  - {in: [core.v1.Container, core.v1.Volume, core.v1.ServicePort, core.v1.EndpointPort], field: .name, format: dns-label}
  - {in: [core.v1.ContainerPort, networking.v1.ServiceBackendPort], field: .name, format: port-name}
  - {in: core.v1.PodSpec, field: [.serviceAccountName, .priorityClassName, .runtimeClassName, .nodeName], format: dns-subdomain}
  - {in: core.v1.PodSpec, field: [.hostname, .subdomain], format: dns-label}
  - {in: apps.v1.StatefulSetSpec, field: .serviceName, format: dns-label}
  - {in: core.v1.HostAlias, field: ".hostnames[*]", format: dns-subdomain}
  - {in: core.v1.ServicePort, field: .appProtocol, format: label-key}
  - {in: core.v1.EnvVar, field: .name, format: variable-name}
  - {in: core.v1.HTTPHeader, field: .name, format: header-name}
  - {in: [core.v1.ConfigMapKeySelector, core.v1.SecretKeySelector], field: .name, format: dns-subdomain}
  # The server checks these as the prefix of a name, which may end in a dash.
  - {in: [core.v1.ConfigMapEnvSource, core.v1.SecretEnvSource], field: .name, format: dns-subdomain, when: '!value.endsWith("-")'}
  - {in: [core.v1.ConfigMapKeySelector, core.v1.SecretKeySelector], field: .key, format: data-key}
  - {in: core.v1.ConfigMap, field: [.data, .binaryData], keys: data-key}
  - {in: core.v1.Secret, field: [.data, .stringData], keys: data-key}
  - {in: core.v1.ResourceRequirements, field: [.limits, .requests], keys: resource-name}
  - in: core.v1.ResourceQuotaSpec
    field: .hard[*]
    when: >
      !key.contains("/") && !key.contains("hugepages-") && !isPlaceholder(key) &&
      !key.matches("^((requests|limits)[.])?(cpu|memory|ephemeral-storage)$|^requests[.]storage$|^services([.](nodeports|loadbalancers))?$") &&
      !(key in ["pods", "secrets", "configmaps", "persistentvolumeclaims", "replicationcontrollers", "resourcequotas"])
    says: is no resource that a quota knows, such as `limits.cpu`, `pods` or `count/deployments.apps`
  - {in: [core.v1.PersistentVolumeClaimSpec, core.v1.PersistentVolumeSpec], field: .storageClassName, format: dns-subdomain}
  - {in: storage.v1.StorageClass, field: .provisioner, format: annotation-key}

  - {in: networking.v1.IngressRule, field: .host, format: host}
  - {in: networking.v1.IngressTLS, field: ".hosts[*]", format: host}
  - {in: networking.v1.IngressTLS, field: .secretName, format: dns-subdomain}
  - {in: networking.v1.IngressSpec, field: .ingressClassName, format: dns-subdomain}
  - {in: networking.v1.IngressServiceBackend, field: .name, format: service-name}
  - {in: core.v1.ServiceSpec, field: .externalName, format: dns-name, when: self.type == "ExternalName"}
  - {in: rbac.v1.Subject, field: .name, format: dns-subdomain, when: self.kind == "ServiceAccount"}
  - {in: [rbac.v1.RoleRef, autoscaling.v1.CrossVersionObjectReference, autoscaling.v2.CrossVersionObjectReference], field: .name, format: path-segment}
  - {in: [admissionregistration.v1.MutatingWebhook, admissionregistration.v1.ValidatingWebhook], field: .name, format: dns-subdomain}
  - in: [admissionregistration.v1.MutatingWebhook, admissionregistration.v1.ValidatingWebhook]
    field: .name
    when: size(value.split(".")) < 3
    says: is ${code(value)}, but must be a domain of at least three parts, such as `pods.example.com`
  - {in: [admissionregistration.v1.MutatingWebhook, admissionregistration.v1.ValidatingWebhook], field: ".admissionReviewVersions[*]", format: service-name}
  - {in: admissionregistration.v1.ValidatingAdmissionPolicyBindingSpec, field: .policyName, format: dns-subdomain}
  - {in: apiextensions.v1.CustomResourceDefinitionNames, field: [.plural, .singular, ".shortNames[*]", ".categories[*]"], format: service-name}
  - {in: apiextensions.v1.CustomResourceDefinitionVersion, field: .name, format: service-name}

messages:
  default: The API server will refuse ${title}, because ${field} ${says}.

advice: Correct it, and whatever refers to it.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web.shop}
        spec: {ports: [{port: 80}]}
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
          labels: {version: 1.2.0+build.7}
  right:
    - about: The name of a role may hold a colon.
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata:
          name: shop:reader
          labels: {version: 1.2.0_build.7}
