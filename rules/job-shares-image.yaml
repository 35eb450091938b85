id: job-shares-image
summary: A Job has the same image as the application beside it, so raising the application's version blocks the deploy.
description: >
  A migration usually runs the application's own image, and both are raised together. A Job's pod template is immutable,
  so the API server then refuses the Job for as long as the old one exists. This is reported under Flux and Argo CD,
  unless they are told to recreate the Job, or it is a hook, has `ttlSecondsAfterFinished` or has a number in its name.
severity: warning
evidence:
  - https://fluxcd.io/flux/use-cases/running-jobs/

messages:
  default: >
    The ${deploy} that raises this image will fail, because ${title} still exists then and its pod template is immutable.
    ${application} has the same image, so that is likely to be its next release.

advice: Put the version in the Job's name, so that each release has a Job of its own. It then runs again with each release.
adviceFor:
  flux: >
    If the Job is safe to run again, give it the annotation `kustomize.toolkit.fluxcd.io/force: enabled`. Flux then
    recreates it when it changes. Or put the version in its name, with the same effect.

examples:
  wrong:
    - path: shop/migrate.yaml
      with: &shop
        flux.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec: {path: ./shop, interval: 10m, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
        shop/web.yaml: |
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web, namespace: shop}
          spec:
            selector: {matchLabels: {app: web}}
            template:
              metadata: {labels: {app: web}}
              spec: {containers: [{name: main, image: example.com/shop:1.4.0}]}
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata: {name: migrate, namespace: shop}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers: [{name: main, image: example.com/shop:1.4.0}]
  right:
    - path: shop/migrate.yaml
      with: *shop
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: migrate
          namespace: shop
          annotations: {kustomize.toolkit.fluxcd.io/force: enabled}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers: [{name: main, image: example.com/shop:1.4.0}]
