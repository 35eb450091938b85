id: deploy-order
summary: The deployer reaches an object before what it needs exists, or while its predecessor still does.
description: >
  Helm and Argo CD wait for a hook before they go on, so a hook cannot use an account, a Secret, a ConfigMap or a claim
  that they create later. Helm looks up every kind before it creates anything, so a CRD in `templates/` comes too late for
  an object of the same release. And Helm and Flux create a renamed object before they delete the old one, which fails if
  both ask for the same node port, default priority, KEDA target or ingress-nginx path.
severity: error
evidence:
  - https://helm.sh/docs/topics/charts_hooks/#hooks-and-the-release-lifecycle
  - https://argo-cd.readthedocs.io/en/stable/user-guide/sync-waves/
  - https://github.com/kedacore/keda/blob/main/apis/keda/v1alpha1/scaledobject_webhook.go

messages:
  install: >
    A first install fails: the hook ${title} needs ${needed}, which is not there when the hook runs.
  upgrade: >
    Every upgrade fails: the hook ${title} needs ${needed}, which is not there when the hook runs.
  new: >
    The upgrade fails: the hook ${title} runs before ${needed} is created, which this change adds.
  crd: >
    A first install fails with "no matches for kind" for ${title}. Helm looks up its kind before it creates the CRD from
    the same release.
  renamed: >
    ${refuser} refuses ${title} while ${old} has ${what}, so the ${deploy} fails.
    ${isPruned ? "The old one would be deleted only after the new one is created." : "The deploy does not delete the old one."}

snippets:
  new: |
    Release ${needed} first, and use it in the hook only in the next release. Or give the hook an object of its own, under
    another name and with ${annotations}.
  crd: |
    Print the object only where the cluster serves its kind, so that the first upgrade creates it:
    ```yaml
    {{- if .Capabilities.APIVersions.Has "${object.apiVersion}/${object.kind}" }}
    ```
    Or install the CRD with a chart of its own. Do not just move a released CRD to `crds/`, as the upgrade then deletes it.
  renamed: |
    Keep the old name. Or remove ${old} from the cluster first, and add the new object in a second deploy. Nothing does its
    work in between.

advice: |
  Give the hook an object of its own, under another name and with ${annotations}. Do not turn ${needed} itself into a
  hook if it has been released, as the upgrade then deletes it.

examples:
  wrong:
    - about: Helm creates the account only after the hook has finished.
      path: chart/templates/objects.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      manifests: |
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: migrate}
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate-schema, annotations: {helm.sh/hook: pre-install}}
        spec:
          template:
            spec:
              serviceAccountName: migrate
              restartPolicy: Never
              containers: [{name: migrate, image: example.com/migrate:1}]
  right:
    - about: The account is a hook too, with a lower weight.
      path: chart/templates/objects.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      manifests: |
        apiVersion: v1
        kind: ServiceAccount
        metadata: {name: migrate, annotations: {helm.sh/hook: pre-install, helm.sh/hook-weight: "-1"}}
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate-schema, annotations: {helm.sh/hook: pre-install}}
        spec:
          template:
            spec:
              serviceAccountName: migrate
              restartPolicy: Never
              containers: [{name: migrate, image: example.com/migrate:1}]
