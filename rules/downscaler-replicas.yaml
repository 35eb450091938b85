id: downscaler-replicas
summary: A Deployment sets the replica count although kube-downscaler has a schedule for it.
description: >
  kube-downscaler scales an annotated Deployment down outside its hours, and back afterwards. A deploy differs from the
  live count only during that time. Schedules on the namespace or in the downscaler's flags are not seen.
severity: warning
evidence:
  - https://github.com/caas-team/py-kube-downscaler/blob/main/kube_downscaler/scaler.py

claims:
  - target: Deployment.apps
    field: .spec.replicas
    mentions: downscaler/
    when: >
      ["uptime", "downtime", "downscale-period", "upscale-period", "force-downtime"].exists(name,
        !(annotations["downscaler/" + name] in ["false", name == "uptime" ? "always" : "never"])) &&
      annotations[?"downscaler/exclude"].orValue("false").lowerAscii() == "false"
    unless: value == 0
    onlyIfSet: true
    writes: "0"
    says: kube-downscaler scales ${title} down on a schedule.
    doubt: {says: This holds only for a deploy while it is scaled down.}

advice: Deploy only in its hours, or have your deployer ignore the count.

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
