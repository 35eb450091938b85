id: operator-ca-bundle
summary: A manifest sets a `caBundle` that its own operator rotates.
description: >
  Gatekeeper, MetalLB, KEDA, CloudNativePG and External Secrets generate their own webhook certificates, and write the
  CA bundle into objects that they find by name or label. No annotation on those objects shows this, so the rule knows
  the names and labels. Nothing is reported if a flag or an environment variable of the operator turns the rotation off.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/open-policy-agent/cert-controller/blob/master/pkg/rotator/rotator.go
  - https://github.com/open-policy-agent/gatekeeper/blob/master/main.go
  - https://github.com/metallb/metallb/blob/main/internal/k8s/webhook.go
  - https://github.com/kedacore/keda/blob/main/pkg/certificates/certificate_manager.go
  - https://github.com/cloudnative-pg/cloudnative-pg/blob/main/pkg/certs/k8s.go
  - https://github.com/external-secrets/external-secrets/tree/main/pkg/controllers/webhookconfig

claims:
  - &rotation
    target:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    when: object.metadata.name.matches("^gatekeeper-(validating|mutating)-webhook-configuration$")
    except:
      kinds: Deployment.apps
      mentions: [disable-cert-rotation, -webhook-configuration-name]
      # A pod writes only the configuration of a webhook that it serves, so the audit pod's flags do not count.
      when: >
        containers(source).exists(c, (source.metadata.name + c.image).contains("gatekeeper") &&
          (flag(c, "operation") == "" || flags(c, "operation").exists(operations,
            (object.kind.startsWith("Mutating") ? "mutation-webhook" : "webhook") in operations.split(","))) &&
          (flag(c, "disable-cert-rotation") == "true" ||
           !(flag(c, (object.kind.startsWith("Mutating") ? "mutating" : "validating") + "-webhook-configuration-name")
             in ["", object.metadata.name])))
    manager: gatekeeper
    kapp: kept-if-omitted
    says: Gatekeeper rotates the CA bundle of ${title}.
    harm: Until it is written again, the API server cannot call the service.
  - <<: *rotation
    when: "true"
    mentions: -webhook-configuration-name
    source:
      kinds: Deployment.apps
      refersTo: >
        containers(source).filter(c, (source.metadata.name + c.?image.orValue("")).contains("gatekeeper") &&
          (flag(c, "operation") == "" || flags(c, "operation").exists(operations, operations.contains("webhook")))
        ).map(c, [
          {"name": flag(c, "validating-webhook-configuration-name")},
          {"name": flag(c, "mutating-webhook-configuration-name")}])

  - &metallb
    <<: *rotation
    target: ValidatingWebhookConfiguration.admissionregistration.k8s.io
    when: object.metadata.name == "metallb-webhook-configuration"
    except:
      kinds: Deployment.apps
      mentions: disable-cert-rotation
      when: containers(source).exists(c, c.image.contains("metallb") && flag(c, "disable-cert-rotation") == "true")
    manager: MetalLB
    says: MetalLB rotates the CA bundle of ${title}.
  - <<: *metallb
    target: CustomResourceDefinition.apiextensions.k8s.io
    field: .spec.conversion.webhook.clientConfig.caBundle
    when: object.metadata.name == "bgppeers.metallb.io" && object.spec.conversion.strategy == "Webhook"

  - &keda
    target: ValidatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    mentions: enable-cert-rotation
    source:
      kinds: Deployment.apps
      when: >
        containers(source).exists(c, (source.metadata.name + c.image).contains("keda") &&
          flag(c, "enable-cert-rotation") == "true" && flag(c, "enable-webhook-patching") != "false")
      refersTo: '{"name": "keda-admission"}'
    manager: keda
    kapp: kept-if-omitted
    says: KEDA rotates the CA bundle of ${title}.
    harm: Until it is written again, the API server cannot call the service.
  - <<: *keda
    target: APIService.apiregistration.k8s.io
    field: .spec.caBundle
    source:
      kinds: Deployment.apps
      when: >
        containers(source).exists(c, (source.metadata.name + c.image).contains("keda") &&
          flag(c, "enable-cert-rotation") == "true" && flag(c, "enable-apiservice-patching") != "false")
      refersTo: '{"name": "v1beta1.external.metrics.k8s.io"}'

  - <<: *rotation
    when: object.metadata.name.matches("^cnpg-(validating|mutating)-webhook-configuration$")
    except:
      kinds: [Deployment.apps, ConfigMap]
      mentions: [WEBHOOK_CERT_DIR, MANAGE_WEBHOOK_CONFIGURATIONS]
      when: >
        source.data.MANAGE_WEBHOOK_CONFIGURATIONS == "false" || containers(source).exists(c,
          size(env(c, "WEBHOOK_CERT_DIR")) > 0 || env(c, "MANAGE_WEBHOOK_CONFIGURATIONS") == "false")
    manager: manager
    says: CloudNativePG rotates the CA bundle of ${title}.

  - &externalSecrets
    target: ValidatingWebhookConfiguration.admissionregistration.k8s.io
    field: .webhooks[*].clientConfig.caBundle
    mentions: certcontroller
    source:
      kinds: Deployment.apps
      when: containers(source).exists(c, "certcontroller" in commandLine(c))
      refersTo: '{"name": "*"}'
    when: labels["external-secrets.io/component"] == "webhook" && item.name.endsWith("external-secrets.io")
    manager: external-secrets
    kapp: kept-if-omitted
    says: The certificate controller of External Secrets rotates the CA bundle of ${title}.
    harm: Until it is written again, the API server cannot call the service.
  - <<: *externalSecrets
    target: CustomResourceDefinition.apiextensions.k8s.io
    field: .spec.conversion.webhook.clientConfig.caBundle
    source:
      kinds: Deployment.apps
      refersTo: >
        containers(source).filter(c, "certcontroller" in commandLine(c)).map(c,
          (flag(c, "crd-names") == "" ?
            ["externalsecrets", "secretstores", "clustersecretstores"].map(plural, [plural + ".external-secrets.io"]) :
            flags(c, "crd-names").map(names, names.split(",")))
          .map(names, names.map(name, {"name": name})))
    when: object.spec.conversion.strategy == "Webhook"

