id: addon-resizer-resources
summary: A container sets the resources that addon-resizer manages.
description: >
  addon-resizer rewrites the requests and limits of one container in a Deployment as the cluster grows, so a manifest
  that sets them too conflicts with it or undoes its change. A VerticalPodAutoscaler causes no such finding, because it
  changes Pods and never the workload.
severity: error
evidence:
  - https://github.com/kubernetes/autoscaler/tree/master/addon-resizer

claims:
  - target: Deployment.apps
    source:
      kinds: Deployment.apps
      refersTo: >
        containers(source).filter(c,
          c.?image.orValue("").contains("addon-resizer") || commandLine(c).exists(word, word.endsWith("pod_nanny"))
        ).map(c, {
          "name": flag(c, "deployment"),
          "namespace": isPlaceholder(flag(c, "namespace")) ? "" : flag(c, "namespace"),
          "container": flag(c, "container") == "" ? "pod-nanny" : flag(c, "container")})
    mentions: [pod_nanny, addon-resizer]
    field: .spec.template.spec.containers[*].resources
    when: item.name == reference.container
    unless: value == null || size(value) == 0
    writes: '{"requests": {"cpu": "777m", "memory": "777Mi"}, "limits": {"cpu": "777m", "memory": "777Mi"}}'
    manager: pod_nanny
    says: addon-resizer sets the resources of the container ${code(item.name)} in ${title}.

advice: >
  Delete this container's `resources`. This assumes that addon-resizer is running: on a first install, the pods start
  without any until it has set them.
fix: {safeWhen: "false"}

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
                - {name: main, image: example.com/web:1, resources: {requests: {cpu: 100m}}}
                - name: nanny
                  image: example.com/addon-resizer:1
                  command: [/pod_nanny, --deployment=web, --container=main, --cpu=100m]
                  resources: {requests: {cpu: 10m}}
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
                - {name: main, image: example.com/web:1}
                - name: nanny
                  image: example.com/addon-resizer:1
                  command: [/pod_nanny, --deployment=web, --container=main, --cpu=100m]
                  resources: {requests: {cpu: 10m}}
