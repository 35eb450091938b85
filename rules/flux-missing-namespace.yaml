id: flux-missing-namespace
summary: A Flux Kustomization or ResourceSet deploys an object that has no namespace.
description: >
  kubectl and Helm fall back on a default namespace, but kustomize-controller has none. It is reported for built-in
  kinds, for Flux's own, and for those whose CRD is in the repository.
severity: error
evidence:
  - https://fluxcd.io/flux/components/kustomize/kustomizations/#target-namespace
  - https://github.com/fluxcd/pkg/blob/main/ssa/errors/errors.go

messages:
  default: >
    ${declaredBy} fails with "namespace not specified", because ${title} has no namespace and Flux has no default one.

advice: >
  Set `metadata.namespace` here, or `namespace` in the kustomization. `spec.targetNamespace` on ${declaredBy} works too.
  The last two also move every object that names another namespace.

snippets:
  ownFileOnly: Set `metadata.namespace` here.

examples:
  wrong:
    - path: app/settings.yaml
      with: &flux
        sync.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: app, namespace: flux-system}
          spec:
            interval: 10m
            prune: true
            path: ./app
            sourceRef: {kind: GitRepository, name: flux-system}
        app/kustomization.yaml: "resources: [settings.yaml]"
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings}
        data:
          size: small
  right:
    - path: app/settings.yaml
      with: *flux
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings, namespace: default}
        data:
          size: small
