/** The least that the server accepts of a kind. The probe adds `apiVersion`, `kind` and, if there is none, a name. */
export type Sample = Record<string, unknown> & { metadata?: { name?: string } };

const labels = { app: "sample" };
const podSpec = { containers: [{ name: "main", image: "sample" }] };
const template = { metadata: { labels }, spec: podSpec };
const workload = { spec: { selector: { matchLabels: labels }, template } };
const job = { spec: { template: { spec: { ...podSpec, restartPolicy: "Never" } } } };
const volume = { accessModes: ["ReadWriteOnce"] };
const binding = { roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "view" } };
const driver = "sample.example.com";
const eventSubject = { kind: "Pod", namespace: "default", name: "sample" };

// The server checks the signature of the request. Its key was thrown away.
const certificateRequest = `-----BEGIN CERTIFICATE REQUEST-----
MIGQMEQCAQAwETEPMA0GA1UEAwwGc2FtcGxlMCowBQYDK2VwAyEAYmxn9JrTO+ru
xKvH8TxklGEaGto8V7/4wt8DX2HC4OOgADAFBgMrZXADQQBfyht4lfiBDCrg2+D3
SKU+G9iM6vxeJJ5kA8FH01gNqlsUT1qzMxq/QNx9lrjmX4zoYFEjaLMqGu0jmuUl
A3MM
-----END CERTIFICATE REQUEST-----
`;

export const sampleDefinition = {
  metadata: { name: "widgets.example.com" },
  spec: {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Widget", plural: "widgets" },
    versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
  },
} satisfies Sample;

export const samples: Record<string, Sample> = {
  "APIService.apiregistration.k8s.io": {
    metadata: { name: "v1.sample.example.com" },
    spec: { group: "sample.example.com", version: "v1", groupPriorityMinimum: 100, versionPriority: 100 },
  },
  "CSIDriver.storage.k8s.io": { spec: {} },
  "CSINode.storage.k8s.io": { spec: { drivers: [] } },
  "CSIStorageCapacity.storage.k8s.io": { storageClassName: "sample" },
  "CertificateSigningRequest.certificates.k8s.io": {
    spec: { request: btoa(certificateRequest), signerName: "example.com/sample", usages: ["client auth"] },
  },
  "ClusterRole.rbac.authorization.k8s.io": {},
  "ClusterRoleBinding.rbac.authorization.k8s.io": binding,
  ConfigMap: {},
  "ControllerRevision.apps": { revision: 1, data: {} },
  "CronJob.batch": { spec: { schedule: "@daily", jobTemplate: job } },
  "CustomResourceDefinition.apiextensions.k8s.io": sampleDefinition,
  "DaemonSet.apps": workload,
  "Deployment.apps": workload,
  "DeviceClass.resource.k8s.io": { spec: {} },
  "EndpointSlice.discovery.k8s.io": { addressType: "IPv4", endpoints: [] },
  Endpoints: {},
  Event: { involvedObject: eventSubject },
  // Both groups of Event share one store, so this one needs a name of its own.
  "Event.events.k8s.io": {
    metadata: { name: "second-sample" },
    regarding: eventSubject,
    eventTime: "2025-01-01T00:00:00.000000Z",
    type: "Normal",
    action: "Probe",
    reason: "Probe",
    reportingController: "example.com/sample",
    reportingInstance: "sample",
  },
  "FlowSchema.flowcontrol.apiserver.k8s.io": { spec: { priorityLevelConfiguration: { name: "catch-all" } } },
  "HorizontalPodAutoscaler.autoscaling": {
    spec: { maxReplicas: 2, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "sample" } },
  },
  "IPAddress.networking.k8s.io": {
    metadata: { name: "192.0.2.1" },
    spec: { parentRef: { group: "example.com", resource: "widgets", name: "sample" } },
  },
  "Ingress.networking.k8s.io": { spec: { defaultBackend: { service: { name: "sample", port: { number: 80 } } } } },
  "IngressClass.networking.k8s.io": { spec: { controller: "example.com/sample" } },
  "Job.batch": job,
  "Lease.coordination.k8s.io": {},
  LimitRange: { spec: { limits: [] } },
  "MutatingWebhookConfiguration.admissionregistration.k8s.io": {},
  Namespace: {},
  "NetworkPolicy.networking.k8s.io": { spec: { podSelector: {} } },
  Node: {},
  PersistentVolume: { spec: { ...volume, capacity: { storage: "1Gi" }, csi: { driver, volumeHandle: "sample" } } },
  PersistentVolumeClaim: { spec: { ...volume, resources: { requests: { storage: "1Gi" } } } },
  Pod: { spec: podSpec },
  "PodDisruptionBudget.policy": { spec: {} },
  PodTemplate: { template },
  "PriorityClass.scheduling.k8s.io": { value: 1 },
  "PriorityLevelConfiguration.flowcontrol.apiserver.k8s.io": {
    spec: { type: "Limited", limited: { limitResponse: { type: "Reject" } } },
  },
  "ReplicaSet.apps": workload,
  ReplicationController: { spec: { template } },
  "ResourceClaim.resource.k8s.io": { spec: {} },
  "ResourceClaimTemplate.resource.k8s.io": { spec: { spec: {} } },
  ResourceQuota: {},
  "ResourceSlice.resource.k8s.io": {
    spec: { driver, allNodes: true, pool: { name: "sample", generation: 1, resourceSliceCount: 1 } },
  },
  "Role.rbac.authorization.k8s.io": {},
  "RoleBinding.rbac.authorization.k8s.io": binding,
  "RuntimeClass.node.k8s.io": { handler: "sample" },
  Secret: {},
  Service: { spec: { ports: [{ port: 80 }] } },
  ServiceAccount: {},
  "ServiceCIDR.networking.k8s.io": { spec: { cidrs: ["198.51.100.0/24"] } },
  "StatefulSet.apps": workload,
  "StorageClass.storage.k8s.io": { provisioner: driver },
  "ValidatingAdmissionPolicy.admissionregistration.k8s.io": {
    spec: {
      matchConstraints: {
        resourceRules: [{ apiGroups: [driver], apiVersions: ["v1"], operations: ["CREATE"], resources: ["*"] }],
      },
      validations: [{ expression: "true" }],
    },
  },
  "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io": {
    spec: { policyName: "sample", validationActions: ["Audit"] },
  },
  "ValidatingWebhookConfiguration.admissionregistration.k8s.io": {},
  "VolumeAttachment.storage.k8s.io": {
    spec: { attacher: driver, nodeName: "sample", source: { persistentVolumeName: "sample" } },
  },
  "VolumeAttributesClass.storage.k8s.io": { driverName: driver, parameters: { tier: "fast" } },
};
