id: selected-endpoints
summary: An Endpoints object sets addresses although its Service has a selector.
description: >
  Kubernetes writes the Endpoints of every Service that has a selector. Only a Service without one takes its addresses
  from a manifest.
severity: error
evidence:
  - https://kubernetes.io/docs/concepts/services-networking/service/#services-without-selectors

claims:
  - target: Endpoints
    source:
      kinds: Service
      when: size(source.spec.selector) > 0 && source.spec.?type.orValue("") != "ExternalName"
      refersTo: '{"name": source.metadata.name}'
      at: .spec.selector
    field: .subsets
    writes: '[{"addresses": [{"ip": "10.9.9.9"}], "ports": [{"port": 80}]}]'
    manager: kube-controller-manager
    says: Kubernetes writes the addresses of ${title} from the pods that ${sourceTitle} selects.

advice: >
  To use the pods, stop deploying the Endpoints. To use these addresses, delete the Service's selector, which moves its
  traffic off the pods. Kubernetes then still owns the addresses, so a server-side apply must be forced once.

examples:
  wrong:
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {selector: {app: web}, ports: [{port: 80}]}
        ---
        apiVersion: v1
        kind: Endpoints
        metadata: {name: web}
        subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]
  right:
    - manifests: |
        apiVersion: v1
        kind: Service
        metadata: {name: web}
        spec: {ports: [{port: 80}]}
        ---
        apiVersion: v1
        kind: Endpoints
        metadata: {name: web}
        subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 80}]}]
