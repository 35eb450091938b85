id: apply-rejected
summary: The API server refuses the object.
description: >
  The API server rejected the object in a dry run, for a reason that no other rule reports. Examples are an invalid
  value, a change to an immutable field, and a CRD's validation rule. The finding quotes the server, and is reported on
  the field that the server names.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/api-concepts/#dry-run

messages:
  default: "The ${deploy} of ${title} is refused by ${server}${where}: ${reason}."

advice: >
  Correct the field. If it cannot be changed on a live object, undo the edit, or deploy a new object under a new name
  beside the old one. Delete the old one only when you know what goes with it: a claim's data, a Secret's generated keys,
  or all that a namespace, a CRD or a custom resource holds.

examples:
  wrong:
    - dryRun: true
      manifests: |
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        metadata: {name: web}
        spec:
          podSelector: {}
          ingress:
            - from:
                - ipBlock: {cidr: 10.0.0.0/8, except: [192.168.0.0/16]}
  right:
    - dryRun: true
      manifests: |
        apiVersion: networking.k8s.io/v1
        kind: NetworkPolicy
        metadata: {name: web}
        spec:
          podSelector: {}
          ingress:
            - from:
                - ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}
