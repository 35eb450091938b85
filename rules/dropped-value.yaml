id: dropped-value
summary: The server does not store a value, so Argo CD shows the object as out of sync for ever.
description: >
  The server leaves `false`, `0` and other empty values out of a built-in kind. Argo CD expects that of the kinds for
  which client-go has a type, but not of an APIService or a CRD. It is reported under Argo CD, and for a chart whose
  deployer is not known. It is not reported if `ignoreDifferences` covers the field, or if server-side diff is on.
severity: warning
evidence:
  - https://github.com/argoproj/argo-cd/blob/master/gitops-engine/pkg/diff/diff.go
  - https://github.com/kedacore/charts/pull/564

messages:
  default: >
    ${isDeployerKnown ? "Argo CD" : "If Argo CD deploys this chart, it"} shows ${title} as out of sync for ever,
    because the server does not store ${written}.${others}

advice: Delete the line. The server treats the object the same without it.

examples:
  wrong:
    - applier: argocd
      manifests: &service |
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata:
          name: v1.reports.example.com
        spec:
          group: reports.example.com
          version: v1
          groupPriorityMinimum: 100
          versionPriority: 100
          insecureSkipTLSVerify: false
  right:
    - about: Flux asks the server what an apply would change.
      applier: flux
      manifests: *service
    - about: Argo CD reads a Service into its Go type, which drops the same values as the server.
      applier: argocd
      manifests: |
        apiVersion: v1
        kind: Service
        metadata:
          name: web
        spec:
          publishNotReadyAddresses: false
          ports: [{port: 80}]
