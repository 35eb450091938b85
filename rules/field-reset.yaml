id: field-reset
summary: The deploy overwrites a value that another manager wrote.
description: >
  An applier that forces, patches or replaces never gets a conflict, and silently overwrites the other manager's value.
  This rule reports such a field when a dry run or a snapshot shows it and no other rule does.
severity: warning
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#conflicts

messages:
  default: "${where}, ${owner} owns ${field} of ${title}, and ${applier} overwrites it: ${change}."

snippets:
  takeBack: If the live value should stay, put it in the manifest. Otherwise there is nothing to do, and the deploy takes the field back.

advice: If ${manager} is a controller, leave the field to it. Delete it from the manifest, or the two will undo each other on every ${deploy}.

examples:
  wrong:
    - about: The autoscaler is gone, and its last count is overwritten.
      applier: kubectl-ssa-force
      dryRun: true
      before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata: {name: web}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          minReplicas: 4
          maxReplicas: 10
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
  right:
    - applier: kubectl-ssa-force
      dryRun: true
      before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 3
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
