id: string-data-left-behind
summary: The change drops a key from `stringData`, which does not remove it from the live Secret.
description: >
  The server copies `stringData` into `data` and keeps no record of who set what. A key that is dropped from
  `stringData` stays in the cluster, readable by everything that mounts the Secret.
severity: warning
evidence:
  - https://kubernetes.io/docs/concepts/configuration/secret/#restriction-names-data

faults:
  - target: Secret
    field: .data[*]
    changed: true
    when: value == null && key in before.stringData && !(key in before.?data.orValue({}))
    # Flux moves stringData into data before it applies.
    under: [kubectl-ssa, helm4, kubectl-ssa-force, argocd-ssa, kubectl-client, argocd, helm3]
    outcome: left-behind
    says: This change drops ${code(key)} from the `stringData` of ${title}, but the live Secret keeps it.

advice: |
  If a controller now writes this key, leave it. Otherwise remove it after the deploy, in each cluster. Its value is then
  gone for good, so this assumes that nothing reads it any more. Keys under `data` do not have this problem.
  ```sh
  kubectl patch ${target.resource}${target.namespaceFlag} --type=merge -p '{${path.open}null${path.close}}'
  ```

examples:
  wrong:
    - before: |
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        stringData: {user: demo, legacy: demo}
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        stringData: {user: demo}
  right:
    - before: |
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        data: {user: ZGVtbw==, legacy: ZGVtbw==}
      manifests: |
        apiVersion: v1
        kind: Secret
        metadata: {name: login}
        data: {user: ZGVtbw==}
