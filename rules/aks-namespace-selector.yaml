id: aks-namespace-selector
summary: On AKS, a webhook sets the `namespaceSelector` that the platform extends.
description: >
  AKS adds terms to every webhook's namespace selector, to keep the webhook away from system namespaces. A selector is
  atomic, so AKS then owns the whole selector, including the manifest's terms. AKS is closed source, so this rule rests
  on its users' reports. It applies with
  `platform: aks`, and as a warning where the repository's objects show that platform.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/Azure/AKS/issues/4002

claims:
  - platform: aks
    inferPlatform: true
    target:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].namespaceSelector
    when: '[annotations, labels].all(keys, keys[?"admissions.enforcer/disabled"].orValue("") != "true")'
    unless: >
      ["control-plane", "kubernetes.azure.com/managedby"].all(name,
        value.matchExpressions.exists(term, term.key == name && term.operator == "NotIn"))
    onlyIfSet: true
    patchMerges: "!has(value.matchExpressions)"
    manager: admissionsenforcer
    writes: >
      merged(value, {"matchExpressions":
        [{"key": "control-plane", "operator": "NotIn", "values": ["true"]}]})
    says: AKS adds its own terms to the namespace selector of ${title}, and so owns the whole selector.

advice: >
  Copy the terms that AKS adds from the live object into the manifest. Annotating it with
  `admissions.enforcer/disabled: "true"` works too, but lets the webhook reach the system namespaces.

examples:
  wrong:
    - platform: aks
      manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            namespaceSelector: {matchLabels: {checks: enabled}}
            clientConfig:
              service: {name: webhook, namespace: default}
  right:
    - about: The rule is off unless its platform is named, or other objects show it.
      manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            namespaceSelector: {matchLabels: {checks: enabled}}
            clientConfig:
              service: {name: webhook, namespace: default}
    - platform: aks
      manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
          annotations: {admissions.enforcer/disabled: "true"}
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            namespaceSelector: {matchLabels: {checks: enabled}}
            clientConfig:
              service: {name: webhook, namespace: default}
