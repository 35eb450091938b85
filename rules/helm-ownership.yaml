id: helm-ownership
summary: A hook, or a CRD from `crds/`, becomes an ordinary object, and Helm refuses to take it over.
description: >
  Helm marks the objects of a release with a label and two annotations. Hooks and the files in `crds/` get none, and stay in
  the cluster. An upgrade that has one of them as an ordinary object finds it there without an owner, and stops.
  It also stops at an object that another release still has, as when a release in a helmfile is renamed.
severity: error
evidence:
  - https://github.com/helm/helm/blob/main/pkg/action/validate.go

messages:
  hook: >
    The upgrade fails with "invalid ownership metadata". ${title} was a hook, so it is still in the cluster, and the
    release does not own it.
  crd: >
    The upgrade fails with "invalid ownership metadata". ${title} was installed from `crds/`, so the release does not own
    it.
  release: >
    The deploy of ${to} fails with "invalid ownership metadata". ${title} belongs to ${from}, which stays installed.

snippets:
  release: >
    Keep the release's name. Uninstalling the old release first would delete its objects, with any data that they hold.

advice: |
  Run this one upgrade with `--take-ownership` (Helm 3.17 or later), and say so in the chart's upgrade notes.
  ${object.kind == "CustomResourceDefinition" ?
  "From then on an uninstall deletes the CRD and all its objects, unless it has the annotation `helm.sh/resource-policy: keep`." :
  "Or give the object a new name, which needs no flag."}

examples:
  wrong:
    - about: The hook's account is still in the cluster.
      path: chart/templates/objects.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      before: |
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: migrate, annotations: {helm.sh/hook: pre-install}}
      manifests: |
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: migrate}
  right:
    - about: Helm deleted the account once the hook had run.
      path: chart/templates/objects.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      before: |
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: migrate, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}}
      manifests: |
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: migrate}
