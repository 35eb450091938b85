id: empty-certificate-keys
summary: A Secret has empty certificate keys, which something else must fill.
description: >
  An empty `tls.crt` is a placeholder that a certificate rotator or a Job will fill. The manifest still sets the key, so
  the next deploy conflicts with that writer or erases the certificate. The manifest does not show which controller it
  is, so this is a warning. Where another rule recognises the controller, that rule reports the key.
severity: warning
evidence:
  - https://github.com/open-policy-agent/cert-controller/blob/master/pkg/rotator/rotator.go

claims:
  - target: Secret
    field: .data[*]
    when: >
      key.matches("^((tls|ca)[.](crt|key)|(server-key|server-cert|ca-cert)[.]pem)$") &&
      (value == null || decode(value).trim() == "")
    says: An empty certificate key in ${title} is a placeholder for a controller to fill.
    harm: That wipes the certificate.
    # A lone empty `ca.crt` beside a real certificate is how some charts say that there is none.
    unless: key == "ca.crt" && object.data["tls.crt"] != ""

snippets:
  ifDeleted: >
    Otherwise the certificate is lost, and whatever wrote it may not write it again.
advice: Delete the key. The object can stay, with no data.
fix: {}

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
