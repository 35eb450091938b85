id: version-in-immutable-field
summary: A chart prints its version into a field that cannot be changed, so its next release cannot be an upgrade.
description: >
  The install passes, and so does an upgrade to the same version. Once `version` or `appVersion` is raised, the API
  server refuses the new selector, claim template or Job. ssa-lint finds this by rendering the chart with both raised.
  A hook, an object whose name changes too and a Job with `ttlSecondsAfterFinished` are created anew, and not reported.
severity: warning
evidence:
  - https://helm.sh/docs/chart_best_practices/pods/#podtemplates-should-declare-selectors
  - https://github.com/helm/charts/issues/7680

messages:
  default: >
    ${field} of ${title} is immutable, and changes with the chart's `version` or `appVersion`. The ${deploy} to the next
    version fails wherever the object exists.
  raised: The field changes with the chart's `version` or `appVersion`.

advice: >
  ${object.kind in ["Job", "Pod"] ?
  "Make it a hook, with the annotation `helm.sh/hook: post-install,post-upgrade`, or put the version in its name. Either way it runs again with each release." :
  object.kind in ["Secret", "ConfigMap"] ?
  "Put the version in its name too, so that each release has an object of its own." :
  "Print only what stays the same from release to release here. Taking the version out is itself a change that existing releases refuse, so for those, write out the value that they were installed with."}

examples:
  wrong:
    - path: chart/templates/web.yaml
      with: &chart {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0, appVersion: 2.0.0}"}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector:
            matchLabels:
              chart: {{ .Chart.Name }}-{{ .Chart.Version }}
          template:
            metadata:
              labels:
                chart: {{ .Chart.Name }}-{{ .Chart.Version }}
            spec: {containers: [{name: main, image: example.com/web:1}]}
    - path: chart/templates/store.yaml
      with: *chart
      manifests: |
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: store}
        spec:
          selector: {matchLabels: {app: store}}
          template:
            metadata: {labels: {app: store}}
            spec: {containers: [{name: main, image: example.com/store:1}]}
          volumeClaimTemplates:
            - metadata:
                name: files
                labels:
                  app.kubernetes.io/version: {{ .Chart.AppVersion }}
              spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    - path: chart/templates/migrate.yaml
      with: *chart
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: migrate
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/migrate:{{ .Chart.AppVersion }}
  right:
    - about: Each revision has a Job of its own.
      path: chart/templates/migrate.yaml
      with: *chart
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: migrate-{{ .Release.Revision }}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/migrate:{{ .Chart.AppVersion }}
    - about: The pods' labels may change, as long as the selector does not.
      path: chart/templates/web.yaml
      with: *chart
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata:
              labels:
                app: web
                chart: {{ .Chart.Name }}-{{ .Chart.Version }}
            spec: {containers: [{name: main, image: example.com/web:1}]}
