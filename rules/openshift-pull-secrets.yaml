id: openshift-pull-secrets
summary: On OpenShift, a ServiceAccount sets the `imagePullSecrets` that the platform extends.
description: >
  OpenShift adds a pull secret for its internal registry to every ServiceAccount. `imagePullSecrets` is an atomic list,
  so OpenShift then owns the whole list, including the manifest's entries. The rule applies with
  `platform: openshift`, and as a warning where the repository's objects show that platform.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/openshift/openshift-controller-manager/blob/master/pkg/internalregistry/controllers/service_account_controller.go

claims:
  - platform: openshift
    inferPlatform: true
    target: ServiceAccount
    field: .imagePullSecrets
    onlyIfSet: true
    kapp: kept
    writes: '[{"name": "internal-registry"}]'
    manager: openshift.io/image-registry-pull-secrets_service-account-controller
    says: OpenShift adds its registry's secret to the pull secrets of ${title}, and so owns the whole list.

advice: Name the pull secrets in the pods' own `imagePullSecrets` first, and then delete them here.

examples:
  wrong:
    - platform: openshift
      manifests: |
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: web}
        imagePullSecrets: [{name: registry}]
  right:
    - about: The rule is off unless its platform is named, or other objects show it.
      manifests: |
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: web}
        imagePullSecrets: [{name: registry}]
