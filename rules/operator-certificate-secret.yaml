id: operator-certificate-secret
summary: A Secret sets the certificate keys that its operator rotates.
description: >
  Gatekeeper, MetalLB, KEDA, Knative and Tekton ship an empty Secret and fill it with their webhook's certificate. Keep
  the Secret in the manifests, because the operator needs it to exist, but leave out the certificate's keys.
severity: error
evidence:
  - https://github.com/open-policy-agent/cert-controller/blob/master/pkg/rotator/rotator.go
  - https://github.com/open-policy-agent/gatekeeper/blob/master/main.go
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
      # The plain manifests turn the rotation off in the audit pod alone, which leaves the webhook's pod rotating.
      when: >
        containers(source).exists(c, (source.metadata.name + c.image).contains("gatekeeper") &&
          (flag(c, "operation") == "" || flags(c, "operation").exists(operations, operations.contains("webhook"))) &&
          flag(c, "disable-cert-rotation") == "true")
    manager: gatekeeper
    says: Gatekeeper rotates the certificate in ${title}.
  # The chart has a switch for each pod, and the audit pod rotates the Secret unless its own is set.
  - target: Secret
    field: .data
    keys: '["ca.crt", "ca.key", "tls.crt", "tls.key"]'
    mentions: disable-cert-rotation
    source:
      kinds: Deployment.apps
      when: >
        containers(source).exists(c, (source.metadata.name + c.image).contains("gatekeeper") &&
          flag(c, "disable-cert-rotation") == "false" && "audit" in flags(c, "operation"))
      refersTo: '{"name": "gatekeeper-webhook-server-cert"}'
    manager: gatekeeper
    says: Gatekeeper's ${sourceTitle} has its own rotation on, and rotates the certificate in ${title}.
    doubt:
      says: It writes only when the certificate or its CA is missing, invalid or about to expire.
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

snippets:
  ifDeleted: >
    Otherwise the certificate is lost, and the webhook is down until its operator has made a new one.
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
    - about: Gatekeeper's rotation is off in the webhook's pod, but not in the audit pod.
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: gatekeeper-webhook-server-cert}
        data: {tls.crt: eA==}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: gatekeeper-controller-manager}
        spec:
          selector: {matchLabels: {app: webhook}}
          template:
            metadata: {labels: {app: webhook}}
            spec:
              containers:
                - name: main
                  image: example.com/gatekeeper:3
                  args: [--operation=webhook, --disable-cert-rotation=true]
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: gatekeeper-audit}
        spec:
          selector: {matchLabels: {app: audit}}
          template:
            metadata: {labels: {app: audit}}
            spec:
              containers:
                - name: main
                  image: example.com/gatekeeper:3
                  args: [--operation=audit, --disable-cert-rotation=false]
  right:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: gatekeeper-webhook-server-cert}
