id: crd-invalid-ca-bundle
summary: A CRD's conversion webhook has a `caBundle` that is not a certificate.
description: >
  If a CRD's `caBundle` is a placeholder such as `Cg==`, the CRD does not become established, so no custom resources of
  its kind can be created. Once an injector has written a real bundle, the API server refuses every deploy that sends
  the placeholder again.
severity: error
evidence:
  - https://github.com/kubernetes/apiextensions-apiserver/blob/master/pkg/apis/apiextensions/validation/validation.go

faults:
  - target: CustomResourceDefinition.apiextensions.k8s.io
    field: .spec.conversion.webhook.clientConfig.caBundle
    when: value != "" && !isPlaceholder(value) && !decode(value).contains("-----BEGIN CERTIFICATE-----")
    says: >
      The CA bundle of ${title} is not a certificate. The CRD is not established until something replaces it, and from
      then on every ${deploy} is refused.

advice: Delete the line if a controller injects the bundle, and otherwise put the real CA in.
fix:
  # With no injector, deleting the line leaves the API server with no way to trust the webhook.
  safeWhen: annotations.exists(name, name.startsWith("cert-manager.io/inject-") || name.endsWith("/inject-cabundle"))

examples:
  wrong:
    - before: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: widgets.example.com
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          scope: Namespaced
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
          conversion:
            strategy: Webhook
            webhook:
              conversionReviewVersions: [v1]
              clientConfig:
                service: {name: webhook, namespace: default}
                caBundle: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJlVENDQVIrZ0F3SUJBZ0lVZUpMblMwTHgySzEyeUQ5Sk5ZTW1wQmN4QzNNd0NnWUlLb1pJemowRUF3SXcKRWpFUU1BNEdBMVVFQXd3SFpYaGhiWEJzWlRBZUZ3MHlOakV5TWpVeE1EQTBNRFZhRncwek5qRXlNakl4TURBMApNRFZhTUJJeEVEQU9CZ05WQkFNTUIyVjRZVzF3YkdVd1dUQVRCZ2NxaGtqT1BRSUJCZ2dxaGtqT1BRTUJCd05DCkFBU1hDVWx3SE1PT3U2SFdER3gxdWhJTmNieXZKY1dGajNLZVhZMkV4SE82QlFvWVgyaUxlMVB2QUdLcVZ2QmwKMWMzbHRjM0tRdnBJcFdQTTJqTWlrYkhlbzFNd1VUQWRCZ05WSFE0RUZnUVVwLytyVGtNMUs4N2hhZTNEV3V1RwpZdUdZaFBzd0h3WURWUjBqQkJnd0ZvQVVwLytyVGtNMUs4N2hhZTNEV3V1R1l1R1loUHN3RHdZRFZSMFRBUUgvCkJBVXdBd0VCL3pBS0JnZ3Foa2pPUFFRREFnTklBREJGQWlCanJ6YTI4TFNFR0FocXNkK0hzZXl0UDFLeUNZU3EKbWEwUXJ0R0lYUlRPMWdJaEFLSmZLUTdkRXRUa1JhZ3ZZaVIxcFpCZkNqN29CVXVDOFRxVDErcm1JbDdLCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
      manifests: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: widgets.example.com
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          scope: Namespaced
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
          conversion:
            strategy: Webhook
            webhook:
              conversionReviewVersions: [v1]
              clientConfig:
                service: {name: webhook, namespace: default}
                caBundle: Cg==
  right:
    - manifests: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata:
          name: widgets.example.com
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          scope: Namespaced
          versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
          conversion:
            strategy: Webhook
            webhook:
              conversionReviewVersions: [v1]
              clientConfig:
                service: {name: webhook, namespace: default}
