id: flux-missing-decryption
summary: A Flux Kustomization holds an object that SOPS encrypts, and is not told to decrypt.
description: >
  kustomize-controller decrypts only for a Kustomization that has `decryption`. Its own flags, such as
  `--sops-age-secret`, only supply keys. It refuses a Secret whose `data` is encrypted, and with it the whole
  Kustomization. Where ciphertext fits the field, as in `stringData`, it is applied as the value. The Kustomization is
  read as its parent renders it, and the finding is a warning if no parent is seen.
severity: error
evidence:
  - https://fluxcd.io/flux/components/kustomize/kustomizations/#decryption
  - https://github.com/fluxcd/kustomize-controller/blob/186fb3b/internal/decryptor/decryptor.go
  - https://github.com/fluxcd/kustomize-controller/blob/186fb3b/internal/controller/kustomization_controller.go
  - https://github.com/fluxcd/pkg/blob/main/ssa/normalize/normalize.go

messages:
  default: >
    Flux cannot deploy the real values of ${title}, because SOPS encrypts it and ${declaredBy} has no `decryption`. It
    applies the ciphertext in their place, or fails.
  refused: >
    ${declaredBy} fails, because SOPS encrypts ${title} and the Kustomization has no `decryption`.
  hiddenKind: >
    ${declaredBy} fails, because SOPS encrypts even the `kind` of this object and the Kustomization has no `decryption`.
  generated: >
    Flux fills ${title} with ciphertext, because SOPS encrypts a file of its generator and ${declaredBy} has no
    `decryption`.

advice: >
  Add `decryption: {provider: sops, secretRef: {name: NAME}}` to the `spec` of ${declaredBy}, where NAME is the Secret
  in its namespace that holds the key. Leave `secretRef` out if the controller has a key or a cloud identity of its own.

examples:
  wrong:
    - path: app/login.yaml
      with:
        sync.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: app, namespace: flux-system}
          spec:
            interval: 10m
            prune: true
            path: ./app
            sourceRef: {kind: GitRepository, name: flux-system}
      manifests: &encrypted |
        apiVersion: v1
        kind: Secret
        metadata: {name: login, namespace: default}
        data:
          password: ENC[AES256_GCM,data:q1Zx8w==,iv:Tm9uY2U=,tag:VGFn,type:str]
        sops:
          mac: ENC[AES256_GCM,data:TWFj,iv:Tm9uY2U=,tag:VGFn,type:str]
  right:
    - path: app/login.yaml
      with:
        sync.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: app, namespace: flux-system}
          spec:
            interval: 10m
            prune: true
            path: ./app
            sourceRef: {kind: GitRepository, name: flux-system}
            decryption: {provider: sops, secretRef: {name: sops-age}}
      manifests: *encrypted
