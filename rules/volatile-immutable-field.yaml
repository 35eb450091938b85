id: volatile-immutable-field
summary: A chart prints another value on each upgrade into a field that cannot be changed.
description: >
  A random value, the time or the release's revision differs between the install and an upgrade with the same values.
  The API server refuses that in an immutable Secret or ConfigMap, a selector or a Job's template. A value that `lookup`
  keeps is harmless, except under Argo CD, where `lookup` finds nothing. So is one in a hook.
severity: error
evidence:
  - https://kubernetes.io/docs/concepts/configuration/secret/#secret-immutable
  - https://helm.sh/docs/chart_template_guide/functions_and_pipelines/#using-the-lookup-function
  - https://argo-cd.readthedocs.io/en/stable/user-guide/helm/#random-data

messages:
  default: >
    ${field} of ${title} is immutable, but the chart prints another value for it after the install, even with the same
    values. The next ${deploy} fails.

advice: >
  ${object.kind in ["Job", "Pod"] ?
  "Make it a hook, with the annotation `helm.sh/hook: post-install,post-upgrade`, so that it is created anew and runs again each time." :
  "Print the live value if `lookup` finds the object, and make a new one only if it does not."}
adviceFor:
  argocd: &offline >
    ${object.kind in ["Job", "Pod"] ?
    "Make it a hook, with the annotation `helm.sh/hook: post-install,post-upgrade`, so that it is created anew and runs again each time." :
    "Take the value from the chart's values, and set it to the live one. `lookup` cannot keep it, because Argo CD renders without a cluster."}
  argocd-ssa: *offline

examples:
  wrong:
    - path: chart/templates/key.yaml
      with: &chart {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: signing}
        immutable: true
        stringData:
          key: {{ uuidv4 }}
    - path: chart/templates/seed.yaml
      with: *chart
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: seed
        spec:
          template:
            metadata:
              annotations:
                deployed: {{ now | unixEpoch | quote }}
            spec:
              restartPolicy: Never
              containers: [{name: main, image: example.com/seed:1}]
  right:
    - about: The upgrade prints the value that the install made.
      path: chart/templates/key.yaml
      with: *chart
      manifests: |
        {{- $live := lookup "v1" "Secret" .Release.Namespace "signing" }}
        apiVersion: v1
        kind: Secret
        metadata: {name: signing}
        immutable: true
        data:
          key: {{ dig "data" "key" (uuidv4 | b64enc) $live }}
