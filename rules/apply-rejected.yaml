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
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec:
          ports:
            - port: 80
              nodePort: 30080
  right:
    - dryRun: true
      manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec:
          ports:
            - port: 80
