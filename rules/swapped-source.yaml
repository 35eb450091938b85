id: swapped-source
summary: The change swaps a volume's source or a probe's handler, and the old one may stay.
description: >
  A volume may have only one source, and a probe only one handler. When a change swaps one for another, a server-side
  apply removes the old one only if no other manager also owns it. After a move from client-side apply, or from Helm
  to another tool, the old manager still does. The object would then have both, so the API server refuses it. The same happens to a volume
  that named no source, because the server gave it an `emptyDir` that no manager owns.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#field-management

faults:
  - target: &workloads [Deployment.apps, StatefulSet.apps, DaemonSet.apps, ReplicaSet.apps, CronJob.batch]
    field: &volumes
      - .spec.template.spec.volumes[*]
      - .spec.jobTemplate.spec.template.spec.volumes[*]
    changed: true
    variables:
      old: previous.filter(name, name != "name")
      new: value.filter(name, name != "name" && value[name] != null)
    when: >
      size(variables.new) > 0 && !(size(variables.old) == 0 && variables.new == ["emptyDir"]) &&
      !variables.old.exists(name, name in variables.new)
    under: &applies [kubectl-ssa, kubectl-ssa-force, flux, argocd-ssa]
    says: &swapsVolume This change gives the volume ${code(value.name)} of ${title} another source. If the old one stays, the server refuses the two together.
    doubt:
      when: size(variables.old) > 0
      says: &coOwned It stays where another manager owns it too, such as the tool that first created the object.
  # Helm removes what an earlier release wrote, even under Helm 3, so only the server's own default stays.
  - target: *workloads
    field: *volumes
    changed: true
    when: >
      previous.all(name, name == "name") && value.exists(name, !(name in ["name", "emptyDir"]) && value[name] != null)
    under: [helm4]
    says: *swapsVolume
  - target: *workloads
    field:
      - .spec.template.spec.containers[*].livenessProbe
      - .spec.template.spec.containers[*].readinessProbe
      - .spec.template.spec.containers[*].startupProbe
      - .spec.template.spec.containers[*].lifecycle.preStop
      - .spec.template.spec.containers[*].lifecycle.postStart
    changed: true
    variables:
      handlers: '["exec", "httpGet", "tcpSocket", "grpc", "sleep"]'
    when: variables.handlers.exists(name, name in value) && !variables.handlers.exists(name, name in value && name in previous) && size(previous) > 0
    under: *applies
    says: This change gives ${field} of ${title} another handler. If the old one stays, the server refuses the two together.
    doubt: {says: *coOwned}

advice: >
  ${has(value.name) ? "Give the volume a new name, here and in its mounts, so that the two sources never meet. If another manager owns the old volume too, that one stays, unused." :
  "If the deploy is refused, remove the old handler from the live object with `kubectl edit`, putting the new one in its place. That restarts the pods, and assumes that the live image already answers the new handler."}

examples:
  wrong:
    - before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              volumes: [{name: data}]
              containers:
                - {name: main, image: example.com/web:1}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              volumes: [{name: data, configMap: {name: web}}]
              containers:
                - {name: main, image: example.com/web:1}
  right:
    - about: The volume has a new name.
      before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              volumes: [{name: data}]
              containers:
                - {name: main, image: example.com/web:1}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              volumes: [{name: settings, configMap: {name: web}}]
              containers:
                - {name: main, image: example.com/web:1}
