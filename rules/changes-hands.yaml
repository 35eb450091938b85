id: changes-hands
summary: An object goes to another deployer, and the old one may delete it first.
description: >
  Two deployers act on the same commit in no fixed order. If the one that loses an object runs first, it prunes the
  object, and the other creates it anew. That is an outage for a workload, and the loss of its data for a claim. Renaming
  a deployer does this to all its objects.
severity: warning
evidence:
  - https://fluxcd.io/flux/faq/#how-can-i-safely-move-resources-from-one-dir-to-another
  - https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/#no-prune-resources

messages:
  default: >
    ${objects} can be deleted on the way from ${from} to ${to}${holdsData ? ", with the data" : ""}. That happens if the
    old one deploys this change first.
    ${deployers == "" ? "" : "All that " + deployers + " deployed would go too, claims included."}
  deployerDeleted: >
    ${objects} can be deleted on the way to ${to}${holdsData ? ", with the data" : ""}. This change deletes ${from}, which
    takes along whatever the new one has not taken over yet.
    ${deployers == "" ? "" : "All that " + deployers + " deployed would go too, claims included."}

snippets:
  deployerDeleted: |
    Take two steps:

    1. Leave the old one in place, ${keepAll}, and deploy that.
    2. Then make this change.

advice: |
  Take two steps:

  1. Leave ${isOne ? "the object" : "each object"} where it is, ${keep}, and deploy that.
  2. Then move it. ${adopt}

examples:
  wrong:
    - about: The Kustomization is renamed.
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
        ---
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: storefront, namespace: flux-system}
        spec: {interval: 10m, path: ./web, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
  right:
    - about: An earlier change told the old one to leave its objects.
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
        ---
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: storefront, namespace: flux-system}
        spec: {interval: 10m, path: ./web, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
