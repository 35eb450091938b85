id: knative-namespace-selector
summary: A Knative or Tekton webhook has a `namespaceSelector` that lacks the server's own term.
description: >
  The webhook server puts a term for `webhooks.knative.dev/exclude` first in the selector. A selector is atomic, so
  adding one term takes all of it. The webhook that validates ConfigMaps is left alone. A binding webhook gets another
  term, in its `objectSelector` too.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/knative/pkg/blob/main/webhook/resourcesemantics/defaulting/defaulting.go
  - https://github.com/knative/pkg/blob/main/webhook/psbinding/psbinding.go

claims:
  - &server
    target:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].namespaceSelector
    mentions: [knative.dev, tekton.dev]
    when: >
      item.name == object.metadata.name && item.name.matches("[.](knative|tekton)[.]dev$") &&
      !item.name.startsWith("config.") && !item.name.contains("binding")
    unless: value.matchExpressions[0].key == "webhooks.knative.dev/exclude"
    onlyIfSet: true
    patchMerges: "!has(value.matchExpressions)"
    writes: >
      merged(value, {"matchExpressions":
        [{"key": "webhooks.knative.dev/exclude", "operator": "DoesNotExist"}]})
    says: The webhook's own server adds a term to the namespace selector of ${title}, and so takes all of it.
  - <<: *server
    target: MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: [".webhooks[*].namespaceSelector", ".webhooks[*].objectSelector"]
    when: item.name == object.metadata.name && item.name.matches("binding.*[.]knative[.]dev$")
    unless: value.matchExpressions[0].key.startsWith("bindings.knative.dev/")
    writes: >
      merged(value, {"matchExpressions":
        [{"key": "bindings.knative.dev/exclude", "operator": "NotIn", "values": ["true"]}]})
    says: The server of a binding webhook adds a term to this selector of ${title}, and so takes all of it.
    advice: Copy the term for `bindings.knative.dev` from the live object, as the first of its `matchExpressions`.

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
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: sinkbindings.webhook.sources.knative.dev}
        webhooks:
          - name: sinkbindings.webhook.sources.knative.dev
            admissionReviewVersions: [v1]
            sideEffects: None
            objectSelector: {matchLabels: {checks: enabled}}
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
