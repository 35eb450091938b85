id: external-secrets-service
summary: An External Secrets webhook names a different Service from the one that its certificate controller writes.
description: >
  The certificate controller of External Secrets writes more than the CA bundle into its labelled webhooks and its CRDs'
  conversion webhooks. It also writes the Service's name and namespace, from its `--service-name` and
  `--service-namespace` flags. A manifest with other values conflicts with it or overwrites them.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/external-secrets/external-secrets/blob/main/cmd/controller/certcontroller.go
  - https://github.com/external-secrets/external-secrets/tree/main/pkg/controllers/webhookconfig

claims:
  - &service
    target: ValidatingWebhookConfiguration.admissionregistration.k8s.io
    mentions: certcontroller
    source:
      kinds: Deployment.apps
      refersTo: 'containers(source).filter(c, "certcontroller" in commandLine(c)).map(c, {"name": "*", "container": c})'
    field: .webhooks[*].clientConfig.service
    keys: '["name", "namespace"]'
    variables:
      wanted: flag(reference.container, "service-" + key)
    when: labels["external-secrets.io/component"] == "webhook" && item.name.endsWith("external-secrets.io")
    unless: variables.wanted in ["", value] || isPlaceholder([variables.wanted, value])
    onlyIfSet: true
    writes: variables.wanted
    manager: external-secrets
    says: ${sourceTitle} sets the service's ${key} in ${title} to ${code(variables.wanted)}.
  - <<: *service
    target: CustomResourceDefinition.apiextensions.k8s.io
    source:
      kinds: Deployment.apps
      refersTo: >
        containers(source).filter(c, "certcontroller" in commandLine(c)).map(c,
          (flag(c, "crd-names") == "" ?
            ["externalsecrets", "secretstores", "clustersecretstores"].map(plural, [plural + ".external-secrets.io"]) :
            flags(c, "crd-names").map(names, names.split(",")))
          .map(names, names.map(name, {"name": name, "container": c})))
    field: .spec.conversion.webhook.clientConfig.service
    when: object.spec.conversion.strategy == "Webhook"

advice: Make this value and the `--service-${key}` flag both name the Service that the webhook runs behind.

examples:
  wrong:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: secretstore-validate
          labels: {external-secrets.io/component: webhook}
        webhooks:
          - name: validate.secretstore.external-secrets.io
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: cert-controller}
        spec:
          selector: {matchLabels: {app: cert-controller}}
          template:
            metadata: {labels: {app: cert-controller}}
            spec:
              containers:
                - name: main
                  image: example.com/external-secrets:1
                  args: [certcontroller, --service-name=secrets-webhook, --service-namespace=default]
  right:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: secretstore-validate
          labels: {external-secrets.io/component: webhook}
        webhooks:
          - name: validate.secretstore.external-secrets.io
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: cert-controller}
        spec:
          selector: {matchLabels: {app: cert-controller}}
          template:
            metadata: {labels: {app: cert-controller}}
            spec:
              containers:
                - name: main
                  image: example.com/external-secrets:1
                  args: [certcontroller, --service-name=webhook, --service-namespace=default]
