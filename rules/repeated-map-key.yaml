id: repeated-map-key
summary: A chart prints the same key twice in one map.
description: >
  Helm keeps the last value and says nothing. Kustomize refuses such a document, so the chart fails for whoever passes
  its output through Kustomize, as a post-renderer does. The usual cause is a label that both a helper and the template
  print.
severity: warning
evidence:
  - https://yaml.org/spec/1.2.2/#nodes

messages:
  default: >
    Kustomize will refuse this chart's output, because ${field} of ${title} is printed twice. Helm alone accepts it, and
    keeps only the last value.

advice: Print the key once. Keep the value that comes last, so that the object stays as it is deployed today.

examples:
  wrong:
    - with: &chart
        Chart.yaml: |
          apiVersion: v2
          name: web
          version: 1.0.0
        templates/_helpers.tpl: |
          {{- define "web.labels" -}}
          app: web
          {{- end }}
      path: templates/account.yaml
      manifests: |
        apiVersion: v1
        kind: ServiceAccount
        metadata:
          name: web
          labels:
            {{- include "web.labels" . | nindent 4 }}
            app: web
  right:
    - with: *chart
      path: templates/account.yaml
      manifests: |
        apiVersion: v1
        kind: ServiceAccount
        metadata:
          name: web
          labels:
            {{- include "web.labels" . | nindent 4 }}
