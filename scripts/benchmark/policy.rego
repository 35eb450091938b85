# The peer's policy: two of this tool's rules, as someone would write them for conftest.
package main

import rego.v1

objects contains document.contents if {
	some document in input
	is_object(document.contents)
}

scaled contains [object.get(autoscaler.metadata, "namespace", "default"), target.kind, target.name] if {
	some autoscaler in objects
	autoscaler.kind == "HorizontalPodAutoscaler"
	target := autoscaler.spec.scaleTargetRef
}

deny contains message if {
	some role in objects
	role.kind == "ClusterRole"
	role.aggregationRule
	"rules" in object.keys(role)
	message := sprintf("%s sets rules", [role.metadata.name])
}

deny contains message if {
	some workload in objects
	workload.spec.replicas
	[object.get(workload.metadata, "namespace", "default"), workload.kind, workload.metadata.name] in scaled
	message := sprintf("%s sets replicas", [workload.metadata.name])
}
