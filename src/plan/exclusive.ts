// What only one object in a cluster may have. A second object that asks for it is refused while the first exists.
import { listAt, type Path, textAt, valueAt } from "../manifest/value.js";
import type { Manifest } from "../units/unit.js";
import { code } from "../words.js";

export interface Exclusive {
  /** Equal for two objects that cannot exist together. */
  readonly key: string;
  /** What messages call it, such as "the node port 30080". */
  readonly title: string;
  readonly path: Path;
  /** Who refuses the second object. Absent if an object of this kind is only in the way of others. */
  readonly refuser?: string;
  readonly doubt?: string;
}

const SERVER = "The server";

const BY_KIND: Record<string, (object: Manifest) => Exclusive[]> = {
  Service: ({ body }) =>
    listAt(body, "spec", "ports").flatMap((port, index) => {
      const number = valueAt(port, ["nodePort"]);
      const path = ["spec", "ports", index, "nodePort"];
      return typeof number === "number" && number > 0
        ? { key: `node port ${number}`, title: `the node port ${number}`, path, refuser: SERVER }
        : [];
    }),

  "PriorityClass.scheduling.k8s.io": ({ body }) =>
    body.globalDefault === true
      ? [{ key: "default priority", title: "`globalDefault`", path: ["globalDefault"], refuser: SERVER }]
      : [],

  // `verifyScaledObjects` and `verifyHpas` in KEDA's apis/keda/v1alpha1/scaledobject_webhook.go.
  "ScaledObject.keda.sh": (object) => {
    const takesOver = annotationOf(object, "scaledobject.keda.sh/transfer-hpa-ownership") === "true";
    const doubt = "That holds where KEDA's admission webhook is installed, as it is by default.";
    const refusal = { refuser: "KEDA", doubt };
    return [scaleTargetOf(object, "keda", refusal), ...(takesOver ? [] : [scaleTargetOf(object, "hpa", refusal)])];
  },
  "HorizontalPodAutoscaler.autoscaling": (object) =>
    annotationOf(object, "validations.keda.sh/hpa-ownership") === "false" ? [] : [scaleTargetOf(object, "hpa", {})],

  // `checkOverlap` in ingress-nginx's internal/ingress/controller/controller.go.
  "Ingress.networking.k8s.io": (object) => {
    const name = textAt(object.body, "spec", "ingressClassName") ?? annotationOf(object, "kubernetes.io/ingress.class");
    if (!name?.includes("nginx") || annotationOf(object, "nginx.ingress.kubernetes.io/canary") === "true") return [];
    const doubt = "That holds where ingress-nginx's admission webhook is installed, as it is by default.";
    return listAt(object.body, "spec", "rules").flatMap((rule, index) =>
      listAt(rule, "http", "paths").map((entry) => {
        const address = `${textAt(rule, "host") ?? ""}${textAt(entry, "path") ?? "/"}`;
        const path = ["spec", "rules", index];
        return { key: `ingress ${name} ${address}`, title: code(address), path, refuser: "ingress-nginx", doubt };
      }),
    );
  },
};

function annotationOf({ body }: Manifest, name: string): string | undefined {
  return textAt(body, "metadata", "annotations", name);
}

function scaleTargetOf({ body, namespace }: Manifest, scaler: string, refusal: Partial<Exclusive>): Exclusive {
  const path = ["spec", "scaleTargetRef"];
  const [kind = "Deployment", name = ""] = ["kind", "name"].map((key) => textAt(body, ...path, key));
  return { key: [scaler, namespace, kind, name].join("/"), title: `the workload ${code(name)}`, path, ...refusal };
}

export function exclusivesOf(object: Manifest): Exclusive[] {
  return Object.hasOwn(BY_KIND, object.groupKind) ? (BY_KIND[object.groupKind]?.(object) ?? []) : [];
}
