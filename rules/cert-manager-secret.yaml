id: cert-manager-secret
summary: A Secret sets the keys that cert-manager issues.
description: >
  cert-manager writes the certificate and its key into the Secret that a Certificate names, and creates that Secret if
  it is missing. Labels and annotations for it belong in the Certificate's `secretTemplate`.
severity: error
evidence:
  - https://github.com/cert-manager/cert-manager/blob/master/pkg/controller/certificates/issuing/internal/secret.go

claims:
  - target: Secret
    source:
      kinds: Certificate.cert-manager.io
      refersTo: '{"name": source.spec.secretName}'
      at: .spec.secretName
    field: .data
    keys: >
      ["tls.crt", "tls.key", "ca.crt"] +
      (source.spec.?keystores.?jks.?create.orValue(false) == true ? ["keystore.jks", "truststore.jks"] : []) +
      (source.spec.?keystores.?pkcs12.?create.orValue(false) == true ? ["keystore.p12", "truststore.p12"] : []) +
      source.spec.?additionalOutputFormats.orValue([])
        .map(format, format.type == "DER" ? "key.der" : "tls-combined.pem")
    doubt:
      when: key == "ca.crt" || key.startsWith("truststore")
      says: It writes this key only if the issuer gives a CA.
    manager: cert-manager-certificates-issuing
    says: cert-manager writes the certificate of ${sourceTitle} into ${title}.

snippets:
  ifDeleted: >
    Otherwise cert-manager finds the Secret empty and asks for a new certificate, which counts against the issuer's
    limits.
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
        metadata: {name: web-tls}
        data: {tls.crt: ""}
        ---
        apiVersion: cert-manager.io/v1
        kind: Certificate
        metadata: {name: web}
        spec:
          secretName: web-tls
          issuerRef: {name: internal}
  right:
    - about: Other keys are left alone.
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: web-tls}
        data: {note: aGk=}
        ---
        apiVersion: cert-manager.io/v1
        kind: Certificate
        metadata: {name: web}
        spec:
          secretName: web-tls
          issuerRef: {name: internal}
