id: istio-ca-bundle
summary: A webhook sets the `caBundle` that istiod writes.
description: >
  istiod writes its CA bundle into the webhook configurations that have its revision label, `istio.io/rev`. In a
  validating configuration it writes every webhook, and in a mutating one only the sidecar injector's.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/istio/istio/tree/master/pkg/webhooks

claims:
  - &istiod
    target: ValidatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    mentions: istio.io/rev
    when: '"istio.io/rev" in labels'
    except:
      kinds: Deployment.apps
      mentions: VALIDATION_WEBHOOK_CONFIG_NAME
      when: containers(source).exists(c, env(c, "VALIDATION_WEBHOOK_CONFIG_NAME") == "")
    manager: pilot-discovery
    kapp: kept-if-omitted
    says: istiod writes the CA bundle of ${title}, which has its revision label.
    harm: Until it is written again, the API server cannot call the service.
  - <<: *istiod
    target: MutatingWebhookConfiguration.admissionregistration.k8s.io
    when: '"istio.io/rev" in labels && item.name.endsWith("sidecar-injector.istio.io")'
    except:
      kinds: Deployment.apps
      mentions: INJECTION_WEBHOOK_CONFIG_NAME
      when: containers(source).exists(c, env(c, "INJECTION_WEBHOOK_CONFIG_NAME") == "")

snippets:
  ifDeleted: >
    Otherwise the API server cannot call the service until the bundle is back, which assumes that istiod is running
    and writes it again.
advice: >
  Delete the `caBundle` line. ${decode(value).contains("-----BEGIN CERTIFICATE-----") ?
  "This one is a real certificate, which the deploy may remove, so this assumes that istiod is running and writes its own." :
  "The field is optional, and even a placeholder or an empty string claims it."}
fix:
  # A real certificate is not safe to delete. If the controller never had to change it, only the deploy tool owns it,
  # so the next deploy would remove it from the cluster.
  safeWhen: '!decode(value).contains("-----BEGIN CERTIFICATE-----")'

examples:
  wrong:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata:
          name: istio-sidecar-injector
          labels: {istio.io/rev: default}
        webhooks:
          - name: namespace.sidecar-injector.istio.io
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: istio-validator
          labels: {istio.io/rev: default}
        webhooks:
          - name: validation.istio.io
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
  right:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata:
          name: istio-sidecar-injector
          labels: {istio.io/rev: default}
        webhooks:
          - name: namespace.sidecar-injector.istio.io
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
