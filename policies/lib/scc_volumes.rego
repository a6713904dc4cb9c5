# METADATA
# description: The volumes that a pod has when it reaches SCC admission, whoever added them.
package ensemble.lib.scc_volumes

import data.ensemble.lib.workloads

# METADATA
# description: |
#   One demand of kind volume for each, whose value is {type, source, tokenOnly}. One that the object spells out
#   has `entry`, the path to remove to be rid of it. That for the account's token has `token`.
demands(pod) := union({_written(pod), _in_operator_fields(pod), _added(pod), _token(pod)})

_demand(type, source, path) := {
	"kind": "volume", "path": path, "container": "",
	"value": {"type": type, "source": source, "tokenOnly": _token_only(type, source)},
}

_at(volume, path, entry) := {object.union(_demand(type, source, array.concat(path, [type])), {"entry": entry}) |
	is_object(volume)
	some type, source in _sources(volume)
}

# The API server makes a volume with no source an emptyDir.
_sources(volume) := {"emptyDir": {}} if {
	object.keys(volume) == {"name"}
} else := object.filter(volume, data.ensemble.tables.scc.volumeFields)

_written(pod) := {demand |
	some i, volume in pod.spec.volumes
	not _replaced(pod, volume)
	path := workloads.locate(pod, ["volumes", i])
	some demand in _at(volume, path, path)
}

_replaced(pod, volume) if {
	some template in _claim_templates(pod)
	template.metadata.name == volume.name
}

_claim_templates(pod) := [template |
	pod.object.ensemble.group == "apps"
	some template in pod.object.spec.volumeClaimTemplates
]

_in_operator_fields(pod) := {demand |
	some field in pod.row.volumeSources
	not _cancelled(pod.object, field)
	some [path, entry] in _places(pod.object, field)
	some demand in _at(object.get(pod.object, path, null), path, entry)
}

_cancelled(resource, field) if object.get(resource, split(field.unless, "."), null) != null

_places(resource, field) := [[array.concat(entry, split(field.at, ".")), entry] |
	some i, _ in object.get(resource, split(field.list, "."), [])
	entry := array.concat(split(field.list, "."), [i])
] if {
	field.list
} else := [[split(field.at, "."), split(field.at, ".")]]

_added(pod) := {_demand(type, null, pod.path) |
	some type in array.concat(object.get(pod, ["row", "addedVolumes"], []), ["persistentVolumeClaim" | _has_claim(pod)])
}

_has_claim(pod) if _claim_templates(pod) != []

_has_claim(pod) if {
	pod.row.claim
	not pod.ephemeral
}

# ServiceAccount admission runs first: see mountServiceAccountToken in Kubernetes' plugin/pkg/admission/serviceaccount.
_token(pod) := {object.union(_demand("projected", {"sources": []}, path), {"token": true}) |
	object.get(pod.spec, "automountServiceAccountToken", _account_mounts_token(pod.account)) == true
	some container in pod.containers
	not "/var/run/secrets/kubernetes.io/serviceaccount" in {mount.mountPath | some mount in container.spec.volumeMounts}
	path := workloads.locate(pod, ["automountServiceAccountToken"])
}

_account_mounts_token(account) := setting if {
	setting := input.index[concat("/", ["/ServiceAccount", account.namespace, account.name])].automountServiceAccountToken
} else := true

# As IsOnlyServiceAccountTokenSources in openshift/apiserver-library-go decides it.
default _token_only(_, _) := false

_token_only("projected", volume) if {
	is_object(volume)
	every source in object.get(volume, "sources", []) {
		_token_source(source)
	}
}

_token_source(source) if {
	source.serviceAccountToken.path == "token"
	object.get(source.serviceAccountToken, "audience", "") == ""
}

_token_source(source) if {
	file := {"kube-root-ca.crt": "ca.crt", "openshift-service-ca.crt": "service-ca.crt"}[source.configMap.name]
	[[item.key, item.path] | some item in source.configMap.items] == [[file, file]]
}

_token_source(source) if {
	is_object(source.downwardAPI)
	every item in object.get(source.downwardAPI, "items", []) {
		item.path == "namespace"
		item.fieldRef.fieldPath == "metadata.namespace"
	}
}
