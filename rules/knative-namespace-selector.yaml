id: knative-namespace-selector
summary: A Knative or Tekton webhook has a `namespaceSelector` that lacks the server's own term.
description: >
  The webhook server puts a term for `webhooks.knative.dev/exclude` first in the selector. A selector is atomic, so
  adding one term takes all of it. The webhook that validates ConfigMaps is left alone.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/knative/pkg/blob/main/webhook/resourcesemantics/defaulting/defaulting.go

claims:
  - target:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].namespaceSelector
    mentions: [knative.dev, tekton.dev]
    when: >
      item.name == object.metadata.name && item.name.matches("(^|[.])webhook[.].*(knative|tekton)[.]dev$") &&
      !item.name.startsWith("config.")
    unless: value.matchExpressions[0].key == "webhooks.knative.dev/exclude"
    onlyIfSet: true
    patchMerges: "!has(value.matchExpressions)"
    writes: '{"matchExpressions": [{"key": "webhooks.knative.dev/exclude", "operator": "DoesNotExist"}]}'
    says: The webhook's own server adds a term to the namespace selector of ${title}, and so takes all of it.

advice: "Make this the first of its `matchExpressions`: `{key: webhooks.knative.dev/exclude, operator: DoesNotExist}`."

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
            namespaceSelector: {matchLabels: {checks: enabled}}
            clientConfig:
              service: {name: webhook, namespace: default}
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
            namespaceSelector:
              matchExpressions: [{key: webhooks.knative.dev/exclude, operator: DoesNotExist}]
            clientConfig:
              service: {name: webhook, namespace: default}
