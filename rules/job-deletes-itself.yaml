id: job-deletes-itself
summary: Kubernetes deletes a finished Job, so Argo CD or Flux runs it again without end.
description: >
  `ttlSecondsAfterFinished` removes the Job, and a deployer that watches the cluster then finds it missing. It is reported
  under Argo CD, a Flux Kustomization and a HelmRelease that corrects drift. For a chart whose deployer is not known, it
  is reported unless the Job differs from release to release, because Helm then needs the old one gone. Hooks are spared.
severity: warning
evidence:
  - https://kubernetes.io/docs/concepts/workloads/controllers/ttlafterfinished/
  - https://github.com/airbytehq/airbyte/issues/15202

messages:
  argocd: >
    Argo CD runs ${title} again at each sync, and without end if `selfHeal` is on. `ttlSecondsAfterFinished` deletes the
    finished Job, so the Application is out of sync until it is created again.
  flux: >
    Flux runs ${title} again and again. `ttlSecondsAfterFinished` deletes the finished Job, and the next reconciliation
    creates it anew.
  unknown: >
    If Argo CD or Flux's drift correction watches this chart, it runs ${title} again and again.
    `ttlSecondsAfterFinished` deletes the finished Job, and they create what is missing.

snippets:
  argocd: >
    Make it a hook, with the annotation `argocd.argoproj.io/hook: Sync`. Argo CD then runs it once in each sync, and does
    not miss it afterwards. For work that should repeat, use a CronJob.
  unknown: >
    Make it a hook, with the annotation `helm.sh/hook: post-install,post-upgrade`, unless the release's pods wait for it.
    Otherwise let the chart's users leave the field out.
advice: >
  Delete `ttlSecondsAfterFinished`, so that the finished Job stays. Its pod template cannot be changed then, so give it a
  new name whenever it is to run again. For work that should repeat, use a CronJob.

examples:
  wrong:
    - applier: argocd
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: migrate
        spec:
          ttlSecondsAfterFinished: 300
          template:
            spec:
              restartPolicy: Never
              containers: [{name: main, image: example.com/migrate:1}]
  right:
    - applier: argocd
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: migrate
          annotations: {argocd.argoproj.io/hook: Sync}
        spec:
          ttlSecondsAfterFinished: 300
          template:
            spec:
              restartPolicy: Never
              containers: [{name: main, image: example.com/migrate:1}]
