import { setupWith } from "../support/jest/global-setup.js";

export default setupWith([
  "helm",
  "helm3",
  "kustomize",
  "kubectl",
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "kubeadm",
  "kind",
  "flux",
  "helmfile",
]);
