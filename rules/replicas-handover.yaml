id: replicas-handover
summary: The change drops `replicas`, which can scale the workload to one pod.
description: >
  When an apply drops a field that nobody else owns, the server puts its default back, and the default for `replicas`
  is 1. An autoscaler owns the count only after it has changed it. A client-side applier deletes the count whoever owns
  it. Dropping the field is right; one step must come first.
severity: warning
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#transferring-ownership

messages:
  default: >
    This change drops `${path.name}` (it was ${previous}) from ${title}. Unless another manager owns the count by then,
    the next ${deploy} scales the workload to one pod.
  always: >
    This change drops `${path.name}` (it was ${previous}) from ${title}. On the next ${deploy}, ${applier} deletes the live
    count, even one that an autoscaler set, which scales the workload to one pod.

snippets:
  shareCount: |
    ```sh
    count=$(kubectl get ${target.resource}${target.namespaceFlag} -o jsonpath='{${path.dotted}}') &&
    echo '{"apiVersion":"${target.apiVersion}","kind":"${target.kind}","metadata":{"name":"${target.name}"},${path.open}'"$count"'${path.close}}' |
      kubectl apply --server-side --field-manager=replicas-handover${target.namespaceFlag} -f -
    ```
  forgetCount: |
    ```sh
    kubectl apply view-last-applied ${target.resource}${target.namespaceFlag} -o json |
      kubectl patch --local -f - --type=json -p '[{"op": "remove", "path": "${path.pointer}"}]' -o json |
      kubectl apply set-last-applied${target.namespaceFlag} -f -
    ```
  moveToApply: >
    This applier resets the count whenever it is left out. Keep `replicas` until you have moved to server-side apply.

advice: |
  Before you deploy without `${path.name}`, give the live count a second owner, once in each cluster:
  ${snippets.shareCount}
adviceFor:
  kubectl-ssa-force: |
    Before you deploy without `${path.name}`, give the live count a second owner, once in each cluster. A deploy of the old
    manifest would take it back, so let none run in between:
    ${snippets.shareCount}
  flux: |
    Before you merge without `${path.name}`, pause Flux (`flux suspend`), which would take the count back, and give the live
    count a second owner, once in each cluster:
    ${snippets.shareCount}
    Then merge, let Flux fetch the new commit, and `flux resume`.
  argocd-ssa: |
    Before you merge without `${path.name}`, pause automatic sync, which would take the count back, and give the live count
    a second owner, once in each cluster:
    ${snippets.shareCount}
    Then merge and sync.
  kubectl-client: |
    Before you deploy without `${path.name}`, take it out of kubectl's record of the last apply, once in each cluster:
    ${snippets.forgetCount}
  argocd: |
    Before you merge without `${path.name}`, pause automatic sync, and take the field out of the record of the last apply,
    once in each cluster:
    ${snippets.forgetCount}
    Then merge and sync.
  helm3: |
    Helm 3 deletes whatever the last release had and this one lacks. Have the template render the live count instead
    (the last number is for a first install):
    ```yaml
    replicas: {{ lookup "${target.apiVersion}" "${target.kind}" .Release.Namespace "${target.name}" | dig "spec" "replicas" 1 }}
    ```
  replace: ${snippets.moveToApply}
  update: ${snippets.moveToApply}

examples:
  wrong:
    - before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 5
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
          minReplicas: 3
          maxReplicas: 10
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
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
          minReplicas: 3
          maxReplicas: 10
    - applier: kubectl-client
      before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 5
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
  right:
    - about: From one pod there is nowhere to fall.
      before: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 1
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
