id: remote-base
summary: A kustomization uses a remote base or file that ssa-lint is not allowed to fetch.
description: >
  A pull request must not be able to make the runner call an address of its choosing, so nothing is fetched unless
  `--allow-remote` covers it. The kustomization is built without the remote part where that is possible.
severity: warning

messages:
  remote: "${isChange ? 'Changed, not checked' : 'Not checked'}, as nothing may be fetched: ${reasons}, used by ${units}."

advice: >
  Pass `--allow-remote base` (in the Action, `allow-remote: base`) to fetch from what the base uses. For a new address,
  or without a base, pass `--allow-remote` with the address or with a prefix that you trust.

examples:
  wrong:
    - path: app/kustomization.yaml
      manifests: |
        resources:
          - https://example.com/team/base.git?ref=v1
  right:
    - path: app/config.yaml
      with: {app/kustomization.yaml: "resources: [config.yaml]"}
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data: {host: localhost}
