id: regenerated-password
summary: Each upgrade makes a new password, while a workload's volume may keep the first one.
description: >
  A database takes its password from the environment only when it finds its volume empty. If the chart generates the
  password and does not look the live one up, an upgrade overwrites the only copy of the password that works. This is
  reported where a container that mounts a persistent volume reads the password.
severity: warning
evidence:
  - https://hub.docker.com/_/postgres
  - https://helm.sh/docs/chart_template_guide/functions_and_pipelines/#using-the-lookup-function
  - https://argo-cd.readthedocs.io/en/stable/user-guide/helm/#random-data

messages:
  default: >
    Each ${deploy} puts a newly generated value into ${field} of ${title}. If ${workload} stores the first one on its
    volume, as a database does, the new one does not work and the old one is lost.

advice: >
  Print the live value if `lookup` finds the object, and make a new one only if it does not. Where a release has been
  upgraded already, the live value may no longer be the one that works.
adviceFor:
  argocd: &offline >
    Set the password to the one that works, or keep it in a Secret that the chart does not print. `lookup` cannot keep
    it, because Argo CD renders without a cluster.
  argocd-ssa: *offline

examples:
  wrong:
    - path: chart/templates/secret.yaml
      with: &chart
        chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"
        chart/templates/database.yaml: |
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: database}
          spec:
            selector: {matchLabels: {app: database}}
            template:
              metadata: {labels: {app: database}}
              spec:
                volumes: [{name: tables, persistentVolumeClaim: {claimName: tables}}]
                containers:
                  - name: main
                    image: postgres:17
                    volumeMounts: [{name: tables, mountPath: /var/lib/postgresql/data}]
                    env: [{name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: database, key: admin}}}]
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: database}
        data:
          admin: {{ randAlphaNum 20 | b64enc }}
  right:
    - path: chart/templates/secret.yaml
      with: *chart
      manifests: |
        {{- $live := lookup "v1" "Secret" .Release.Namespace "database" }}
        apiVersion: v1
        kind: Secret
        metadata: {name: database}
        data:
          admin: {{ dig "data" "admin" (randAlphaNum 20 | b64enc) $live }}
