id: wrong-type
summary: A field has a value of the wrong type.
description: >
  Kubernetes reads YAML 1.1, in which a bare `yes`, `no`, `on` or `off` is a boolean, and it never converts between
  numbers and strings. A placeholder that another tool fills in, such as `$VAR`, is not checked.
severity: error
evidence:
  - https://github.com/kubernetes-sigs/structured-merge-diff/blob/master/typed/validate.go

messages:
  default: ${field} of ${title} is ${actual}, but must be ${wanted}. Every ${deploy} fails.

advice: '${needsQuotes ? "Put the value in quotes." : "Write it as " + wanted + "."}'

examples:
  wrong:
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
                  env: [{name: DEBUG, value: yes}]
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
                  ports: [{containerPort: "80"}]
  right:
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
                  env: [{name: DEBUG, value: "yes"}]
