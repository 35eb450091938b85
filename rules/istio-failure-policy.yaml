id: istio-failure-policy
summary: "Istio's validating webhook sets `failurePolicy: Ignore`, which istiod turns into `Fail`."
description: >
  Istio installs its validating webhook with `failurePolicy: Ignore`, and istiod changes that to `Fail` once it is
  ready. Istio's charts leave the field out on an upgrade, but `helm template` renders an install by default, so its
  output sets the field on every deploy.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/istio/istio/tree/master/pkg/webhooks
  - https://github.com/istio/istio/issues/59367

claims:
  - target: ValidatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].failurePolicy
    mentions: istio.io/rev
    when: '"istio.io/rev" in labels'
    except:
      kinds: Deployment.apps
      mentions: VALIDATION_WEBHOOK_CONFIG_NAME
      when: containers(source).exists(c, env(c, "VALIDATION_WEBHOOK_CONFIG_NAME") == "")
    default: Fail
    unless: value == "Fail"
    writes: '"Fail"'
    manager: pilot-discovery
    says: istiod switches ${title} to `Fail` as soon as it is ready.
    harm: Until it does so again, invalid Istio configuration is let through.

advice: >
  Set it to `Fail`, or delete the line. With Istio's charts, set `base.validationFailurePolicy: Fail`. On a first
  install, Istio objects are then refused until istiod is up.
fix: {safeWhen: "false"}

examples:
  wrong:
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
            failurePolicy: Ignore
            clientConfig:
              service: {name: webhook, namespace: default}
  right:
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
            failurePolicy: Fail
            clientConfig:
              service: {name: webhook, namespace: default}
