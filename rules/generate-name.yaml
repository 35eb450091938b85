id: generate-name
summary: An object has `generateName` and no name, so it cannot be applied.
description: >
  The API server generates a name only for a create request; an apply needs `metadata.name`. If no applier is configured
  or detected for the file, ssa-lint assumes that it is meant for `kubectl create`, and reports nothing.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/api-concepts/#generated-values

faults:
  - field: .metadata.generateName
    when: object.metadata.?name.orValue("") in ["", null]
    under: [kubectl-ssa, helm4, kubectl-ssa-force, flux, argocd-ssa, kubectl-client, argocd, helm3]
    says: This ${object.kind} has `generateName` and no name, and ${applier} needs one. Every ${deploy} fails.

advice: Give it a `name`. For a new object on each deploy, make it a hook of your deployer, or deploy it with `kubectl create`.

examples:
  wrong:
    - applier: kubectl-ssa
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata: {generateName: migrate-}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - {name: main, image: "example.com/migrate:1"}
  right:
    - about: With no known applier, it is meant for `kubectl create`.
      manifests: |
        apiVersion: batch/v1
        kind: Job
        metadata: {generateName: migrate-}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - {name: main, image: "example.com/migrate:1"}
