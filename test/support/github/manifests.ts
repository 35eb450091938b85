/** `replicas` is on line 6. */
export function deployment({ name = "web", replicas = 2 as number | null, image = "web:1" } = {}): string {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
${replicas === null ? "" : `  replicas: ${replicas}\n`}  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: main
          image: example.com/${image}
`;
}

/** `scaleTargetRef` is on line 6, and `maxReplicas` on line 11. */
export function autoscaler({ name = "web", min = 2, max = 10 } = {}): string {
  return `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ${name}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: ${name}
  minReplicas: ${min}
  maxReplicas: ${max}
`;
}

export function cleanRole(name = "monitoring"): string {
  return `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: ${name}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {aggregate: "true"}
`;
}

/** An error with a safe fix, on line 8. */
export function faultyRole(name = "monitoring"): string {
  return `${cleanRole(name)}rules: []\n`;
}

export function faultyRoles(amount: number): string {
  return Array.from({ length: amount }, (_, index) => faultyRole(`role-${index}`)).join("---\n");
}

export function commentLines(amount: number, text = "note"): string {
  return Array.from({ length: amount }, (_, index) => `# ${text} ${index}\n`).join("");
}
