id: unused-suppression
summary: A suppression comment silences nothing.
description: >
  A comment that has outlived its finding, or names no rule, would hide a later fault or mislead its reader. Rules that
  fire only on a change, in a dry run or on a platform are exempt, and so are templates with branches.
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
