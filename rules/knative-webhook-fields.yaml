id: knative-webhook-fields
summary: A Knative or Tekton webhook sets a field that the webhook server writes.
description: >
  Webhook servers that are built on Knative's library complete their own webhook configuration when they start. In the
  webhook that has the same name as the configuration, they write `rules`, the CA bundle and the service's path. In a
  mutating webhook they also set `reinvocationPolicy: IfNeeded`. They write the CA bundle and the path of their CRDs'
  conversion webhooks too.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/knative/pkg/tree/main/webhook

claims:
  - &server
    target:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    mentions: [knative.dev, tekton.dev]
    when: item.name == object.metadata.name && item.name.matches("[.](knative|tekton)[.]dev$")
    kapp: kept-if-omitted
    says: The webhook's own server fills in ${title} when it starts.
    harm: Until it does so again, the webhook does not work as it should.
  - <<: *server
    field: .webhooks[*].rules
    kapp: null
    writes: '[{"apiGroups": ["example.com"], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["own"]}]'
    doubt:
      when: size(value) > 0
      says: It is harmless only while these rules are exactly the ones that the server registers.
  - <<: *server
    target: MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].reinvocationPolicy
    kapp: null
    onlyIfSet: true
    unless: value == "IfNeeded"
    writes: '"IfNeeded"'
  - &conversion
    <<: *server
    target: CustomResourceDefinition.apiextensions.k8s.io
    field: .spec.conversion.webhook.clientConfig.caBundle
    when: object.spec.group.matches("(^|[.])(knative|tekton)[.]dev$") && object.spec.conversion.strategy == "Webhook"
  - &path
    <<: *server
    field: .webhooks[*].clientConfig.service.path
    kapp: null
    onlyIfSet: true
    unless: >
      value in ["/defaulting", "/resource-validation", "/config-validation", "/resource-conversion", "/sinkbindings"]
    writes: '"/served"'
    doubt: {says: It is harmless only if this is the path that the server registers.}
    fix: {safeWhen: "false"}
  - <<: [*conversion, *path]
    field: .spec.conversion.webhook.clientConfig.service.path
    kapp: null

advice: >
  Delete ${field}. This assumes that the webhook's server is running when you deploy: it writes the field when it
  starts, and again when the object changes.
fix:
  safeWhen: value == null || size(value) == 0 || (type(value) == string && !decode(value).contains("-----BEGIN CERTIFICATE-----"))

examples:
  wrong:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata:
          name: webhook.serving.knative.dev
        webhooks:
          - name: webhook.serving.knative.dev
            admissionReviewVersions: [v1]
            sideEffects: None
            rules: []
            clientConfig:
              service: {name: webhook, namespace: default}
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: validation.webhook.pipeline.tekton.dev
        webhooks:
          - name: validation.webhook.pipeline.tekton.dev
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata:
          name: webhook.serving.knative.dev
        webhooks:
          - name: webhook.serving.knative.dev
            admissionReviewVersions: [v1]
            sideEffects: None
            reinvocationPolicy: Never
            clientConfig:
              service: {name: webhook, namespace: default}
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: validation.webhook.serving.knative.dev}
        webhooks:
          - name: validation.webhook.serving.knative.dev
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default, path: /validate}
    - manifests: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: tasks.tekton.dev}
        spec:
          group: tekton.dev
          names: {kind: Task, plural: tasks}
          scope: Namespaced
          versions:
            - name: v1
              served: true
              storage: true
              schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
          conversion:
            strategy: Webhook
            webhook:
              conversionReviewVersions: [v1]
              clientConfig:
                service: {name: webhook, namespace: default}
                caBundle: ""
  right:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata:
          name: webhook.serving.knative.dev
        webhooks:
          - name: webhook.serving.knative.dev
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
