id: downscaler-replicas
summary: A manifest sets the count that kube-downscaler lowers on a schedule.
description: >
  kube-downscaler scales an annotated Deployment down outside its scheduled hours, and back up afterwards. The manifest
  differs from the live object only while it is scaled down, so only a deploy during that time is affected. Other kinds
  are reported only if the repository has the downscaler's Deployment, and its `--include-resources` flag names them.
  Schedules that are set on the namespace or in the downscaler's flags are not detected.
severity: warning
evidence:
  - https://github.com/caas-team/py-kube-downscaler/blob/main/kube_downscaler/scaler.py

claims:
  - &schedule
    target: Deployment.apps
    field: .spec.replicas
    mentions: downscaler/
    when: >
      ["uptime", "downtime", "downscale-period", "upscale-period", "force-downtime"].exists(name,
        !(annotations["downscaler/" + name] in ["false", name == "uptime" ? "always" : "never"])) &&
      annotations[?"downscaler/exclude"].orValue("false").lowerAscii() == "false"
    unless: value == 0 || value <= double(annotations["downscaler/downtime-replicas"])
    onlyIfSet: true
    writes: "0"
    says: kube-downscaler scales ${title} down on a schedule.
    doubt: {says: This holds only for a deploy while it is scaled down.}
  - &included
    <<: *schedule
    target: [StatefulSet.apps, Rollout.argoproj.io, PodDisruptionBudget.policy]
    field: [.spec.replicas, .spec.minAvailable, .spec.maxUnavailable]
    mentions: include-resources
    source:
      kinds: Deployment.apps
      refersTo: >
        ["StatefulSet", "Rollout", "PodDisruptionBudget", "HorizontalPodAutoscaler", "CronJob", "DaemonSet"]
          .filter(kind, containers(source).exists(c, c.image.contains("downscaler") &&
            kind.lowerAscii() + "s" in flag(c, "include-resources").split(",")))
          .map(kind, {"kind": kind, "name": "*", "namespace": "*"})
  - <<: *included
    target: HorizontalPodAutoscaler.autoscaling
    field: .spec.minReplicas
    writes: "value == 1 ? 2 : 1"
  - <<: *included
    target: CronJob.batch
    field: .spec.suspend
    unless: value == true
    writes: "true"
  - <<: *included
    target: DaemonSet.apps
    field: .spec.template.spec.nodeSelector
    patchMerges: "true"
    writes: 'merged(value, {"kube-downscaler-non-existent": "true"})'

advice: Deploy only in its hours, or have your deployer ignore the field. Do not delete it, or its value is lost.
adviceFor:
  helm-release: >
    Upgrade the release only in the workload's hours. If Flux corrects drift, list the field under
    `spec.driftDetection.ignore`. Do not take it out of the chart's output, or its value is lost.

examples:
  wrong:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          annotations: {downscaler/uptime: Mon-Fri 08:00-18:00 UTC}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: downscaler}
        spec:
          selector: {matchLabels: {app: downscaler}}
          template:
            metadata: {labels: {app: downscaler}}
            spec:
              containers:
                - name: main
                  image: example.com/kube-downscaler:1
                  args: ["--include-resources=poddisruptionbudgets,horizontalpodautoscalers,cronjobs,daemonsets"]
        ---
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata:
          name: web
          annotations: {downscaler/uptime: Mon-Fri 08:00-18:00 UTC}
        spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}
        ---
        apiVersion: autoscaling/v2
        kind: HorizontalPodAutoscaler
        metadata:
          name: web
          annotations: {downscaler/uptime: Mon-Fri 08:00-18:00 UTC}
        spec:
          scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
          minReplicas: 3
          maxReplicas: 9
        ---
        apiVersion: batch/v1
        kind: CronJob
        metadata:
          name: report
          annotations: {downscaler/uptime: Mon-Fri 08:00-18:00 UTC}
        spec:
          schedule: "@yearly"
          suspend: false
          jobTemplate:
            spec:
              template:
                spec: {restartPolicy: Never, containers: [{name: main, image: example.com/web:1}]}
        ---
        apiVersion: apps/v1
        kind: DaemonSet
        metadata:
          name: agent
          annotations: {downscaler/uptime: Mon-Fri 08:00-18:00 UTC}
        spec:
          selector: {matchLabels: {app: agent}}
          template:
            metadata: {labels: {app: agent}}
            spec:
              nodeSelector: {pool: edge}
              containers:
                - name: main
                  image: example.com/web:1
  right:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          annotations: {downscaler/uptime: Mon-Fri 08:00-18:00 UTC, downscaler/exclude: "true"}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
