id: openshift-ca-bundle
summary: A manifest sets a CA bundle that OpenShift injects.
description: >
  OpenShift's service CA operator writes the `caBundle` of annotated webhooks, API services and CRDs, and replaces all
  the data of an annotated ConfigMap. The network operator writes `ca-bundle.crt` in a labelled ConfigMap.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/openshift/service-ca-operator/tree/main/pkg/controller/cabundleinjector
  - https://github.com/openshift/cluster-network-operator/blob/master/pkg/controller/configmap_ca_injector/controller.go

claims:
  - &injection
    target:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    mentions: inject-cabundle
    when: >
      (annotations["service.beta.openshift.io/inject-cabundle"].lowerAscii() == "true" ||
       (object.kind in ["APIService", "ConfigMap"] &&
        annotations["service.alpha.openshift.io/inject-cabundle"].lowerAscii() == "true")) &&
      (object.kind != "CustomResourceDefinition" || object.spec.conversion.strategy == "Webhook")
    manager: service-ca-operator
    kapp: kept-if-omitted
    says: OpenShift injects its service CA into ${title}, as its annotation asks.
  - <<: *injection
    target: APIService.apiregistration.k8s.io
    field: .spec.caBundle
  - <<: *injection
    target: CustomResourceDefinition.apiextensions.k8s.io
    field: .spec.conversion.webhook.clientConfig.caBundle
  - <<: *injection
    target: ConfigMap
    field: .data["service-ca.crt"]
    kapp: null
  - <<: *injection
    target: ConfigMap
    field: .data[*]
    unless: key == "service-ca.crt"
    kapp: null
    says: OpenShift replaces all the data of ${title} with its service CA, as its annotation asks.
    doubt: {says: "It deletes this key, so the apply may pass, but the key does not stay."}
    advice: Move the key to another ConfigMap.
  - target: ConfigMap
    field: .data["ca-bundle.crt"]
    mentions: inject-trusted-cabundle
    when: labels["config.openshift.io/inject-trusted-cabundle"] == "true"
    says: OpenShift injects the cluster's trusted CAs into ${title}, as its label asks.

snippets:
  ifDeleted: >
    Otherwise the bundle is missing for a while, and its return assumes that OpenShift injects it again.
advice: >
  Delete ${field}. ${(code(value) + decode(value)).contains("-----BEGIN CERTIFICATE-----") ?
  "This one is a real certificate, which the deploy may remove, so this assumes that OpenShift writes its own." :
  "Even a placeholder or an empty string claims it."}
fix:
  # A real certificate is not safe to delete. If the controller never had to change it, only the deploy tool owns it,
  # so the next deploy would remove it from the cluster.
  safeWhen: '!(code(value) + decode(value)).contains("-----BEGIN CERTIFICATE-----")'

examples:
  wrong:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
          annotations: {service.beta.openshift.io/inject-cabundle: "true"}
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: service-ca
          annotations: {service.beta.openshift.io/inject-cabundle: "true"}
        data: {service-ca.crt: ""}
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: trusted-ca
          labels: {config.openshift.io/inject-trusted-cabundle: "true"}
        data: {ca-bundle.crt: ""}
    - manifests: |
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata:
          name: v1.metrics.example.com
          annotations: {service.alpha.openshift.io/inject-cabundle: "true"}
        spec:
          group: metrics.example.com
          version: v1
          groupPriorityMinimum: 100
          versionPriority: 100
          service: {name: metrics, namespace: default}
          caBundle: ""
        ---
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: widgets.example.com
          annotations: {service.beta.openshift.io/inject-cabundle: "true"}
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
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
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: service-ca
          annotations: {service.beta.openshift.io/inject-cabundle: "true"}
        data: {mode: fast}
  right:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: service-ca
          annotations: {service.beta.openshift.io/inject-cabundle: "true"}
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
          annotations: {service.beta.openshift.io/inject-cabundle: "false"}
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
