id: job-writes-field
summary: A Job or a hook changes a field with kubectl, and a manifest sets the field too.
description: >
  The rule reads `kubectl patch`, `scale`, `label` and `annotate` in the command of a Job, a CronJob or a Pod, and in the
  scripts that it runs from a ConfigMap. The command may lie in a branch that is never taken, so this is a warning. It
  is not reported if the script ends by restoring the value, or if the hook runs only for a test, a rollback or a
  deletion. A hook that runs before the deploy counts on being overwritten, so it is reported only where that conflicts.
severity: warning
evidence:
  - https://github.com/kubernetes/kubectl/tree/master/pkg/cmd
  - https://kubernetes.io/docs/reference/using-api/server-side-apply/#conflicts

claims:
  - source:
      kinds: [Job.batch, CronJob.batch, Pod]
      when: >
        source.?spec.?suspend.orValue(false) != true &&
        ["helm.sh/hook", "argocd.argoproj.io/hook"].all(name,
          source.metadata.?annotations[?name].orValue("Sync").matches("post-install|upgrade|Sync *(,|$)"))
      runsKubectl: true
    indirect: true
    # A Scale object omits a count of zero, so the server records no owner for it.
    leavesNoOwner: item.verb == "scale" && item.value == 0.0
    expectsReset: >
      ["helm.sh/hook", "argocd.argoproj.io/hook"].exists(name,
        source.metadata.annotations[name].matches("^( *(pre-[a-z]+|PreSync) *,?)+$"))
    manager: ${item.manager}
    says: ${sourceTitle} changes ${field} of ${title} with `kubectl ${item.verb}`.

advice: >
  Give the field one writer. Either take it out of this manifest, and let ${sourceTitle} set it, or put the final value
  here and drop the command. If the line goes, the field may be unset until the command has run again.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings}
        data:
          mode: starting
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: finish}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/tools:1
                  command: [kubectl, patch, configmap, settings, -p, '{"data": {"mode": "ready"}}']
  right:
    - about: The Job writes a key that the manifest leaves out.
      manifests: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: settings}
        data:
          size: small
        ---
        apiVersion: batch/v1
        kind: Job
        metadata: {name: finish}
        spec:
          template:
            spec:
              restartPolicy: Never
              containers:
                - name: main
                  image: example.com/tools:1
                  command: [kubectl, patch, configmap, settings, -p, '{"data": {"mode": "ready"}}']
