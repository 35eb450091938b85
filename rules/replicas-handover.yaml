id: replicas-handover
summary: The change drops `replicas`, which can scale the workload to one pod.
description: >
  When a server-side apply drops a field that no other manager owns, the API server restores its default, which for
  `replicas` is 1. An autoscaler owns the count only after it has changed it. A client-side applier deletes the count
  whoever owns it, and so does Helm 4 for a release that Helm 3 installed. Dropping the field is right, but first take
  the step in the advice, which keeps the live count.
severity: warning
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#transferring-ownership
  - https://github.com/helm/helm/blob/main/pkg/action/upgrade.go
  - https://github.com/fluxcd/helm-controller/blob/main/internal/action/upgrade.go

messages:
  default: >
    This change drops `${path.name}` (it was ${previous}) from ${title}. Unless another manager owns the count by then,
    the next ${deploy} scales the workload to one pod.
  always: >
    This change drops `${path.name}` (it was ${previous}) from ${title}. On the next ${deploy}, ${applier} deletes the live
    count, even one that an autoscaler set, which scales the workload to one pod.
  eitherMethod: >
    This change drops `${path.name}` (it was ${previous}) from ${title}. Unless another manager owns the count by then and
    the release is server-side, the next upgrade scales the workload to one pod.

snippets:
  # The entry is added by a patch. On an object that was applied client-side, `kubectl apply --server-side` would give
  # the new manager every field of that apply, and then delete all but the count.
  shareCount: |
    ```sh
    kubectl patch ${target.resource}${target.namespaceFlag} --field-manager=replicas-handover --type=json -p '[{"op": "add", "path": "/metadata/managedFields/-",
      "value": {"manager": "replicas-handover", "operation": "Apply", "apiVersion": "${target.apiVersion}", "fieldsType": "FieldsV1", "fieldsV1": ${path.managedFields}}}]'
    ```
  # An object that was created or applied server-side has no such record, and needs nothing.
  forgetCount: |
    ```sh
    applied=$(kubectl get ${target.resource}${target.namespaceFlag} -o jsonpath='{.metadata.annotations.kubectl\.kubernetes\.io/last-applied-configuration}') &&
    if [ -n "$applied" ]; then
      printf '%s' "$applied" | kubectl patch --local -f - --type=merge -p '{${path.open}null${path.close}}' -o json |
        kubectl apply set-last-applied${target.namespaceFlag} -f -
    fi
    ```
  moveToApply: >
    This applier resets the count whenever it is left out. Keep `replicas` until you have moved to server-side apply.
  assumedApplier: |
    Before you deploy without `${path.name}`, give the live count a second owner, once in each cluster:
    ${snippets.shareCount}
    That is enough only for a server-side apply. If you deploy another way, name it with `--applier` to get its step.
  serverSideRelease: |
    Before you merge without `${path.name}`, pause the HelmRelease (${pausing.suspend}), which could take the count
    back, and give the live count a second owner, once in each cluster:
    ${snippets.shareCount}
    Then merge, let Flux apply the new commit, and run ${pausing.resume}.
  switchRelease: |
    Before you merge without `${path.name}`, pause the HelmRelease (${pausing.suspend}), which could take the count
    back, and give the live count a second owner, once in each cluster:
    ${snippets.shareCount}
    A release that was installed client-side deletes the count all the same, so add this to the HelmRelease in the same commit:
    ```yaml
    spec:
      upgrade:
        serverSideApply: enabled
    ```
    Then merge, let Flux apply the new commit, and run ${pausing.resume}. This needs helm-controller 1.5 or later. With
    an older one, keep `${path.name}` until you have upgraded it.
  renderLiveCount: |
    A client-side Helm upgrade deletes whatever the last release had and this one lacks. Keep the field, and have the
    template render the live count wherever something else sets it (the last number is for a first install):
    ```yaml
    ${path.name}: {{ lookup "${target.apiVersion}" "${target.kind}" ${lookup.namespace} ${lookup.name} | dig ${path.quoted} ${lookup.count} }}
    ```
    The namespace and the name must be those of the object's `metadata` in every release. This works only where Helm
    itself talks to the cluster, so not with `helm template`, Argo CD or Kustomize's `helmCharts`.
  sharedWithArgo: >
    A client-side Helm upgrade deletes whatever the last release had and this one lacks. The template cannot read the live
    count either, because Argo CD renders it too, without a cluster. Keep `${path.name}` for this release until it is
    server-side, which takes Helm 4 or helm-controller 1.5.
  renderedWithoutCluster: >
    A client-side Helm upgrade deletes whatever the last release had and this one lacks. A template cannot read the live
    count either, because this object is rendered without a cluster. Keep `${path.name}` until the release is server-side,
    which takes Helm 4.
  foreignChart: >
    A client-side Helm upgrade deletes whatever the last release had and this one lacks, and the chart is someone else's.
    Keep `${path.name}` until the release is server-side, which takes Helm 4 or helm-controller 1.5.

advice: |
  Before you deploy without `${path.name}`, give the live count a second owner, once in each cluster:
  ${snippets.shareCount}
adviceFor:
  helm4: |
    Before you upgrade without `${path.name}`, give the live count a second owner, once in each cluster, and let no upgrade
    of the old chart run in between:
    ${snippets.shareCount}
    Then run that upgrade with `--server-side=true`. Without the flag, a release that Helm 3 installed stays client-side and
    deletes the count all the same. Repeat both steps after a rollback. Helm 3 has no such flag: if you deploy with it, get
    its step with `--applier helm3`.
  kubectl-ssa-force: |
    Before you deploy without `${path.name}`, give the live count a second owner, once in each cluster. A deploy of the old
    manifest would take it back, so let none run in between:
    ${snippets.shareCount}
  flux: |
    Before you merge without `${path.name}`, pause Flux (${pausing.suspend}), which would take the count back, and give the live
    count a second owner, once in each cluster:
    ${snippets.shareCount}
    Then merge, let Flux fetch the new commit, and run ${pausing.resume}.
  argocd-ssa: |
    Before you merge without `${path.name}`, pause automatic sync in ${pausing.application}, which would take the count
    back, and give the live count a second owner, once in each cluster:
    ${snippets.shareCount}
    Then merge, sync, and turn automatic sync back on.
  kubectl-client: |
    Before you deploy without `${path.name}`, take it out of kubectl's record of the last apply, once in each cluster. A
    deploy of the old manifest would put it back, so let none run in between:
    ${snippets.forgetCount}
  argocd: |
    Before you merge without `${path.name}`, pause automatic sync in ${pausing.application}, and take the field out of
    the record of the last apply, once in each cluster:
    ${snippets.forgetCount}
    Then merge, sync, and turn automatic sync back on.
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
    - about: The count was already 1, so going back to the default changes nothing.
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
