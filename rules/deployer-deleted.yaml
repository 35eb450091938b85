id: deployer-deleted
summary: A deployer is deleted together with its workloads, or Flux uninstalls a release.
description: >
  Deleting a Flux Kustomization that prunes, or an Argo CD Application with its finalizer, deletes what it deployed, even
  if those files stay in Git. Deleting a HelmRelease uninstalls its release. So does a change to its release name, its
  target or storage namespace, or its chart's name. If the objects are known to hold data, `data-loss` is reported
  instead.
severity: warning
evidence:
  - https://fluxcd.io/flux/components/kustomize/kustomizations/#deletion-policy
  - https://fluxcd.io/flux/components/helm/helmreleases/#release-name
  - https://argo-cd.readthedocs.io/en/stable/user-guide/app_deletion/

messages:
  default: >
    This change deletes ${title}, which takes ${running == "" ? "all that it deployed" : running} with it. ${reason}
  uninstall: >
    This change deletes ${title}, so Flux uninstalls the release${running == "" ? " and deletes its objects" : ", which stops " + running}.
    ${reason}
  reinstall: >
    This change to ${title} deletes the release's objects${running == "" ? "" : ", and so stops " + running}. ${reason}

snippets:
  reinstall: |
    Keep the old setting unless an outage is acceptable. A claim survives the uninstall only if it already has the
    annotation `helm.sh/resource-policy: keep` in the cluster.

advice: |
  To keep the workloads running, take two steps:

  1. Leave it in place, ${keepAll}, and deploy that.
  2. Then remove it.

examples:
  wrong:
    - about: The parent prunes the Kustomization, whose finalizer deletes the Deployment.
      path: cluster/sync.yaml
      with:
        web/deployment.yaml: |
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: shop}
          spec:
            selector: {matchLabels: {app: web}}
            template:
              metadata: {labels: {app: web}}
              spec: {containers: [{name: web, image: example.com/web:1}]}
      before: |
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: flux-system, namespace: flux-system}
        spec: {interval: 10m, path: ./cluster, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        ---
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: web, namespace: flux-system}
        spec: {interval: 10m, path: ./web, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
      manifests: |
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: flux-system, namespace: flux-system}
        spec: {interval: 10m, path: ./cluster, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
  right:
    - about: An earlier change told it to leave its objects.
      path: cluster/sync.yaml
      with:
        web/deployment.yaml: |
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: shop}
          spec:
            selector: {matchLabels: {app: web}}
            template:
              metadata: {labels: {app: web}}
              spec: {containers: [{name: web, image: example.com/web:1}]}
      before: |
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: flux-system, namespace: flux-system}
        spec: {interval: 10m, path: ./cluster, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        ---
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: web, namespace: flux-system}
        spec: {interval: 10m, path: ./web, prune: true, deletionPolicy: Orphan, sourceRef: {kind: GitRepository, name: flux-system}}
      manifests: |
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: flux-system, namespace: flux-system}
        spec: {interval: 10m, path: ./cluster, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
