id: field-conflict
summary: Another manager owns a field that the manifest sets to something else.
description: >
  A server-side apply fails when it would change a field that another manager owns. This rule reports such a field when
  a dry run or a snapshot shows it and no other rule does. What to do depends on the owner. Leave a controller's field
  to the controller. A field that a person or an earlier deploy tool owns can be taken back once.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#conflicts

messages:
  default: >
    ${where}, ${owner} owns ${field} of ${title}. This manifest sets another value, so ${applier} fails with a conflict.

snippets:
  takeBack: |
    If ${manager} is done with this field and the manifest's value is the right one, take the field back by forcing one deploy:
    ```sh
    ${command}
    ```
    Use the flags and values of your usual deploy. This assumes that no other field conflicts, as forcing takes them all.
    Otherwise put the live value in the manifest, or delete the field. Do not leave forcing on.

advice: >
  If ${manager} is a controller, leave the field to it: delete it from the manifest. Forcing would only start a fight.
  If it is a tool that you no longer use, force one deploy, which takes back this field and any other that conflicts.

examples:
  wrong:
    - about: The autoscaler is gone, but still owns the count.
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
    - dryRun: true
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
