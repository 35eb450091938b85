id: refused-flags
summary: A deploy command has flags that Helm or kubectl refuses.
description: >
  Helm 4 refuses some flags that Helm 3 took, so a pipeline that has worked for years can fail once it installs the latest
  Helm. The rule reads the [commands that deploy](deployers.md), and the version of Helm that they run. Where nothing shows
  the version, the finding is a notice.
severity: error
evidence:
  - https://github.com/helm/helm/blob/v4.2.0/pkg/kube/client.go
  - https://github.com/helm/helm/blob/v4.2.0/pkg/cmd/upgrade.go
  - https://github.com/kubernetes/kubectl/blob/master/pkg/cmd/apply/apply.go

messages:
  helmForce: >
    ${isVersionAssumed ? 'If this runs Helm 4, each' : 'Each'} upgrade of a release that Helm 4 installed fails with "cannot use
    server-side apply and force replace together", because of ${flag}.
  bothForces: Helm 4 refuses ${flag} together with `--force-conflicts`.
  clientSideConflicts: Helm 4 refuses ${flag} together with `--server-side=false`.
  serverSideValue: In an upgrade, ${flag} takes the next word as its value, and Helm refuses any but `true`, `false` and `auto`.
  postRenderer: >
    ${isVersionAssumed ? 'If this runs Helm 4, it' : 'This'} fails, because Helm 4's ${flag} takes the name of a plugin, and no
    longer the path of a program.
  helm3Flag: This runs Helm 3, which fails with "unknown flag" at ${flag}.
  kubectlForce: kubectl refuses ${flag} together with `--server-side`.
  kubectlForceConflicts: kubectl refuses ${flag} without `--server-side`.

snippets:
  helmForce: >
    Remove ${flag}. If it was there to overwrite what others have changed, use `--server-side=true --force-conflicts`. To keep
    replacing each object as Helm 3 did, add `--server-side=false`.
  serverSideValue: Write `--server-side=true`.
  postRenderer: Make the program a plugin of the type `postrenderer/v1`, install it, and pass its name. Or pin Helm 3.
  helm3Flag: Remove ${flag}, or install Helm 4.
  kubectlForceConflicts: Remove ${flag}. A client-side apply has no conflicts to force.

advice: Remove ${flag}.

examples:
  wrong:
    - path: deploy.sh
      with: &settings
        k8s/settings.yaml: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}"
      manifests: |
        kubectl apply --server-side --force -f k8s/
  right:
    - path: deploy.sh
      with: *settings
      manifests: |
        kubectl apply --server-side -f k8s/
