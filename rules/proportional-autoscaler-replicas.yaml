id: proportional-autoscaler-replicas
summary: A workload sets the replica count that cluster-proportional-autoscaler manages.
description: >
  cluster-proportional-autoscaler scales the workloads in its `--target` flag with the number of nodes.
severity: error
evidence:
  - https://github.com/kubernetes-sigs/cluster-proportional-autoscaler/tree/master/cmd

claims:
  - source:
      kinds: Deployment.apps
      refersTo: >
        containers(source)
          .filter(c, flag(c, "configmap") != "" || c.?image.orValue("").contains("proportional-autoscaler"))
          .map(c, cel.bind(given, flag(c, "namespace") == "" ? env(c, "MY_POD_NAMESPACE") : flag(c, "namespace"),
            ["Deployment", "ReplicaSet", "ReplicationController"].map(kind,
              flag(c, "target").lowerAscii().split(",")
                .filter(target, target.startsWith(kind.lowerAscii() + "/"))
                .map(target, {"kind": kind, "name": target.split("/")[1],
                              "namespace": isPlaceholder(given) ? dyn("") : dyn(given)}))))
      at: .spec.template.spec.containers[*].name
    mentions: -target
    field: .spec.replicas
    subresource: scale
    default: 1
    manager: cluster-proportional-autoscaler
    says: ${sourceTitle} sets the replica count of ${title} by the size of the cluster.

advice: Delete `${path.name}`, but not as the first step, or the workload can drop to one pod.
adviceFor:
  helm3: Do not just delete `${path.name}`, or the workload drops to one pod.
fix:
  notFor: [helm3]
  firstDo: replicas-handover

examples:
  wrong:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: autoscaler}
        spec:
          selector: {matchLabels: {app: autoscaler}}
          template:
            metadata: {labels: {app: autoscaler}}
            spec:
              containers:
                - name: main
                  image: example.com/cluster-proportional-autoscaler:1
                  args: [--configmap=sizes, --target=Deployment/web]
  right:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: autoscaler}
        spec:
          selector: {matchLabels: {app: autoscaler}}
          template:
            metadata: {labels: {app: autoscaler}}
            spec:
              containers:
                - name: main
                  image: example.com/cluster-proportional-autoscaler:1
                  args: [--configmap=sizes, --target=Deployment/web]
