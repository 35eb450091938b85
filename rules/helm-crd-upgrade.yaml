id: helm-crd-upgrade
summary: A CRD in a chart's `crds/` is new or has changed, and an upgrade will not apply it.
description: >
  Helm installs the files in `crds/` once and skips them on every upgrade, so clusters keep the old schema and drop or
  refuse the new fields. Applying the file by hand conflicts with the manager `helm`, which still owns
  `.spec.versions`. A CRD that is new there is never installed by an upgrade. That is an error if the chart has an
  object of its kind.
severity: warning
evidence:
  - https://helm.sh/docs/chart_best_practices/custom_resource_definitions/

messages:
  default: >
    This change edits ${title} in a chart's `crds/`, which Helm installs once and never upgrades. Existing clusters keep
    the old definition, and applying the new one by hand conflicts with `helm` on ${field}.
  new: >
    This change adds ${title} to a chart's `crds/`, which only an install applies. After an upgrade, existing clusters
    still lack it.
  newWithObject: >
    The upgrade fails with "no matches for kind" for ${title}. This change adds ${crd} to the chart's `crds/`, which only
    an install applies.

snippets:
  new: |
    Apply the CRD before the upgrade, in each cluster, and say so in the chart's upgrade notes:
    ```sh
    kubectl apply --server-side -f ${file}
    ```
    Under Flux, set `spec.upgrade.crds: CreateReplace` on the HelmRelease instead.
  applyByHand: |
    ```sh
    kubectl apply --server-side --force-conflicts -f ${file}
    ```
    Forcing is right in this one case: `helm` owns the field only because it created the CRD, and no upgrade writes it
    again. This assumes that the new schema keeps the fields that existing objects use, as the server drops the others.
    ${object.?spec.?conversion.?webhook.?clientConfig.?caBundle.hasValue() ? "If a controller injects the `caBundle`, delete that line first, or the command overwrites the live bundle." : ""}

advice: |
  Apply the CRD before the upgrade, in each cluster, and say so in the chart's upgrade notes:
  ${snippets.applyByHand}
adviceFor:
  flux: |
    Set `spec.upgrade.crds: CreateReplace` on the HelmRelease, or apply the CRD before the upgrade, in each cluster:
    ${snippets.applyByHand}

examples:
  wrong:
    - path: chart/crds/widgets.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      before: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.example.com}
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          scope: Namespaced
          versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema: {type: object, properties: {size: {type: string}}}
      manifests: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.example.com}
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          scope: Namespaced
          versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema: {type: object, properties: {colour: {type: string}}}
  right:
    - about: Outside a chart, the tool that installed the CRD also upgrades it.
      before: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.example.com}
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          scope: Namespaced
          versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema: {type: object, properties: {size: {type: string}}}
      manifests: |
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: widgets.example.com}
        spec:
          group: example.com
          names: {kind: Widget, plural: widgets}
          scope: Namespaced
          versions:
            - name: v1
              served: true
              storage: true
              schema:
                openAPIV3Schema: {type: object, properties: {colour: {type: string}}}
