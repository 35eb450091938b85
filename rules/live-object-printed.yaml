id: live-object-printed
summary: A template prints an object from `lookup` whole, with the metadata that the server added.
description: >
  The install passes, because `lookup` finds nothing. In an upgrade it returns the live object, with `managedFields`,
  which a server-side apply must not send. Helm 3 patches client-side and lets it pass, so this shows with Helm 4.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/
  - https://github.com/redpanda-data/redpanda-operator/issues/1648

messages:
  default: >
    Once ${title} exists, the template prints what `lookup` returns for it, with the server's `managedFields`, which
    ${applier} may not send. Every ${deploy} fails.

advice: Write the object's `metadata` out in the template, and take only the values to keep from `lookup`, such as `.data`.

examples:
  wrong:
    - path: chart/templates/token.yaml
      with: &chart {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      manifests: |
        {{- $new := dict "apiVersion" "v1" "kind" "Secret" "metadata" (dict "name" "token") }}
        {{- $_ := set $new "stringData" (dict "token" uuidv4) }}
        {{ lookup "v1" "Secret" .Release.Namespace "token" | default $new | toYaml }}
  right:
    - path: chart/templates/token.yaml
      with: *chart
      manifests: |
        {{- $live := lookup "v1" "Secret" .Release.Namespace "token" }}
        apiVersion: v1
        kind: Secret
        metadata: {name: token}
        data: {{ $live.data | default (dict "token" (uuidv4 | b64enc)) | toJson }}
