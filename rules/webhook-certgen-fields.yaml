id: webhook-certgen-fields
summary: A manifest sets a field that a kube-webhook-certgen Job patches.
description: >
  Charts such as ingress-nginx and kube-prometheus-stack run a kube-webhook-certgen Job after each deploy. The Job
  writes a CA bundle into the webhooks or the API service that its arguments name. If it has the flag
  `--patch-failure-policy`, it also writes the webhooks' `failurePolicy`.
severity: error
severityOnReset: warning
evidence:
  - https://github.com/kubernetes/ingress-nginx/tree/main/images/kube-webhook-certgen/rootfs

claims:
  - &job
    target:
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    mentions: -webhook-name
    source:
      kinds: Job.batch
      refersTo: >
        containers(source).filter(c, "patch" in commandLine(c))
          .map(c, {"name": flag(c, "webhook-name"), "policy": flag(c, "patch-failure-policy"),
                   "skips": [flag(c, "patch-validating") == "false" ? "Validating" : "-",
                             flag(c, "patch-mutating") == "false" ? "Mutating" : "-"]})
      at: .spec.template.spec.containers[*].args
    field: .webhooks[*].clientConfig.caBundle
    when: '!reference.skips.exists(prefix, object.kind.startsWith(prefix))'
    manager: kube-webhook-certgen
    kapp: kept-if-omitted
    says: ${sourceTitle} patches ${title}.
  - <<: *job
    field: .webhooks[*].failurePolicy
    when: reference.policy != "" && !reference.skips.exists(prefix, object.kind.startsWith(prefix))
    default: Fail
    unless: value == reference.policy || isPlaceholder([value, reference.policy])
    writes: reference.policy
    kapp: null
    advice: Give it the same value as the Job's `--patch-failure-policy`, which is ${code(reference.policy)}.
  - &apiService
    <<: *job
    target: APIService.apiregistration.k8s.io
    mentions: -apiservice-name
    source:
      kinds: Job.batch
      refersTo: 'containers(source).filter(c, "patch" in commandLine(c)).map(c, {"name": flag(c, "apiservice-name")})'
      at: .spec.template.spec.containers[*].args
    field: .spec.caBundle
    when: "true"
  - <<: *apiService
    field: .spec.insecureSkipTLSVerify
    default: false
    unless: value == false
    onlyIfSet: true
    kapp: null
    refusal: >
      The Job turns ${field} off and writes a CA bundle.
      The server refuses the two together on the next ${deploy}.

snippets:
  ifDeleted: >
    Otherwise the API server cannot call the service until the bundle is back, which assumes that the Job runs after
    every upgrade.
advice: Delete ${field}, and leave it to the Job. This assumes that the Job runs after every ${deploy}.
fix:
  # Until the Job has run, the API service depends on skipping the check, or on a real bundle.
  safeWhen: value != true && !decode(value).contains("-----BEGIN CERTIFICATE-----")

examples:
  wrong:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: patch}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/kube-webhook-certgen:1
                  args: [patch, --webhook-name=checks]
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            failurePolicy: Ignore
            clientConfig:
              service: {name: webhook, namespace: default}
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: patch}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/kube-webhook-certgen:1
                  args: [patch, --webhook-name, checks, --patch-failure-policy=Fail]
    - manifests: |
        apiVersion: apiregistration.k8s.io/v1
        kind: APIService
        metadata:
          name: v1.metrics.example.com
        spec:
          group: metrics.example.com
          version: v1
          groupPriorityMinimum: 100
          versionPriority: 100
          service: {name: metrics, namespace: default}
          caBundle: ""
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: patch}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/kube-webhook-certgen:1
                  args: [patch, --apiservice-name=v1.metrics.example.com]
  right:
    - manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            failurePolicy: Fail
            clientConfig:
              service: {name: webhook, namespace: default}
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: patch}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/kube-webhook-certgen:1
                  args: [patch, --webhook-name=checks, --patch-failure-policy=Fail]
    - about: The Job leaves validating webhooks alone.
      manifests: |
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata:
          name: checks
        webhooks:
          - name: check.example.com
            admissionReviewVersions: [v1]
            sideEffects: None
            clientConfig:
              service: {name: webhook, namespace: default}
              caBundle: ""
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: patch}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/kube-webhook-certgen:1
                  args: [patch, --webhook-name=checks, --patch-validating=false]
