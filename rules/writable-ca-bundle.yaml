id: writable-ca-bundle
summary: A `caBundle` is empty or a placeholder, and a role lets some controller fill it in.
description: >
  Many operators make their own certificate and write its CA into their webhook configuration, CRD or APIService. Where
  no other rule knows the operator, the sign is a ClusterRole that may patch or update the object, by name or by kind,
  beside a bundle that is too short to be a certificate. A role for every resource shows nothing. The evidence is
  indirect, so this is a warning.
severity: warning
evidence:
  - https://github.com/open-policy-agent/cert-controller/blob/master/pkg/rotator/rotator.go
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#conflicts

claims:
  - &role
    target: ValidatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    mentions: validatingwebhookconfigurations
    source:
      kinds: ClusterRole.rbac.authorization.k8s.io
      refersTo: >
        source.rules.filter(rule, "validatingwebhookconfigurations" in rule.?resources.orValue([]) &&
          rule.?verbs.orValue([]).exists(verb, verb in ["patch", "update", "*"])
        ).map(rule, (rule.?resourceNames.orValue([]) in [null, []] ? ["*"] : rule.resourceNames).map(name, {"name": name}))
      at: .rules
    when: '!isPlaceholder(value) && (value == null || size(value) < 200)'
    onlyIfSet: true
    indirect: true
    kapp: kept-if-omitted
    says: >
      A controller probably fills in the CA bundle of ${title}: it is no certificate here, and ${sourceTitle} allows
      writing to the object.
    harm: Until it is written again, the API server cannot call the service.
  - <<: *role
    target: MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    mentions: mutatingwebhookconfigurations
    source:
      kinds: ClusterRole.rbac.authorization.k8s.io
      refersTo: >
        source.rules.filter(rule, "mutatingwebhookconfigurations" in rule.?resources.orValue([]) &&
          rule.?verbs.orValue([]).exists(verb, verb in ["patch", "update", "*"])
        ).map(rule, (rule.?resourceNames.orValue([]) in [null, []] ? ["*"] : rule.resourceNames).map(name, {"name": name}))
      at: .rules
  - <<: *role
    target: CustomResourceDefinition.apiextensions.k8s.io
    field: .spec.conversion.webhook.clientConfig.caBundle
    mentions: customresourcedefinitions
    source:
      kinds: ClusterRole.rbac.authorization.k8s.io
      refersTo: >
        source.rules.filter(rule, "customresourcedefinitions" in rule.?resources.orValue([]) &&
          rule.?verbs.orValue([]).exists(verb, verb in ["patch", "update", "*"])
        ).map(rule, (rule.?resourceNames.orValue([]) in [null, []] ? ["*"] : rule.resourceNames).map(name, {"name": name}))
      at: .rules
  - <<: *role
    target: APIService.apiregistration.k8s.io
    field: .spec.caBundle
    mentions: apiservices
    source:
      kinds: ClusterRole.rbac.authorization.k8s.io
      refersTo: >
        source.rules.filter(rule, "apiservices" in rule.?resources.orValue([]) &&
          rule.?verbs.orValue([]).exists(verb, verb in ["patch", "update", "*"])
        ).map(rule, (rule.?resourceNames.orValue([]) in [null, []] ? ["*"] : rule.resourceNames).map(name, {"name": name}))
      at: .rules

advice: >
  Delete the `caBundle` line. The field is optional, and even a placeholder or an empty string claims it. First make sure
  that no step of your deploy replaces the placeholder.
fix:
  safeWhen: "false"

examples:
  wrong:
    - manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: issuer}
        rules:
          - apiGroups: [admissionregistration.k8s.io]
            resources: [mutatingwebhookconfigurations]
            verbs: [get, update]
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: defaults}
        webhooks:
          - name: defaults.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
    - about: The role covers the other kinds that have a bundle.
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: issuer}
        rules:
          - apiGroups: ["*"]
            resources: [validatingwebhookconfigurations, customresourcedefinitions, apiservices]
            verbs: [patch]
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: checks}
        webhooks:
          - name: checks.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
        ---
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.example.com}
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          scope: Namespaced
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
          conversion:
            strategy: Webhook
            webhook:
              conversionReviewVersions: [v1]
              clientConfig:
                service: {name: webhook, namespace: default}
                caBundle: ""
        ---
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: v1.reports.example.com}
        spec:
          group: reports.example.com
          version: v1
          groupPriorityMinimum: 100
          versionPriority: 100
          service: {name: reports, namespace: default}
          caBundle: ""
  right:
    - about: The role only reads.
      manifests: |
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {name: issuer}
        rules:
          - apiGroups: [admissionregistration.k8s.io]
            resources: [mutatingwebhookconfigurations]
            verbs: [get, watch]
        ---
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: defaults}
        webhooks:
          - name: defaults.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
