id: openshift-image-trigger
summary: A container sets the image that an OpenShift image trigger writes.
description: >
  An OpenShift image trigger replaces a container's image with the digest that an image stream points to. From then on,
  the image in the manifest conflicts with that digest or overwrites it.
severity: error
evidence:
  - https://github.com/openshift/openshift-controller-manager/tree/master/pkg/image/trigger

claims:
  - target: [Deployment.apps, DaemonSet.apps, StatefulSet.apps, CronJob.batch]
    field:
      - .spec.template.spec.containers[*].image
      - .spec.template.spec.initContainers[*].image
      - .spec.jobTemplate.spec.template.spec.containers[*].image
      - .spec.jobTemplate.spec.template.spec.initContainers[*].image
    mentions: image.openshift.io/triggers
    variables:
      pod: 'has(object.spec.jobTemplate) ? object.spec.jobTemplate.spec.template.spec : object.spec.template.spec'
      list: 'variables.pod.containers.exists(c, c.name == item.name) ? ".containers[" : ".initContainers["'
    when: >
      parseJson(annotations["image.openshift.io/triggers"]).exists(trigger,
        !(trigger.?paused.orValue(false) in [true, "true"]) &&
        [key, '?(@.name=="' + item.name + '")', "?(@.name=='" + item.name + "')"].exists(selector,
          trigger.fieldPath.contains(variables.list + selector + "]")))
    writes: '"example.com/stream@sha256:0"'
    says: An OpenShift image trigger sets the image of the container ${code(item.name)} in ${title}.
  - target: DeploymentConfig.apps.openshift.io
    field: [".spec.template.spec.containers[*].image", ".spec.template.spec.initContainers[*].image"]
    when: >
      object.spec.triggers.exists(trigger,
        trigger.imageChangeParams.automatic == true && item.name in trigger.imageChangeParams.containerNames)
    says: An image trigger sets the image of the container ${code(item.name)} in ${title}.

advice: >
  Drop the trigger and pin the image here, or have your deployer ignore the field. Pin the image that is live: any other
  is rolled out, and conflicts with the trigger's last write under server-side apply.

examples:
  wrong:
    - manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          annotations:
            image.openshift.io/triggers: |
              [{"from": {"kind": "ImageStreamTag", "name": "web:latest"}, "paused": false,
                "fieldPath": "spec.template.spec.containers[?(@.name==\"main\")].image"}]
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
    - with:
        crd.yaml: |
          apiVersion: apiextensions.k8s.io/v1
          kind: CustomResourceDefinition
          metadata: {name: deploymentconfigs.apps.openshift.io}
          spec:
            group: apps.openshift.io
            names: {kind: DeploymentConfig, plural: deploymentconfigs}
            scope: Namespaced
            versions:
              - name: v1
                served: true
                storage: true
                schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      manifests: |
        apiVersion: apps.openshift.io/v1
        kind: DeploymentConfig
        metadata: {name: web}
        spec:
          triggers: [{type: ImageChange, imageChangeParams: {automatic: true, containerNames: [main]}}]
          template:
            spec: {containers: [{name: main, image: example.com/web:1}]}
  right:
    - about: The trigger is paused.
      manifests: |
        apiVersion: apps/v1
        kind: Deployment
        metadata:
          name: web
          annotations:
            image.openshift.io/triggers: |
              [{"from": {"kind": "ImageStreamTag", "name": "web:latest"}, "paused": true,
                "fieldPath": "spec.template.spec.containers[?(@.name==\"main\")].image"}]
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers:
                - {name: main, image: example.com/web:1}
