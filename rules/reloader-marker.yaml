id: reloader-marker
summary: A manifest holds the marker that Reloader writes to restart its pods.
description: >
  Reloader restarts a workload by changing a marker in its pod template: a `STAKATER_*` environment variable, or the
  `last-reloaded-from` annotation. A manifest that was copied from a cluster can hold that marker, and then competes
  with Reloader for it. The annotations that turn Reloader on cause no finding.
severity: warning
evidence:
  - https://github.com/stakater/Reloader/tree/master/internal/pkg/constants

claims:
  - &marker
    target: [Deployment.apps, DaemonSet.apps, StatefulSet.apps]
    field: .spec.template.metadata.annotations["reloader.stakater.com/last-reloaded-from"]
    mentions: [last-reloaded-from, STAKATER_]
    onlyIfSet: true
    manager: Reloader
    says: Reloader restarts ${title} by changing this marker.
  - <<: *marker
    field: .spec.template.spec.containers[*].env[*]
    when: item.name.matches("^STAKATER_.*_(CONFIGMAP|SECRET|SECRETPROVIDERCLASS)$")
    writes: '{"name": item.name, "value": dyn("reloaded")}'

advice: Delete the marker. That restarts the pods once.
fix: {safeWhen: "false"}

examples:
  wrong:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          annotations: {reloader.stakater.com/auto: "true"}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1, env: [{name: STAKATER_WEB_CONFIGMAP, value: 5d8f}]}
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          annotations: {reloader.stakater.com/auto: "true"}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}, annotations: {reloader.stakater.com/last-reloaded-from: 5d8f}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
  right:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          annotations: {reloader.stakater.com/auto: "true"}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
