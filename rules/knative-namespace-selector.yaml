id: knative-namespace-selector
summary: A Knative or Tekton webhook has a `namespaceSelector` that lacks the server's own term.
description: >
  The webhook server of Knative or Tekton edits its own `namespaceSelector`. It puts a term for
  `webhooks.knative.dev/exclude` first, and drops other terms whose key contains `knative.dev`. A selector is atomic, so
  the server then owns the whole selector. It does not edit the webhook that validates ConfigMaps. A binding webhook
  gets a term for `bindings.knative.dev/exclude` or `bindings.knative.dev/include` instead, and its `objectSelector` is
  replaced with a copy of the resulting namespace selector.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/knative/pkg/blob/main/webhook/resourcesemantics/defaulting/defaulting.go
  - https://github.com/knative/pkg/blob/main/webhook/psbinding/psbinding.go
  - https://github.com/knative/pkg/blob/main/webhook/helper.go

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
    unless: >
      value.matchExpressions[0].key == "webhooks.knative.dev/exclude" &&
      value.matchExpressions.exists_one(term, term.key.contains("knative.dev"))
    onlyIfSet: true
    patchMerges: "!has(value.matchExpressions)"
    writes: >
      merged(value, {"matchExpressions":
        [{"key": "webhooks.knative.dev/exclude", "operator": "DoesNotExist"}]})
    says: The webhook's own server sets its terms in the namespace selector of ${title}, and so owns the whole selector.
  - &binding
    <<: *server
    target: MutatingWebhookConfiguration.admissionregistration.k8s.io
    when: item.name == object.metadata.name && item.name.matches("binding.*[.]knative[.]dev$")
    unless: >
      value.matchExpressions[0].key.startsWith("bindings.knative.dev/") &&
      value.matchExpressions.exists_one(term, term.key.contains("knative.dev"))
    writes: >
      merged(value, {"matchExpressions":
        [{"key": "bindings.knative.dev/exclude", "operator": "NotIn", "values": ["true"]}]})
    advice: >
      Copy the term for `bindings.knative.dev` from the live object, as the first of its `matchExpressions` and the only
      one for a `knative.dev` key.
  - <<: *binding
    field: .webhooks[*].objectSelector
    variables:
      hasSameLabels: value.?matchLabels.orValue({}) == item.?namespaceSelector.?matchLabels.orValue({})
      otherTerms: >
        item.?namespaceSelector.?matchExpressions.orValue([]).filter(term, !term.key.contains("knative.dev"))
    unless: >
      variables.hasSameLabels && value.matchExpressions[0].key.startsWith("bindings.knative.dev/") &&
      value.matchExpressions == [value.matchExpressions[0]] + variables.otherTerms
    patchMerges: variables.hasSameLabels && !has(value.matchExpressions)
    says: The server of a binding webhook replaces the object selector of ${title} with its namespace selector.
    advice: >
      Delete `objectSelector`, which assumes that the webhook's server is running and writes its own. To leave a
      workload out, label it `bindings.knative.dev/exclude: "true"`.

advice: >
  Make this the first of its `matchExpressions`, and the only one for a `knative.dev` key:
  `{key: webhooks.knative.dev/exclude, operator: DoesNotExist}`.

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
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: sinkbindings.webhook.sources.knative.dev}
        webhooks:
          - name: sinkbindings.webhook.sources.knative.dev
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
