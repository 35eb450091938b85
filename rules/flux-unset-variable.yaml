id: flux-unset-variable
summary: Flux's substitution empties a variable that it has no value for, such as a script's own.
description: >
  Once a Kustomization has `postBuild` variables, Flux replaces every variable in braces in its objects, also in a script
  or a dashboard. It is reported only if each ConfigMap and Secret of `substituteFrom` is in the repository, so that all
  of the variables are known. Only the keys of such a Secret are read.
severity: warning
evidence:
  - https://fluxcd.io/flux/components/kustomize/kustomizations/#post-build-variable-substitution

messages:
  default: >
    Flux replaces ${names} in ${field} of ${title} with nothing, because ${declaredBy} has no such variable. With strict
    substitution, the build fails instead.

advice: >
  If it is meant for the program that reads this text, write ${escaped}, or annotate the object with
  `kustomize.toolkit.fluxcd.io/substitute: disabled` if it uses none of Flux's variables. Otherwise define it under
  `postBuild`.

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
            postBuild: {substitute: {ZONE: east}}
        app/kustomization.yaml: "resources: [settings.yaml]"
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings, namespace: default}
        data:
          list.sh: 'for file in *; do echo "${ZONE}/${file}"; done'
  right:
    - path: app/settings.yaml
      with: *flux
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings, namespace: default}
        data:
          list.sh: 'for file in *; do echo "${ZONE}/$${file}"; done'
