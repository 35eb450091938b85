id: cert-manager-ca-bundle
summary: A manifest sets a `caBundle` that cert-manager injects.
description: >
  cert-manager's CA injector writes the `caBundle` of webhooks, API services and CRD conversion webhooks that have one
  of its `cert-manager.io/inject-*` annotations. If the annotation names a Secret, that Secret must allow direct
  injection. A manifest competes for the field even if it sets only an empty string or a placeholder such as `Cg==`. If
  the applier overwrites the bundle, the API server cannot trust the webhook until it is injected again.
severity: error
severityOnReset: warning
evidence:
  - https://cert-manager.io/docs/concepts/ca-injector/
  - https://github.com/cert-manager/cert-manager/tree/master/pkg/controller/cainjector

claims:
  - &injection
    target:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    mentions: [cert-manager.io/inject-]
    # The injector skips a value that is not NAMESPACE/NAME. A value with `$` may be one after substitution.
    when: >
      (annotations["cert-manager.io/inject-ca-from"].matches("[/$]") ||
       annotations["cert-manager.io/inject-ca-from-secret"].matches("[/$]") ||
       annotations["cert-manager.io/inject-apiserver-ca"] == "true") &&
      (object.kind != "CustomResourceDefinition" || object.spec.conversion.strategy == "Webhook")
    except:
      kinds: Secret
      when: >
        "cert-manager.io/inject-ca-from-secret" in annotations && annotations["cert-manager.io/inject-ca-from-secret"] ==
          source.metadata.?namespace.orValue("default") + "/" + source.metadata.name &&
        source.metadata.?annotations[?"cert-manager.io/allow-direct-injection"].orValue("") != "true" &&
        !("cert-manager.io/inject-ca-from" in annotations)
    manager: cert-manager-cainjector
    kapp: kept-if-omitted
    says: cert-manager injects the CA bundle of ${title}, as its annotation asks.
    harm: Until it is injected again, the API server cannot call the service.
  - <<: *injection
    target: [APIService.apiregistration.k8s.io]
    field: .spec.caBundle
  - <<: *injection
    target: [CustomResourceDefinition.apiextensions.k8s.io]
    field: .spec.conversion.webhook.clientConfig.caBundle

snippets:
  ifDeleted: >
    Otherwise the API server cannot call the service until the bundle is back, which assumes that cert-manager's
    injector is running and writes it again.
advice: >
  Delete the `caBundle` line. ${decode(value).contains("-----BEGIN CERTIFICATE-----") ?
  "This one is a real certificate, which the deploy may remove, so this assumes that cert-manager's injector is running and writes its own." :
  "The field is optional, and even a placeholder or an empty string claims it."}
fix:
  # A real certificate is not safe to delete. If the controller never had to change it, only the deploy tool owns it,
  # so the next deploy would remove it from the cluster.
  safeWhen: '!decode(value).contains("-----BEGIN CERTIFICATE-----")'

examples:
  wrong:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
          annotations: {cert-manager.io/inject-ca-from: default/webhook}
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
    - manifests: |
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata:
          name: v1.metrics.example.com
          annotations: {cert-manager.io/inject-apiserver-ca: "true"}
        spec:
          group: metrics.example.com
          version: v1
          groupPriorityMinimum: 100
          versionPriority: 100
          service: {name: metrics, namespace: default}
          caBundle: ""
    - manifests: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: widgets.example.com
          annotations: {cert-manager.io/inject-ca-from: default/webhook}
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
    - applier: flux
      manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata:
          name: checks
          annotations: {cert-manager.io/inject-ca-from: default/webhook}
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
  right:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
          annotations: {cert-manager.io/inject-ca-from: default/webhook}
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
    - about: Nothing injects this bundle.
      manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