snippets:
  ifDeleted: >
    Otherwise the API server cannot call the service until the bundle is back, which assumes that the operator is
    running and writes it again.
advice: >
  Delete the `caBundle` line. ${decode(value).contains("-----BEGIN CERTIFICATE-----") ?
  "This one is a real certificate, which the deploy may remove, so this assumes that the operator is running and writes its own." :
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
          name: gatekeeper-validating-webhook-configuration
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: metallb-webhook-configuration
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: keda-admission
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: keda-operator}
        spec:
          selector: {matchLabels: {app: keda-operator}}
          template:
            metadata: {labels: {app: keda-operator}}
            spec:
              containers:
                - {name: main, image: example.com/keda:2, args: [--enable-cert-rotation=true]}
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata:
          name: cnpg-mutating-webhook-configuration
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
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
              caBundle: Cg==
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
                - {name: main, image: example.com/external-secrets:1, args: [certcontroller]}
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: policies}
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: gatekeeper}
        spec:
          selector: {matchLabels: {app: gatekeeper}}
          template:
            metadata: {labels: {app: gatekeeper}}
            spec:
              containers:
                - name: main
                  image: example.com/gatekeeper:3
                  args: [--validating-webhook-configuration-name=policies]
    - manifests: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: bgppeers.metallb.io}
        spec:
          group: metallb.io
          names: {kind: BGPPeer, plural: bgppeers}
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
    - manifests: |
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata: {name: v1beta1.external.metrics.k8s.io}
        spec:
          group: external.metrics.k8s.io
          version: v1beta1
          groupPriorityMinimum: 100
          versionPriority: 100
          service: {name: metrics, namespace: default}
          caBundle: ""
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: keda-operator}
        spec:
          selector: {matchLabels: {app: keda-operator}}
          template:
            metadata: {labels: {app: keda-operator}}
            spec:
              containers:
                - name: main
                  image: example.com/keda:2
                  args: [--enable-cert-rotation=true]
    - manifests: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: secretstores.external-secrets.io}
        spec:
          group: external-secrets.io
          names: {kind: SecretStore, plural: secretstores}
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
                  args: [certcontroller]
  right:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: gatekeeper-validating-webhook-configuration
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
    - about: The rotation is off.
      manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: gatekeeper-validating-webhook-configuration
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: Cg==
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: gatekeeper-controller-manager}
        spec:
          selector: {matchLabels: {app: gatekeeper-controller-manager}}
          template:
            metadata: {labels: {app: gatekeeper-controller-manager}}
            spec:
              containers:
                - {name: main, image: example.com/gatekeeper:3, args: [--disable-cert-rotation]}
