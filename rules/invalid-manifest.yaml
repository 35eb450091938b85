id: invalid-manifest
summary: A manifest is not valid YAML or JSON.
description: >
  kubectl stops at a document that it cannot parse. ssa-lint reports that document, and still checks the others in the
  file. A file that does not look like a Kubernetes manifest is skipped, whether it is valid or not.
severity: error
evidence:
  - https://github.com/kubernetes/apimachinery/blob/master/pkg/util/yaml/decoder.go

messages:
  syntax: "This document does not parse: ${reason}. It cannot be applied, and was not checked."

advice: Correct the syntax on this line or just above it. If the file is not meant to be applied, add it to `exclude` in `.ssa-lint.yaml`.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
         labels: {app: web}
  right:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: web
          labels: {app: web}
