package ensemble.rules["cinder-availability_test"]

import data.ensemble.rules["cinder-availability"] as rule

_class(fields) := object.union(
	{
		"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "block"},
		"provisioner": "cinder.csi.openstack.org",
	},
	fields,
)

_in(zone) := {"parameters": {"availability": zone}}

_allowing(zones) := _allowing_by("topology.cinder.csi.openstack.org/zone", zones)

_allowing_by(key, zones) := {"allowedTopologies": [{"matchLabelExpressions": [{"key": key, "values": zones}]}]}

_waiting(fields) := object.union(fields, {"volumeBindingMode": "WaitForFirstConsumer"})

_cloud(compute, volume) := {"distro": "openstack", "computeZones": compute, "volumeZones": volume}

_given(cluster, fields) := ensemble.input({"cluster": cluster, "objects": [_class(fields)]})

_in_tree(fields) := object.union(fields, {"provisioner": "kubernetes.io/cinder"})

test_levels[name] if {
	some name, [cluster, fields, want] in {
		"named zone missing": [_cloud(["a"], ["a"]), _in("nova"), ["error"]],
		"named zone present": [_cloud(["a"], ["nova"]), _in("nova"), []],
		"empty availability": [_cloud(["a"], ["nova"]), _in(""), ["error"]],
		"one node zone missing": [_cloud(["a", "b"], ["a"]), {}, ["error"]],
		"zones match": [_cloud(["a"], ["a", "b"]), {}, []],
		"allowed zone missing": [_cloud(["a"], ["a"]), _allowing(["a", "x"]), ["error"]],
		"missing zone has no node": [_cloud(["a"], ["a"]), _waiting(_allowing(["a", "x"])), []],
		"no node is ever chosen": [_cloud(["a"], []), _waiting(_allowing(["x"])), []],
		"in-tree": [_cloud(["a"], ["nova"]), _in_tree({}), ["error"]],
		"in-tree key": [_cloud(["a", "b"], ["a"]), _in_tree(_allowing_by("topology.kubernetes.io/zone", ["a"])), []],
		"generic key": [_cloud(["a", "b"], ["a"]), _allowing_by("topology.kubernetes.io/zone", ["a"]), []],
		"generic key asks for no zone": [_cloud(["a"], ["nova"]), _allowing_by("topology.kubernetes.io/zone", ["a"]), []],
		"in-tree, it does": [_cloud(["a"], ["b"]), _in_tree(_allowing_by("topology.kubernetes.io/zone", ["a"])), ["error"]],
		"other provisioner": [_cloud(["a"], ["nova"]), {"provisioner": "nfs"}, []],
		"undeclared": [_cloud([], []), {}, ["error"]],
		"compute zones undeclared": [_cloud([], ["nova"]), {}, ["error"]],
		"volume zones undeclared": [_cloud(["a"], []), {}, ["error"]],
		"undeclared elsewhere": [{"distro": "openshift"}, {}, ["warning"]],
		"confined to Cinder's zones": [_cloud([], ["a"]), _waiting(_allowing(["a"])), []],
		"mistyped": [_cloud(["a"], ["nova"]), {"parameters": "x", "allowedTopologies": 3}, ["error"]],
	}
	got := rule.findings with input as _given(cluster, fields)
	[object.get(finding, "level", "error") | some finding in got] == want
}

test_undecided[name] if {
	some name, [cluster, fields, fact] in {
		"volume zones": [_cloud(["a"], []), _in("nova"), "volumeZones"],
		"availability": [_cloud(["a"], ["nova"]), _in("${ZONE}"), "${ZONE}"],
		"allowed zone": [_cloud(["a"], ["nova"]), _allowing(["${ZONE:=a}"]), "${ZONE}"],
	}
	given := _given(cluster, fields)
	rule.findings == set() with input as given
	got := rule.undecided with input as given
	{entry.fact | some entry in got} == {fact}
}

test_repairs[name] if {
	some name, [zones, fields, want] in {
		"no parameters": [["nova"], {}, [{"op": "add", "path": ["parameters"], "value": {"availability": "nova"}}]],
		"wrong zone": [["nova"], _in("x"), [{"op": "add", "path": ["parameters", "availability"], "value": "nova"}]],
		"a choice of zones": [["nova", "ssd"], {}, []],
	}
	got := rule.findings with input as _given(_cloud(["a"], zones), fields)
	[object.get(finding, "repair", []) | some finding in got] == [want]
}
