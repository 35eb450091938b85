id: forbidden-null
summary: A field is null where the server does not allow that.
description: >
  In YAML, a key with nothing after it is null. Built-in kinds treat null as unset, and a client-side apply leaves the
  key out. A server-side apply sends it, and the API server refuses it in a custom resource unless the CRD makes the
  field nullable or gives it a default.
severity: error
evidence:
  - https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#defaulting-and-nullable

messages:
  default: ${field} of ${title} has no value, and its schema does not allow null. Every ${deploy} fails.

advice: Give it a value, or delete the line.

examples:
  wrong:
    - with:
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
                      spec: {type: object, properties: {size: {type: string}, colour: {type: string}}}
      manifests: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: first}
        spec:
          size: large
          colour:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - name: main
                  image: example.com/web:1
                  env:
                    - null
  right:
    - with:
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
                      spec: {type: object, properties: {size: {type: string}, colour: {type: string}}}
      manifests: |
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: first}
        spec:
          size: large
    - about: A built-in kind treats null as unset.
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - name: main
                  image: example.com/web:1
                  env:
