id: empty-certificate-keys
summary: A Secret has empty certificate keys, which something else must fill.
description: >
  An empty `tls.crt` is of no use until a rotator or a Job writes a real one, and it claims the key meanwhile. Which
  controller that is cannot be seen, so this is a warning unless another rule knows it.
severity: warning
evidence:
  - https://github.com/open-policy-agent/cert-controller/blob/master/pkg/rotator/rotator.go

claims:
  - target: Secret
    field: .data[*]
    when: key.matches("^((tls|ca)[.](crt|key)|(server-key|server-cert|ca-cert)[.]pem)$") && (value == null || decode(value).trim() == "")
    says: An empty certificate key in ${title} is a placeholder for a controller to fill.
    harm: That wipes the certificate.
    # A lone empty `ca.crt` beside a real certificate is how some charts say that there is none.
    unless: key == "ca.crt" && object.data["tls.crt"] != ""

advice: >
  ${object.?type.orValue("") == "kubernetes.io/tls" ?
  "A Secret of this type must have both keys. Stop deploying it, without pruning it, or have it applied only when it is created." :
  value == null || value == "" ? "Delete the key. The object can stay, with no data." :
  "Delete the key, once nothing depends on this value. The object can stay, with no data."}
fix:
  safeWhen: value == null || value == ""
  # The server insists on both keys in a Secret of this type.
  when: object.?type.orValue("") != "kubernetes.io/tls"

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: webhook-cert}
        data: {tls.crt: "", tls.key: ""}
  right:
    - manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: webhook-cert}
        data: {}
