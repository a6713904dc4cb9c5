# METADATA
# description: Where a custom resource holds a pod spec, judged by shape alone.
package ensemble.lib.pod_shapes

# METADATA
# description: The paths of the pod specs in a custom resource; none for a built-in kind.
paths(resource) := [array.concat(["spec"], path) |
	searched(resource.ensemble.group)

	# Few resources hold one, and a search of the text is far quicker than a walk.
	regex.match(`ontainers":|(?i:template|templatespec|podspec|podoverrides)":`, json.marshal(resource.spec))
	walk(resource.spec, [path, node])
	is_object(node)
	_is_pod_spec(path, node)
	own(resource, path)
]

# METADATA
# description: Whether what lies at a path below a resource's spec describes that resource's own pods and claims.
own(resource, path) if {
	not _free_form(path)
	not _in_manifest(resource.spec, path)
}

# METADATA
# description: Whether the resources of an API group can describe pods of their own.
searched(group) if {
	contains(group, ".")
	not strings.any_suffix_match(concat("", [".", group]), _skipped_groups)
}

# Kubernetes' own, and those whose resources match, patch or ship the workloads of others.
_skipped_groups := [
	".k8s.io", ".crossplane.io", ".fluxcd.io", ".gatekeeper.sh", ".karmada.io", ".kro.run", ".kubewarden.io",
	".kyverno.io", ".open-cluster-management.io", ".operators.coreos.com",
]

_is_pod_spec(_, node) if {
	some field in ["containers", "initContainers"]
	is_array(node[field])
	some container in node[field]
	is_object(container)
	object.filter(container, _container_fields) != {}
}

# A template that only adjusts the operator's pods may list no container.
_is_pod_spec(path, node) if {
	object.filter(node, _pod_fields) != {}
	keys := concat(".", [key | some key in path; is_string(key)])
	regex.match(`(?i)((template|templatespec|podoverrides)\.spec|podspec|podtemplate)$`, keys)
}

_container_fields := ["args", "command", "env", "image", "ports", "resources", "securityContext", "volumeMounts"]

_pod_fields := ["hostIPC", "hostNetwork", "hostPID", "securityContext", "serviceAccountName", "volumes"]

# A chart's values and a patch mean whatever reads them.
_free_form(path) if {
	some key in path
	key in {"helmValues", "patch", "patches", "values", "valuesObject"}
}

# A whole manifest inside a resource may be meant for any namespace or cluster. Flink's pod template is a whole Pod.
_in_manifest(spec, path) if {
	some length, _ in path
	outer := object.get(spec, array.slice(path, 0, length), {})
	outer.apiVersion
	outer.kind != "Pod"
}
