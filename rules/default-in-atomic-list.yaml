id: default-in-atomic-list
summary: The server adds a default inside an atomic list or map, so Argo CD shows the object as out of sync for ever.
description: >
  With `ServerSideApply=true`, Argo CD predicts a sync by replacing each atomic value with the manifest's, and so expects
  the server's defaults in it to vanish. The defaults come from the CRD in the repository, or else from a table for the
  Gateway API, External Secrets, ServiceMonitor and PodMonitor. In built-in kinds they are the `divisor` of a
  `resourceFieldRef`, and the `apiVersion` and `kind` of a claim template. All but claim templates are also reported for
  a chart whose deployer is not known, unless its user supplies the item. Nothing is reported if `ignoreDifferences`
  covers the field, or if server-side diff is on.
severity: warning
evidence:
  - https://github.com/argoproj/argo-cd/blob/master/gitops-engine/pkg/diff/diff.go
  - https://argo-cd.readthedocs.io/en/stable/user-guide/diff-strategies/
  - https://github.com/argoproj/argo-helm/pull/3536
  - https://github.com/istio/istio/pull/56695

messages:
  default: >
    ${isDeployerKnown ? "Argo CD" : "If Argo CD deploys this chart with `ServerSideApply=true`, it"} shows ${title} as
    out of sync for ever, because the server adds ${defaults} to ${field}.${others}

snippets:
  otherwise: >
    ${isDeployerKnown ?
    "Or annotate the Application with `argocd.argoproj.io/compare-options: ServerSideDiff=true`, which settles it for all of its objects." :
    "The chart's users can also turn on Argo CD's server-side diff."}
  divisor: >
    Add `divisor: "1"`. It means the same, and the server stores it as written. Running pods are replaced once, and a
    Job or a Pod has to be created anew. ${snippets.otherwise}
advice: Write out ${defaults}. The live object stays as it is. ${snippets.otherwise}

examples:
  wrong:
    - applier: argocd-ssa
      manifests: &omitted |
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
                    - name: GOMAXPROCS
                      valueFrom:
                        resourceFieldRef: {resource: limits.cpu}
  right:
    - about: A client-side sync compares only the fields that the manifest sets.
      applier: argocd
      manifests: *omitted
