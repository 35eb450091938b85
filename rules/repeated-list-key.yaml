id: repeated-list-key
summary: A list has two entries with one key, which server-side apply refuses.
description: >
  Server-side apply identifies the items of lists such as `env`, `ports` and `volumeMounts` by a key, and refuses two
  items with the same key. Defaults count as part of the key, so two ports with the same number are distinct only if
  their protocols differ. Client-side apply accepts most such duplicates. The keys come from the API server's schema and
  from the repository's CRDs.
severity: error
evidence:
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#merge-strategy

messages:
  default: ${field} of ${title} has two entries with ${key}, which ${applier} refuses. Every ${deploy} fails.

snippets:
  keepOne: >
    ${isCopy ? "Delete this copy." : "Keep one of the two, or give them different keys. Of two environment variables, the later one is in force."}
advice: ${snippets.keepOne}${step}
adviceFor:
  kubectl-ssa: >
    ${snippets.keepOne} If a client-side apply or a replace put both on the live object, the next deploy conflicts on them: run that one
    with `--force-conflicts`.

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
                  env:
                    - {name: MODE, value: fast}
                    - {name: MODE, value: safe}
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
                  ports:
                    - {name: http, containerPort: 80}
                    - {name: metrics, containerPort: 80, protocol: TCP}
    - about: Two identical entries are refused too.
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
                    - {name: MODE, value: fast}
                    - {name: LEVEL, value: info}
                    - {name: MODE, value: fast}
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
                  ports:
                    - {name: tcp, containerPort: 53}
                    - {name: udp, containerPort: 53, protocol: UDP}
    - applier: helm3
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
                    - {name: MODE, value: fast}
                    - {name: MODE, value: safe}
