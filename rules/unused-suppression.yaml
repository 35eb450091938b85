id: unused-suppression
summary: A suppression comment silences nothing.
description: >
  A suppression comment whose finding is gone, or that names no rule, can hide a later finding or mislead a reader. A
  comment is not reported if its rule fires only on a change, in a dry run or on one platform, or if it is in a template
  with branches, because another run may need it.
severity: notice

messages:
  default: This comment silences nothing, as ${rule} has no finding here.
  unknown: "This comment names an ${unknown}"

advice: Correct it, move it to the line above the field, or delete it.

examples:
  wrong:
    - manifests: |
        # ssa-lint-ignore wrong-type: left over
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
  right:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: web}
        data:
          port: "80"
