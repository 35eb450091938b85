id: crd-validation
summary: A custom resource breaks the validation of its own CRD.
description: >
  If the CRD is in the repository, its defaults are applied, and then its required fields, choices, bounds, patterns,
  formats and CEL rules. With a base, so are the rules that read `oldSelf`. Placeholders and patches are not judged. It
  is a warning if something unseen may mend it: another copy of the CRD, a mutating webhook, or a chart's values. So is
  an unchanged value under a CRD that a change makes stricter, which only a new object is refused for. A CEL rule with
  a function that ssa-lint lacks is skipped, and the coverage says so.
severity: error
evidence:
  - https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#validation

messages:
  default: The API server will refuse ${title}, because ${field} ${says}.
  update: The ${deploy} fails wherever ${title} exists, because after this change ${field} ${says}.

snippets:
  update: Undo the edit, or deploy the object under a new name beside the old one. The rule is in ${crd}.
advice: Correct the object so that it fits the CRD in ${crd}. If your cluster has a newer CRD, update that copy.

examples:
  wrong:
    - with: &crd
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: widgets.example.com}
          spec:
            group: example.com
            names: {kind: Widget, plural: widgets}
            scope: Namespaced
            versions:
              - name: v1
                served: true
                storage: true
                schema:
                  openAPIV3Schema:
                    type: object
                    properties:
                      spec:
                        type: object
                        properties:
                          shape: {type: string, enum: [round, square]}
                          disks:
                            type: integer
                            default: 2
                            x-kubernetes-validations: [{rule: self >= oldSelf, message: disks cannot be removed}]
      manifests: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: first}
        spec:
          shape: oval
    - with: *crd
      before: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: first}
        spec:
          disks: 3
      manifests: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: first}
        spec:
          disks: 1
  right:
    - with: *crd
      manifests: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: first}
        spec:
          shape: round
