id: operator-certificate-secret
summary: A Secret sets the certificate keys that its operator rotates.
description: >
  Gatekeeper, MetalLB, KEDA, Knative and Tekton ship an empty Secret and fill it with their webhook's certificate. The
  Secret must be there; its keys must not.
severity: error
evidence:
  - https://github.com/open-policy-agent/cert-controller/blob/master/pkg/rotator/rotator.go
  - https://github.com/knative/pkg/tree/main/webhook/certificates

claims:
  - &rotation
    target: Secret
    field: .data
    keys: '["ca.crt", "ca.key", "tls.crt", "tls.key"]'
    mentions: gatekeeper-webhook-server-cert
    when: object.metadata.name == "gatekeeper-webhook-server-cert"
    except:
      kinds: Deployment.apps
      mentions: disable-cert-rotation
      # The audit pod has the rotation off as shipped; the webhook's pod does the rotating.
      when: >
        containers(source).exists(c, (source.metadata.name + c.image).contains("gatekeeper") &&
          (flag(c, "operation") == "" || flags(c, "operation").exists(operation, operation.endsWith("webhook"))) &&
          flag(c, "disable-cert-rotation") == "true")
    manager: gatekeeper
    says: Gatekeeper rotates the certificate in ${title}.
  - <<: *rotation
    mentions: metallb-webhook-cert
    when: object.metadata.name == "metallb-webhook-cert"
    except:
      kinds: Deployment.apps
      mentions: disable-cert-rotation
      when: containers(source).exists(c, c.image.contains("metallb") && flag(c, "disable-cert-rotation") == "true")
    manager: controller
    says: MetalLB rotates the certificate in ${title}.
  - target: Secret
    field: .data
    keys: '["ca.crt", "ca.key", "tls.crt", "tls.key"]'
    mentions: enable-cert-rotation
    source:
      kinds: Deployment.apps
      when: >
        containers(source).exists(c, (source.metadata.name + c.image).contains("keda") &&
          flag(c, "enable-cert-rotation") == "true")
      refersTo: '{"name": "kedaorg-certs"}'
    manager: keda
    says: KEDA rotates the certificate in ${title}.
  - target: Secret
    field: .data
    keys: '["server-key.pem", "server-cert.pem", "ca-cert.pem"]'
    mentions: webhook-certs
    when: object.metadata.name.endsWith("webhook-certs") && object.metadata.namespace.matches("^(knative|tekton)-")
    says: The webhook's own server rotates the certificate in ${title}.

advice: >
  Delete the key${value == null || value == "" ? "" : ", once nothing depends on this value"}.
  The object can stay, with no data.
fix:
  safeWhen: value == null || value == ""

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: gatekeeper-webhook-server-cert}
        data: {tls.crt: ""}
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: metallb-webhook-cert}
        data: {tls.key: ""}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: kedaorg-certs}
        data: {ca.crt: ""}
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
        apiVersion: v1
        kind: Namespace
        metadata: {name: tekton-pipelines}
        ---
        apiVersion: v1
        kind: Secret
        metadata:
          name: webhook-certs
          namespace: tekton-pipelines
        data: {server-key.pem: ""}
  right:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: gatekeeper-webhook-server-cert}
