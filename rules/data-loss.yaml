id: data-loss
summary: The deploy deletes data, or leaves it where nothing mounts it.
description: >
  A deployer that prunes deletes a claim, a volume, a Namespace or a CRD as readily as a ConfigMap, and a renamed object
  counts as removed. The storage goes with a claim, all that is in a Namespace goes with it, and so does every object of
  a CRD's kind. A renamed StatefulSet keeps its old claims, but starts with new and empty ones. It is a warning where the
  repository shows that the volume is retained.
severity: error
evidence:
  - https://kubernetes.io/docs/concepts/storage/persistent-volumes/#reclaiming
  - https://kubernetes.io/docs/concepts/workloads/controllers/statefulset/#stable-storage
  - https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#delete-a-customresourcedefinition

messages:
  PersistentVolumeClaim: >
    This change deletes ${title}, which releases the volume with its data. ${reason}
    ${isRenamed ? "A claim under a new name starts empty." : ""}
  PersistentVolume: >
    This change deletes ${title}. ${reason}
  Namespace: >
    This change deletes ${title} and all that is in it, whoever deployed that${data == "" ? "" : ", including " + data}.
    ${reason}
  CustomResourceDefinition: >
    This change deletes ${title} and every ${kind} in the cluster, whether or not Git has it. ${reason}
  StatefulSet: >
    This change deletes ${title}, and its `whenDeleted: Delete` deletes its claims too. ${reason}
  replaced: >
    This change deletes ${title} and creates it anew, without its data. ${reason}
  deployer: >
    This change deletes ${title}, which takes ${data} with it. ${reason}
  reinstall: >
    This change to ${title} deletes ${data}. ${reason}
  leftBehind: >
    This change starts ${heir} with new, empty claims. The data of ${title} stays behind in claims such as ${claims},
    which nothing mounts any more.

snippets:
  PersistentVolumeClaim: &keepFirst |
    ${isRenamed ? "To go on using the data, keep the old name. To keep the old object beside the new one" : "To keep it"}, take two steps:

    1. Leave it in place, ${keep}, and deploy that.
    2. Then remove it. It stays in the cluster, and nothing manages it any more.
  PersistentVolume: *keepFirst
  Namespace: *keepFirst
  CustomResourceDefinition: *keepFirst
  StatefulSet: |
    To keep the claims, take two steps:

    1. Leave the StatefulSet in place, set `persistentVolumeClaimRetentionPolicy.whenDeleted: Retain`, and deploy that.
    2. Then remove it.
  replaced: |
    Undo the change to that field. To move the data, add a second object under another name, copy the data to it, and
    only then remove the old one.
  deployer: &keepDataFirst |
    To keep the data, take two steps:

    1. For each of these objects, ${keep}, and deploy that.
    2. Then make this change. Those objects stay in the cluster.
  reinstall: *keepDataFirst
  leftBehind: |
    A StatefulSet's claims are named after it and their template, so keep both names and the namespace. If one must
    change, copy the data into claims with the new names before you deploy this.

advice: |
  Protect the object from its deployer and deploy that. Only then remove it.

examples:
  wrong:
    - about: Helm deletes the claim under its old name.
      path: chart/templates/claim.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      before: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: uploads}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      manifests: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: media}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
  right:
    - about: The claim was protected in an earlier release.
      path: chart/templates/claim.yaml
      with: {chart/Chart.yaml: "{apiVersion: v2, name: demo, version: 1.0.0}"}
      before: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: uploads, annotations: {helm.sh/resource-policy: keep}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
      manifests: |
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: media, annotations: {helm.sh/resource-policy: keep}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
